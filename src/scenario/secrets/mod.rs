//! Takes passwords out of a file as it is read, so that nothing later can publish or quote one.

mod scan;

use self::scan::Scalar;
use super::front_matter::{self, Entry, Toml};
use crate::diagnostic::{Diagnostic, Diagnostics, Source, Span};
use crate::kafka::settings::is_secret;

/// The letters of one secret, without any quotes around them.
struct Secret {
    span: Span,
    /// A TOML number or the like, which stays valid only as digits.
    is_bare_toml: bool,
}

/// A file that an author wrote, with each secret overwritten. Every place in it stays where it was.
pub fn source(name: impl Into<String>, text: &str) -> Source {
    let mut source = Source::new(name, text);
    source.text = replace(&source.text, |letters, filler| {
        let overwrite = |letter: char| match letter.len_utf8() {
            _ if letter == '\n' => letter,
            1 => filler,
            2 => '×',
            3 => 'ｘ',
            _ => '𝗑',
        };
        letters.chars().map(overwrite).collect()
    });
    source
}

/// A file to hand on, which does not even tell how long its secrets are.
pub fn publishable(text: &str) -> String {
    replace(text, |_, filler| String::from_iter([filler; 8]))
}

/// The same for a line of a script.
pub fn publishable_line(line: &str) -> String {
    const FENCE: &str = "```kafka\n";
    publishable(&format!("{FENCE}{line}")).split_off(FENCE.len())
}

pub fn warn(text: &str, found: &mut Diagnostics) {
    for secret in find(text) {
        found.push(
            Diagnostic::warning(secret.span, "this secret is left out of all that Stepmark writes")
                .hint("the model needs none: remove it, or in prose write `<password>` instead"),
        );
    }
}

fn replace(text: &str, cover: impl Fn(&str, char) -> String) -> String {
    let (mut covered, mut at) = (String::with_capacity(text.len()), 0);
    for Secret { span, is_bare_toml } in find(text) {
        covered += &text[at..span.start];
        covered += &cover(&text[span.range()], if is_bare_toml { '1' } else { 'x' });
        at = span.end;
    }
    covered + &text[at..]
}

/// In the order of the file, and without overlaps.
fn find(text: &str) -> Vec<Secret> {
    let mut scalars = Vec::new();
    if let Ok((entries, _)) = front_matter::split(text) {
        entries.iter().for_each(|entry| collect(text, entry, &entry.key, &mut scalars));
        scalars.sort_by_key(|scalar| scalar.whole);
    }
    let given = scalars.iter().filter(|scalar| scalar.is_secret);
    let mut secrets: Vec<Secret> = given
        .map(|scalar| Secret { span: scalar.inside, is_bare_toml: scalar.inside == scalar.whole })
        .collect();
    let spans = scan::secrets(text, &scalars).into_iter();
    secrets.extend(spans.map(|span| Secret { span, is_bare_toml: false }));
    secrets.retain(|secret| !text[secret.span.range()].trim().is_empty());
    secrets.sort_by_key(|secret| (secret.span.start, std::cmp::Reverse(secret.span.end)));
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    secrets
}

/// TOML can spread one name over a header, dotted keys and inline tables, so `path` joins them.
fn collect(text: &str, entry: &Entry, path: &str, scalars: &mut Vec<Scalar>) {
    match &entry.value {
        Toml::Scalar(_) => {
            let quote = scan::opening_quote(&text[entry.span.range()]).map_or(0, str::len);
            scalars.push(Scalar {
                whole: entry.span,
                inside: (entry.span.start + quote..entry.span.end - quote).into(),
                // The keys of `model-only` are variants' ids.
                is_secret: is_secret(path) && !path.starts_with("model-only"),
            });
        }
        Toml::List(items) => items.iter().for_each(|item| collect(text, item, path, scalars)),
        Toml::Table(children) => {
            for child in children {
                collect(text, child, &format!("{path}.{}", child.key), scalars);
            }
        }
    }
}
