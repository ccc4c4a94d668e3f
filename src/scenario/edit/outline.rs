//! Where a text's tables and sections lie, and the ways to put other text in their place.

use std::ops::Range;

use crate::diagnostic::{Diagnostics, Span};
use crate::scenario::document::{self, Part};
use crate::scenario::front_matter;
use crate::scenario::tables::{self, Kind, Table};

pub struct Outline {
    pub tables: Vec<Table>,
    /// Where the line that closes the front matter starts.
    pub closing: usize,
    /// Each `##` section, with all of its text.
    pub sections: Vec<(Part, Range<usize>)>,
}

impl Outline {
    pub fn of(text: &str) -> Option<Outline> {
        let found = &mut Diagnostics::default();
        let (entries, body) = front_matter::split(text).ok()?;
        let parts = document::parts(text, body, found)?;
        let starts: Vec<usize> = parts[1..]
            .iter()
            .map(|part| line_of(text, part.span).start)
            .chain([text.len()])
            .collect();
        let sections =
            parts.into_iter().skip(1).zip(starts.windows(2).map(|ends| ends[0]..ends[1])).collect();
        let closing = line_of(text, (text[..body].rfind("+++")?..body - 1).into()).start;
        Some(Outline { tables: tables::read(&entries, found), closing, sections })
    }

    /// A table that is written in the file.
    pub fn table(&self, kind: Kind, owner: &str) -> Option<&Table> {
        let is_written = |table: &&Table| table.span != Span::default();
        self.tables.iter().filter(is_written).find(|one| one.kind == kind && one.name == owner)
    }

    pub fn members(&self, group: &str) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(move |table| value_of(table, "group.id") == Some(group))
    }
}

pub fn value_of<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.text().ok()
}

/// The whole lines that a span lies in.
pub fn line_of(text: &str, span: Span) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    start..text[span.end..].find('\n').map_or(text.len(), |end| span.end + end + 1)
}

/// The text with some places replaced. Of two that overlap, the first counts.
pub fn replace(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(place, _)| (place.start, !place.is_empty()));
    let (mut edited, mut at) = (String::new(), 0);
    for (place, new) in changes {
        if place.start >= at {
            edited.extend([&text[at..place.start], &new]);
            at = place.end;
        }
    }
    edited + &text[at..]
}

pub fn step_text<'a>(heading: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let script: String = lines.flat_map(|line| [line, "\n"]).collect();
    format!("## {}\n\n```kafka\n{script}```\n\n", heading.trim_start_matches(['#', ' ']))
}
