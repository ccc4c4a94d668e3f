//! Gives each heading of a page an anchor of its own.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Span};

/// Starts the id of every element that Stepmark adds to a page.
pub const RESERVED_PREFIX: &str = "sm-";

/// Whether the text is safe as an anchor, a folder's name and part of an address.
pub fn is_slug(text: &str) -> bool {
    (1..=200).contains(&text.len()) && text.chars().all(is_slug_character)
}

fn is_slug_character(character: char) -> bool {
    let combining_mark = ('\u{300}'..='\u{36f}').contains(&character);
    character.is_alphanumeric() || combining_mark || "-_".contains(character)
}

fn is_reserved(id: &str) -> bool {
    let numbered = |rest: &str| rest.parse::<usize>().is_ok();
    id.starts_with(RESERVED_PREFIX)
        || numbered(id)
        || id.strip_prefix("step-").is_some_and(numbered)
}

/// The ids in use, in lower case because variants' ids become folders.
#[derive(Default)]
pub struct Registry {
    taken: BTreeMap<String, Span>,
    repeats: BTreeMap<String, usize>,
}

impl Registry {
    /// Takes an id that the author wrote. Do this for all of them before deriving any.
    pub fn reserve(&mut self, id: &str, span: Span) -> Result<(), Diagnostic> {
        if !is_slug(id) {
            return Err(Diagnostic::error(span, format!("`{id}` cannot be an id"))
                .hint("use letters, digits, `-` and `_`"));
        }
        if is_reserved(id) {
            return Err(Diagnostic::error(span, format!("the id `{id}` is reserved"))
                .hint("numbers, `step-N` and ids that start with `sm-` belong to the page"));
        }
        match self.taken.insert(id.to_lowercase(), span) {
            None => Ok(()),
            Some(first) => Err(Diagnostic::error(span, format!("the id `{id}` is used twice"))
                .related(first, "first used here")
                .hint("give one of them another id")),
        }
    }

    pub fn derive(&mut self, title: &str, span: Span) -> String {
        let title: String =
            title.to_lowercase().replace(['\'', '’'], "").chars().take(48).collect();
        let words = title.split(|c| c == '-' || !is_slug_character(c));
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        if stem.is_empty() {
            stem = "section".to_owned();
        } else if is_reserved(&stem) || is_reserved(&format!("{stem}-1")) {
            stem = format!("section-{stem}");
        }
        let repeats = self.repeats.entry(stem.clone()).or_default();
        let mut id = stem.clone();
        while self.taken.contains_key(&id) {
            *repeats += 1;
            id = format!("{stem}-{repeats}");
        }
        self.taken.insert(id.clone(), span);
        id
    }
}
