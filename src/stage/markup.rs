//! Escaping, and the few HTML shapes that every panel uses.

use std::fmt::{self, Display, Write};

/// XML has no way to write most control characters.
fn is_unwritable(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\t' | '\n' | '\r'))
        || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// Markup with only the characters that XML allows.
pub fn writable(markup: &str) -> String {
    markup.replace(is_unwritable, "\u{fffd}")
}

/// Writes through to a string, escaping as it goes.
struct Escaper<'a>(&'a mut String);

impl Write for Escaper<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"<>&\"'".contains(&byte)) {
            self.0.push_str(text);
            return Ok(());
        }
        for (nth, part) in text.split(is_unwritable).enumerate() {
            self.0.extend((nth > 0).then_some('\u{fffd}'));
            html_escape::encode_quoted_attribute_to_string(part, self.0);
        }
        Ok(())
    }
}

/// Makes anything safe as text or inside a quoted attribute, in HTML and SVG alike.
pub fn escape(text: impl Display) -> String {
    let mut escaped = String::new();
    push_escaped(&mut escaped, text);
    escaped
}

pub fn push_escaped(markup: &mut String, text: impl Display) {
    _ = write!(Escaper(markup), "{text}");
}

/// An element around `html`, which is already escaped.
pub fn element(tag: &str, class: &str, html: impl AsRef<str>) -> String {
    match class.trim() {
        "" => ["<", tag, ">", html.as_ref(), "</", tag, ">"].concat(),
        class => ["<", tag, " class=\"", class, "\">", html.as_ref(), "</", tag, ">"].concat(),
    }
}

/// An element around plain text.
pub fn text(tag: &str, class: &str, text: impl Display) -> String {
    element(tag, class, escape(text))
}
