//! The terms of a site's glossary, and where a text uses them.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::text::{Text, first_paragraph};
use crate::scenario::Piece;
use crate::walkthrough::Passage;

pub const FILE: &str = "glossary.md";
pub const ADDRESS: &str = "glossary/index.html";

#[derive(Default)]
pub struct Glossary {
    terms: Vec<Term>,
    /// By their first word in lower case, the longest first.
    names: HashMap<String, Vec<Name>>,
}

pub struct Term {
    pub id: String,
    pub title: String,
    /// The first sentence of its entry.
    pub definition: String,
    /// The one module in which its name has this meaning, if it is an everyday word.
    module: Option<String>,
    /// Whether its plural is left alone, as it may be a verb.
    is_singular: bool,
}

/// One way to write a term.
struct Name {
    text: String,
    term: usize,
}

impl Glossary {
    /// Each `###` heading with a paragraph beneath it is a term.
    pub fn of(pages: &[Text]) -> Glossary {
        let (mut glossary, mut section) = (Glossary::default(), String::new());
        let Some(page) = pages.iter().find(|page| page.file == FILE) else { return glossary };
        for (index, heading) in page.headings() {
            let pieces = &page.prose.0[index..];
            let Piece::Markdown(Event::Start(Tag::Heading { level, classes, .. }), _) = &pieces[0]
            else {
                continue;
            };
            let end = pieces
                .iter()
                .position(|it| matches!(it, Piece::Markdown(Event::End(TagEnd::Heading(_)), _)));
            let entry =
                Passage::plain(&first_paragraph(&pieces[end.map_or(0, |end| end + 1)..])).text();
            if *level == HeadingLevel::H2 {
                section = heading.id;
            } else if *level == HeadingLevel::H3 && !entry.is_empty() {
                let has = |wanted: &str| classes.iter().any(|class| &**class == wanted);
                let (module, is_singular) =
                    (has("local").then(|| section.clone()), has("singular"));
                glossary.add(Term {
                    id: heading.id,
                    title: heading.title,
                    definition: first_sentence(&entry),
                    module,
                    is_singular,
                });
            }
        }
        glossary
    }

    /// `In-sync replicas (ISR)` has two names, each of which may end in `s` or not.
    fn add(&mut self, term: Term) {
        for name in term.title.split(['(', ')']).map(str::trim).filter(|name| !name.is_empty()) {
            let text = name
                .strip_suffix('s')
                .filter(|rest| !rest.ends_with('s'))
                .unwrap_or(name)
                .to_owned();
            let names = self.names.entry(key(&text)).or_default();
            names.push(Name { text, term: self.terms.len() });
            names.sort_by_key(|name| std::cmp::Reverse(name.text.len()));
        }
        self.terms.push(term);
    }

    /// Each use of a term in a text of this module, in order.
    pub fn uses(&self, text: &str, module: &str) -> Vec<(Range<usize>, &Term)> {
        let (mut uses, mut at) = (Vec::new(), 0);
        while let Some(skipped) = text[at..].find(is_in_word).filter(|_| !self.terms.is_empty()) {
            let (start, rest) = (at + skipped, &text[at + skipped..]);
            let names = self.names.get(&key(rest)).into_iter().flatten();
            let mut names = names.filter(|name| {
                self.terms[name.term].module.as_ref().is_none_or(|own| own == module)
            });
            let found = names.find_map(|name| {
                let (length, term) = (length_of(&name.text, rest)?, &self.terms[name.term]);
                (!term.is_singular || length == name.text.len()).then_some((length, term))
            });
            at = start + found.map_or(first_word(rest).len(), |(length, _)| length);
            uses.extend(found.map(|(_, term)| (start..at, term)));
        }
        uses
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "-_".contains(letter)
}

fn first_word(text: &str) -> &str {
    text.split(|letter| !is_in_word(letter)).next().unwrap_or_default()
}

/// The same for a word and its plural.
fn key(text: &str) -> String {
    first_word(text).to_lowercase().trim_end_matches(['e', 's']).to_owned()
}

/// How much of a text's start is this name. Only the first letter's case is free, and not an acronym's.
fn length_of(name: &str, text: &str) -> Option<usize> {
    let (mut letters, is_acronym) = (text.chars(), !name.contains(char::is_lowercase));
    for (nth, wanted) in name.chars().enumerate() {
        let letter = letters.next()?;
        let is_free = nth == 0 && !is_acronym && letter.to_lowercase().eq(wanted.to_lowercase());
        if letter != wanted && !is_free && !(letter.is_whitespace() && wanted == ' ') {
            return None;
        }
    }
    let (rest, ending) = (letters.as_str(), first_word(letters.as_str()));
    // In `leader.epoch` or `acks=all`, the word is a part of a setting.
    let mut after = rest[ending.len()..].chars();
    let is_setting =
        after.next().is_some_and(|it| ".=".contains(it)) && after.next().is_some_and(is_in_word);
    (["", "s", "es"].contains(&ending) && !is_setting)
        .then(|| text.len() - rest.len() + ending.len())
}

fn first_sentence(text: &str) -> String {
    let is_end = |(at, _): &(usize, &str)| !text[at + 2..].starts_with(char::is_lowercase);
    text.match_indices(". ").find(is_end).map_or(text, |(at, _)| &text[..=at]).to_owned()
}
