//! The addresses and anchors in an author's own HTML.

use lol_html::html_content::Element;
use lol_html::{RewriteStrSettings, element, rewrite_str};

use crate::diagnostic::Severity;
use crate::stage::markup::escape;

/// An attribute's value as the browser would read it.
pub fn attribute(element: &Element, name: &str) -> String {
    html_escape::decode_html_entities(&element.get_attribute(name).unwrap_or_default()).into_owned()
}

/// Rewrites each address, and quotes each anchor as Stepmark's own markup does.
///
/// `link` also learns how grave a broken address is. Only a quoted `href` or `src` fails a build,
/// because sites have been built with broken ones of the other kinds.
pub fn relink(html: &str, mut link: impl FnMut(&str, Severity) -> String) -> String {
    let rewrite = |element: &mut Element| {
        for name in ["href", "src", "poster", "srcset", "id", "name"] {
            let Some(raw) = element.get_attribute(name) else { continue };
            let written = attribute(element, name);
            let is_quoted = |quote| html.contains(&format!(" {name}={quote}{raw}{quote}"));
            let value = match name {
                "id" | "name" => written,
                "srcset" => sources(&written, |address| link(address, Severity::Warning)),
                "href" | "src" if is_quoted('"') || is_quoted('\'') => {
                    link(&written, Severity::Error)
                }
                _ => link(&written, Severity::Warning),
            };
            element.set_attribute(name, &escape(value))?;
        }
        Ok(())
    };
    let settings = RewriteStrSettings::new().append_element_content_handler(element!("*", rewrite));
    rewrite_str(html, settings).unwrap_or_else(|_| html.to_owned())
}

/// A list such as `a.png 1x, b.png 2x`.
fn sources(list: &str, mut link: impl FnMut(&str) -> String) -> String {
    // Such an address has commas of its own, and leads nowhere.
    if list.contains("data:") || list.contains("://") {
        return list.to_owned();
    }
    let source = |source: &str| match source.trim().split_once(char::is_whitespace) {
        Some((address, size)) => format!("{} {size}", link(address)),
        None => link(source.trim()),
    };
    list.split(',')
        .filter(|source| !source.trim().is_empty())
        .map(source)
        .collect::<Vec<_>>()
        .join(", ")
}
