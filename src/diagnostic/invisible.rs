//! Characters that pasting brings along and no editor shows.

use super::{Diagnostic, Span};

fn zero_width(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{ad}' => "a soft hyphen",
        '\u{200b}' => "a zero-width space",
        '\u{200c}' | '\u{200d}' | '\u{2060}' => "a zero-width joiner or non-joiner",
        '\u{feff}' => "a byte order mark",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "a mark of writing direction"
        }
        _ => return None,
    })
}

fn odd_space(character: char) -> Option<&'static str> {
    match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => Some("a no-break space"),
        _ => (character.is_whitespace() && !character.is_ascii()).then_some("an unusual space"),
    }
}

/// The zero-width characters in `span` that stand beside ASCII. Emoji and some scripts need others.
fn strays(text: &str, span: Span) -> impl Iterator<Item = (usize, char)> {
    let placed = text[span.range()].char_indices().map(move |(at, found)| (span.start + at, found));
    placed.filter(|(at, found)| {
        let beside = [text[..*at].chars().last(), text[at + found.len_utf8()..].chars().next()];
        zero_width(*found).is_some() && beside.iter().any(|own| own.is_none_or(|c| c.is_ascii()))
    })
}

fn named(at: usize, character: char) -> Diagnostic {
    let (name, hint) = match (zero_width(character), odd_space(character)) {
        (Some(name), _) => (name, "it cannot be seen: delete it, or type the word again"),
        (_, name) => {
            (name.unwrap_or_default(), "delete it, or type an ordinary space in its place")
        }
    };
    let message = format!("there is {name} (U+{:04X}) here", u32::from(character));
    Diagnostic::warning((at..at + character.len_utf8()).into(), message).hint(hint)
}

/// Warns of one that makes a name or a value differ from what it looks like.
pub fn check_visible(text: &str, span: Span) -> Result<(), Diagnostic> {
    strays(text, span).next().map_or(Ok(()), |(at, character)| Err(named(at, character)))
}

/// A message about text that looks right says what is wrong with it instead.
pub(super) fn explain(text: &str, mistake: Diagnostic) -> Diagnostic {
    let start = text.floor_char_boundary(mistake.span.start);
    // A file's opening `+++` is reported without a length.
    let end = if mistake.span == Span::default() { "+++".len() } else { mistake.span.end };
    let near = Span::from(start..text.ceil_char_boundary(end.max(start) + 1));
    // Titles have such spaces on purpose, so one is blamed only in a single word or a quoted one.
    let is_word = !text[start..text.ceil_char_boundary(end.max(start))].trim().contains(' ');
    let is_blamed =
        |found: char| odd_space(found).is_some() && (is_word || mistake.message.contains(found));
    let space = || {
        let mut placed = text[near.range()].char_indices().map(|(at, found)| (start + at, found));
        placed.find(|(at, found)| is_blamed(*found) && (*at < end || *at == start))
    };
    match strays(text, near).next().or_else(space) {
        Some((at, character)) => Diagnostic { severity: mistake.severity, ..named(at, character) },
        None => mistake,
    }
}
