//! The home page, plain pages and modules' introductions.

use pulldown_cmark::{Event, Tag, TagEnd};
use serde::Serialize;

use super::files::stem;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source, Span};
use crate::kafka::words;
use crate::scenario::front_matter::{self, Entry};
use crate::scenario::{Piece, Prose, plain_prose};
use crate::walkthrough::Passage;

#[derive(Serialize)]
pub struct Heading {
    level: u8,
    pub id: String,
    pub title: String,
}

/// A Markdown file with no model behind it.
pub struct Text {
    /// Its path below `content/`.
    pub file: String,
    pub source: Source,
    pub title: Option<String>,
    pub description: Option<String>,
    pub weight: Option<i64>,
    /// Where it is marked as a draft.
    pub draft: Option<Span>,
    /// On the home page, the step that it shows as `SLUG#STEP`.
    pub figure: Option<(String, Span)>,
    /// The slugs of a path's scenarios, in order.
    pub lessons: Vec<(String, Span)>,
    pub prose: Prose,
}

impl Text {
    pub fn read(file: String, source: Source) -> (Text, Report) {
        let mut found = Diagnostics::default();
        let (entries, body) = found
            .keep(front_matter::split(&source.text))
            .unwrap_or((Vec::new(), source.text.len()));
        let prose = plain_prose(&source.text, body, &mut found);
        let mut text = Text {
            file,
            source,
            title: None,
            description: None,
            weight: None,
            draft: None,
            figure: None,
            lessons: Vec::new(),
            prose,
        };
        for entry in &entries {
            found.keep(text.set(entry));
        }
        found.explain_invisible(&text.source.text);
        let report = Report::of(&text.source, found);
        (text, report)
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        match entry.key.as_str() {
            "title" => self.title = Some(entry.text()?.trim().to_owned()),
            "description" => self.description = Some(entry.text()?.trim().to_owned()),
            "weight" => self.weight = Some(entry.parse("a whole number")?),
            "draft" => self.draft = entry.flag()?.then_some(entry.key_span.to(entry.span)),
            "figure" if self.file == "_index.md" => {
                self.figure = Some((entry.text()?.to_owned(), entry.span))
            }
            "lessons" if !self.file.contains('/') && self.file != "_index.md" => {
                self.set_lessons(entry)?
            }
            "lessons" => {
                return Err(Diagnostic::error(entry.key_span, "this page cannot be a path")
                    .hint("give a path a file of its own, such as `content/on-call.md`"));
            }
            "question" | "cluster" | "topics" | "producers" | "consumers" | "share-consumers" => {
                return Err(entry
                    .unknown([])
                    .hint("this is a plain page; a scenario goes in `content/MODULE/SLUG.md`"));
            }
            _ => return Err(entry.unknown(["title", "description", "weight", "draft", "lessons"])),
        }
        Ok(())
    }

    fn set_lessons(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        if entry.items().is_empty() {
            return Err(Diagnostic::error(entry.span, "this path has no lessons")
                .hint("list their slugs, such as `lessons = [\"send-to-poll\", \"acks\"]`"));
        }
        for item in entry.items() {
            let slug = item.text()?.trim();
            if let Some((_, first)) = self.lessons.iter().find(|(known, _)| known == slug) {
                return Err(Diagnostic::error(item.span, "this lesson is in the path already")
                    .related(*first, "here")
                    .hint("a lesson has one place in a path"));
            }
            self.lessons.push((slug.to_owned(), item.span));
        }
        Ok(())
    }

    /// Its first paragraph, if it starts with one.
    pub fn opening(&self) -> Prose {
        first_paragraph(&self.prose.0)
    }

    pub fn is_path(&self) -> bool {
        !self.lessons.is_empty()
    }

    /// Its headings in order, each with the index of its piece.
    pub fn headings(&self) -> impl Iterator<Item = (usize, Heading)> {
        self.prose.0.iter().enumerate().filter_map(|(index, piece)| {
            let Piece::Markdown(Event::Start(Tag::Heading { level, id, .. }), _) = piece else {
                return None;
            };
            let inside = self.prose.0[index..].iter().take_while(|piece| {
                !matches!(piece, Piece::Markdown(Event::End(TagEnd::Heading(_)), _))
            });
            let title = Passage::plain(&Prose(inside.cloned().collect())).text();
            Some((index, Heading { level: *level as u8, id: id.as_deref()?.to_owned(), title }))
        })
    }

    pub fn contents(&self) -> impl Iterator<Item = Heading> {
        self.headings().map(|(_, heading)| heading).filter(|heading| heading.level == 2)
    }

    pub fn slug(&self) -> &str {
        stem(&self.file)
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| title_from(self.slug()))
    }

    pub fn address(&self) -> String {
        format!("{}/index.html", self.slug())
    }
}

pub fn title_from(slug: &str) -> String {
    words::capitalise(&slug.replace(['-', '_'], " "))
}

/// Empty unless the pieces start with a paragraph.
pub fn first_paragraph(pieces: &[Piece]) -> Prose {
    let opens = matches!(pieces.first(), Some(Piece::Markdown(Event::Start(Tag::Paragraph), _)));
    let end = pieces
        .iter()
        .position(|piece| matches!(piece, Piece::Markdown(Event::End(TagEnd::Paragraph), _)));
    Prose(end.filter(|_| opens).map_or(Vec::new(), |end| pieces[..=end].to_vec()))
}
