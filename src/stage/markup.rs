//! Escaping, and the few HTML shapes that every panel uses.

use std::fmt::Display;

/// Makes anything safe as text or inside a quoted attribute, in HTML and SVG alike.
pub fn escape(text: impl Display) -> String {
    let text = text.to_string().replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}");
    html_escape::encode_quoted_attribute(&text).into_owned()
}

/// An element around `html`, which is already escaped.
pub fn element(tag: &str, class: &str, html: impl Display) -> String {
    match class.trim() {
        "" => format!("<{tag}>{html}</{tag}>"),
        class => format!("<{tag} class=\"{class}\">{html}</{tag}>"),
    }
}

/// An element around plain text.
pub fn text(tag: &str, class: &str, text: impl Display) -> String {
    element(tag, class, escape(text))
}
