//! Where a file's sections lie, also in a text that has mistakes.

use std::ops::Range;

use super::outline::{Outline, line_of, replace, step_text};
use crate::diagnostic::Span;
use crate::scenario::document::Part;
use crate::scenario::front_matter::{self, Entry};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Introduction,
    Step,
    Variant,
    Prose,
}

pub struct Section {
    /// Empty for the introduction.
    pub id: String,
    pub title: String,
    pub role: Role,
    /// All of its text.
    pub place: Range<usize>,
    pub heading: Span,
    /// The lines of its `kafka` blocks.
    pub lines: Vec<Span>,
    /// The rest of its words, however they are spaced.
    pub prose: String,
}

/// The introduction, then each `##` section. A text without front matter has none.
pub fn sections(text: &str) -> Vec<Section> {
    let Some(Outline { sections, closing, .. }) = Outline::of(text) else { return Vec::new() };
    let start = line_of(text, (closing..closing).into()).end;
    let end = sections.first().map_or(text.len(), |(_, place)| place.start);
    let introduction = Part { title: "Introduction".to_owned(), ..Part::default() };
    let parts = [(introduction, start..end)].into_iter().chain(sections);
    parts.map(|(part, place)| Section::of(text, part, place)).collect()
}

impl Section {
    fn of(text: &str, part: Part, place: Range<usize>) -> Section {
        let role = match part.block {
            _ if part.id.is_empty() => Role::Introduction,
            _ if part.has_class("variant") => Role::Variant,
            Some(_) => Role::Step,
            None => Role::Prose,
        };
        let taken = part.lines.iter().chain((role != Role::Introduction).then_some(&part.span));
        let within =
            |span: &Span| (span.start - place.start..span.end - place.start, String::new());
        let rest = replace(&text[place.clone()], taken.map(within).collect());
        let lines = rest.lines().map(str::trim);
        let lines = lines.filter(|line| !line.starts_with("```") && !line.starts_with("~~~"));
        let prose = Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ");
        let Part { id, title, span: heading, lines, .. } = part;
        Section { id, title, role, place, heading, lines, prose }
    }

    /// Its heading with other words, and the same id and marks.
    pub fn heading_with(&self, text: &str, title: &str) -> String {
        let heading = text[self.heading.range()].strip_suffix('}');
        let marks = heading.and_then(|line| line.rsplit_once('{')).map_or("", |(_, marks)| marks);
        let marks = marks.split_whitespace().filter(|mark| !mark.starts_with('#'));
        let marks: String = marks.flat_map(|mark| [" ", mark]).collect();
        format!("## {} {{#{}{marks}}}", title.replace('_', "\\_"), self.id)
    }

    /// What is left of it then: of a step or a variant, its heading and its script.
    pub fn without_prose(&self, text: &str) -> String {
        let lines = self.lines.iter().map(|line| text[line.range()].trim());
        match self.role {
            Role::Step | Role::Variant => step_text(&text[self.heading.range()], lines),
            Role::Introduction => "\n".to_owned(),
            Role::Prose => String::new(),
        }
    }
}

fn entries(text: &str) -> Vec<Entry> {
    front_matter::split(text).unwrap_or_default().0
}

fn lines_of(text: &str, entry: &Entry) -> Range<usize> {
    line_of(text, entry.key_span.to(entry.span))
}

/// The lines of the front matter that say what the story shows.
pub fn blurbs(text: &str) -> Vec<Range<usize>> {
    let is_blurb = |entry: &&Entry| matches!(&*entry.key, "question" | "summary" | "assumptions");
    entries(text).iter().filter(is_blurb).map(|entry| lines_of(text, entry)).collect()
}

/// Each variant that `model-only` names, with the lines that do so.
pub fn excuses(text: &str) -> Vec<(String, Range<usize>)> {
    let entries = entries(text);
    let table = entries.iter().filter(|entry| entry.key == "model-only");
    let excuses = table.flat_map(|entry| entry.table().unwrap_or_default());
    excuses.map(|entry| (entry.key.clone(), lines_of(text, entry))).collect()
}

/// The text with some sections quoted in a last one, where they do not play. Nothing if it has none.
pub fn set_aside(text: &str, ids: &[&str]) -> Option<String> {
    let mut sections = sections(text);
    sections.retain(|section| ids.contains(&&*section.id));
    sections.first()?;
    let quoted: String = sections.iter().map(|section| &text[section.place.clone()]).collect();
    let longest = quoted.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let excuses = excuses(text).into_iter().filter(|(id, _)| ids.contains(&&**id));
    let places = sections.into_iter().map(|section| section.place);
    let places = places.chain(excuses.map(|(_, place)| place));
    let rest = replace(text, places.map(|place| (place, String::new())).collect());
    let (rest, quoted) = (rest.trim_end(), quoted.trim_end());
    Some(format!("{rest}\n\n## Not played\n\n{fence}text\n{quoted}\n{fence}\n"))
}
