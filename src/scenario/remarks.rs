//! Warns where a script line and its remark do not part where its author would think.

use super::words::Word;
use crate::diagnostic::{Diagnostic, Span};

/// How remarks start in other languages.
const OPENERS: [&str; 3] = ["//", "/*", "<!--"];
const LONE_OPENERS: [&str; 4] = ["--", ";", "—", "–"];

/// `words` are those of the line, up to its `#`.
pub fn check(text: &str, line: Span, words: &[Word]) -> Result<(), Diagnostic> {
    for item in words.iter().filter(|word| word.key.is_none()).map(|word| &word.items[0]) {
        let opener = OPENERS.into_iter().find(|opener| item.text.starts_with(opener));
        let opener = opener.or(LONE_OPENERS.into_iter().find(|opener| item.text == *opener));
        if let Some(opener) = opener.filter(|_| !item.quoted) {
            let span = (item.span.start..item.span.start + opener.len()).into();
            return Err(Diagnostic::warning(span, format!("`{opener}` does not start a remark"))
                .hint("a remark starts with `#`; if this is a value, put it in quotes"));
        }
    }
    let Some(last) = words.last().and_then(|word| word.items.last()) else { return Ok(()) };
    let rest = &text[last.span.end..line.end];
    let Some(remark) = rest.trim_start().strip_prefix('#') else { return Ok(()) };
    let is_in_word = rest.starts_with('#') && !last.quoted;
    if is_in_word || remark.starts_with(|next: char| next.is_ascii_digit()) {
        let hash = line.end - remark.len() - 1;
        return Err(Diagnostic::warning(
            (hash..hash + 1).into(),
            "this `#` starts a remark, so the rest of the line is not played",
        )
        .hint("put a word with `#` in quotes, or spaces around a remark's `#`"));
    }
    Ok(())
}
