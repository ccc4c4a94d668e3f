//! Reads a step's `chart` blocks, each line of which names a number to follow over time.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::document::lines;
use super::prose::Events;
use super::setup::Setup;
use super::{query, words};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::{FieldType, Query, limits};

/// The numbers, and the prose without their blocks.
pub fn take(
    text: &str,
    events: &Events,
    setups: &[Setup],
    found: &mut Diagnostics,
) -> (Vec<Query>, Events) {
    let (mut chart, mut prose, mut events) = (Vec::new(), Events::new(), events.iter().cloned());
    while let Some((event, span)) = events.next() {
        if !matches!(
            &event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.trim().eq_ignore_ascii_case("chart")
        ) {
            prose.push((event, span));
            continue;
        }
        let end = Event::End(TagEnd::CodeBlock);
        let body = Vec::from_iter(events.by_ref().take_while(|(event, _)| *event != end));
        let read = body.iter().flat_map(|(_, span)| lines(text, *span));
        let read = Vec::from_iter(
            read.filter_map(|line| Some((line, number(text, line, setups).transpose()?))),
        );
        // A block of this name can also be meant for another tool.
        if read
            .iter()
            .all(|(line, number)| number.as_ref().is_err_and(|it| is_foreign(text, *line, it)))
        {
            let opening = lines(text, span).next().unwrap_or(span);
            let why = read.into_iter().find_map(|(_, number)| number.err());
            let hint = why.map_or("it has no lines".to_owned(), |why| {
                format!("{}: {}", why.message, why.hint.unwrap_or_default())
            });
            found.push(
                Diagnostic::warning(opening, "this block is shown as code, and draws no chart")
                    .hint(hint),
            );
            prose.extend([(event, span)].into_iter().chain(body).chain([(end, span)]));
            continue;
        }
        for (line, number) in read {
            match found.keep(number).filter(|new| !chart.contains(new)) {
                Some(_) if chart.len() == limits::CHART_LINES => found
                    .push(Diagnostic::past_limit(line, limits::CHART_LINES, "lines in a chart")),
                new => chart.extend(new),
            }
        }
    }
    (chart, prose)
}

/// Whether not even the first word of a line makes sense.
fn is_foreign(text: &str, line: Span, error: &Diagnostic) -> bool {
    let is_plain = !text[line.range()].contains(['{', '[', '"', '=', ',', ':']);
    !is_plain || error.message.starts_with("unknown subject")
}

/// Nothing for a blank line.
fn number(text: &str, line: Span, setups: &[Setup]) -> Result<Option<Query>, Diagnostic> {
    let words = words::split(text, line, false)?;
    let query = match words.len() {
        0 => return Ok(None),
        1 => {
            query::subject(&[words[0].plain()?], "", &setups[0])?;
            return Err(Diagnostic::error(line, "this line names no field")
                .hint("write a subject and a field, such as `group billing lag`"));
        }
        _ => query::query(words, line, setups)?,
    };
    let hint = match query.holds() {
        FieldType::Number | FieldType::Size => return Ok(Some(query)),
        FieldType::Numbers | FieldType::Names | FieldType::Values => {
            format!("`{query}.count` is one")
        }
        FieldType::Duration | FieldType::Text | FieldType::Choice(_) => {
            "a chart follows offsets, counts and sizes".to_owned()
        }
    };
    Err(Diagnostic::error(line, format!("`{query}` is no number")).hint(hint))
}
