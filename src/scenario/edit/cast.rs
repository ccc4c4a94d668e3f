//! Adds a table to a scenario's text, or takes one away with the lines that name it.

use super::outline::{Outline, line_of, replace};
use super::spelling::{key, quoted};
use crate::scenario::tables::Kind;
use crate::scenario::words;

/// `pairs` are keys with their values in TOML.
pub fn add_table(
    text: &str,
    section: &str,
    name: &str,
    pairs: &[(&str, String)],
) -> Option<String> {
    let end = Outline::of(text)?.closing;
    let pairs: String =
        pairs.iter().map(|(name, value)| format!("{} = {value}\n", key(name))).collect();
    Some(replace(text, vec![(end..end, format!("\n[{section}.{}]\n{pairs}", key(name)))]))
}

/// A list of one name, in TOML.
pub fn list_of(name: &str) -> String {
    format!("[{}]", quoted(name))
}

/// Nothing unless the table has a heading of its own.
pub fn remove_table(text: &str, kind: Kind, name: &str) -> Option<String> {
    let outline = Outline::of(text)?;
    let table = outline.table(kind, name)?;
    let last = table.entries.iter().map(|entry| entry.span).max().unwrap_or(table.span);
    let lines = line_of(text, table.span.to(last));
    let end = lines.end + usize::from(text[lines.end..].starts_with('\n'));
    text[lines.clone()]
        .trim_start()
        .starts_with('[')
        .then(|| replace(text, vec![(lines.start..end, String::new())]))
}

/// Takes away each script line that has such a word, and each step that this leaves without any.
/// The first step stays, as a story needs one.
pub fn remove_lines(text: &str, is_named: impl Fn(&str) -> bool) -> Option<String> {
    let mut places = Vec::new();
    let sections = Outline::of(text)?.sections;
    for (nth, (part, place)) in
        sections.into_iter().filter(|(part, _)| part.block.is_some()).enumerate()
    {
        let lines = part
            .lines
            .iter()
            .filter_map(|line| Some((*line, words::split_line(text, *line).ok()?)));
        let (gone, kept): (Vec<_>, Vec<_>) =
            lines.filter(|(_, words)| !words.is_empty()).partition(|(_, words)| {
                words
                    .iter()
                    .flat_map(|word| &word.items)
                    .any(|item| !item.quoted && is_named(&item.text))
            });
        match kept.is_empty() && !gone.is_empty() && nth > 0 {
            true => places.push(place),
            false => places.extend(gone.into_iter().map(|(line, _)| line_of(text, line))),
        }
    }
    Some(replace(text, places.into_iter().map(|place| (place, String::new())).collect()))
}
