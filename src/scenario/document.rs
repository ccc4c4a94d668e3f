//! Cuts Markdown into its introduction and `##` sections, keeping every position.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::github::{self, Footnotes};
use super::ids::Registry;
use super::prose::{Piece, Prose};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};

pub type Events = Vec<(Event<'static>, Span)>;

#[derive(Default)]
pub struct Part {
    pub id: String,
    pub title: String,
    pub span: Span,
    pub classes: Vec<String>,
    pub attributes: Vec<(String, String)>,
    pub events: Events,
    /// Where its first `kafka` block opens.
    pub block: Option<Span>,
    /// The lines of its `kafka` blocks.
    pub lines: Vec<Span>,
}

/// The introduction, then one part for each top-level `##` heading.
pub fn parts(text: &str, start: usize, found: &mut Diagnostics) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut part = Part::default();
    let (events, mut footnotes) = events(text, start, found);
    let mut events = events.into_iter();
    let mut depth = 0;
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H2, id, classes, attrs })
                if depth == 0 =>
            {
                let inner = events.by_ref().map(|(event, _)| event);
                let attribute = |(key, value): &(CowStr, Option<CowStr>)| {
                    (key.to_string(), value.as_deref().unwrap_or("").to_owned())
                };
                let next = Part {
                    id: id.as_deref().unwrap_or_default().to_owned(),
                    title: heading_text(inner),
                    span: first_line(text, span),
                    classes: classes.iter().map(ToString::to_string).collect(),
                    attributes: attrs.iter().map(attribute).collect(),
                    ..Part::default()
                };
                parts.push(std::mem::replace(&mut part, next));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.trim().eq_ignore_ascii_case("kafka") =>
            {
                let opening = first_line(text, span);
                part.block.get_or_insert(opening);
                if !text[span.range()].trim_end().ends_with(['`', '~']) {
                    found.push(
                        Diagnostic::error(opening, "this `kafka` block is never closed")
                            .hint("end it with a line of three backticks"),
                    );
                }
                let body = events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(_)));
                part.lines.extend(body.flat_map(|(_, span)| lines(text, span)));
            }
            event => {
                if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = &event {
                    found.keep(check_fence(info, text, span));
                }
                let starts_line =
                    text[..span.start].ends_with('\n') && text[span.range()].starts_with("##");
                if depth == 0 && starts_line && event == Event::Start(Tag::Paragraph) {
                    found.push(
                        Diagnostic::error(first_line(text, span), "this line is not a heading")
                            .hint("put an ordinary space after `##`, or write `\\##` to show it as text"),
                    );
                }
                depth += i32::from(matches!(event, Event::Start(_)));
                depth -= i32::from(matches!(event, Event::End(_)));
                part.events.push((event, span));
            }
        }
    }
    parts.push(part);
    parts.iter_mut().for_each(|part| footnotes.place(&mut part.events));
    parts
}

/// Warns of a block that was probably meant as a script, since its `expect` lines would not run.
fn check_fence(info: &str, text: &str, block: Span) -> Result<(), Diagnostic> {
    let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
    let expects =
        || text[block.range()].lines().any(|line| line.trim_start().starts_with("expect "));
    if strsim::osa_distance(&language, "kafka") <= 1 || language.is_empty() && expects() {
        return Err(Diagnostic::warning(
            first_line(text, block),
            "this block is shown as code, and not run",
        )
        .hint("did you mean `kafka`? To show a script without running it, mark it `text`"));
    }
    Ok(())
}

/// The Markdown of a page that has no model behind it.
pub fn plain_prose(text: &str, start: usize, found: &mut Diagnostics) -> Prose {
    let (mut events, mut footnotes) = events(text, start, found);
    footnotes.place(&mut events);
    Prose(events.into_iter().map(|(event, span)| Piece::Markdown(event, span)).collect())
}

/// The events of the Markdown from `start` on, with an id on every heading.
fn events(text: &str, start: usize, found: &mut Diagnostics) -> (Events, Footnotes) {
    let options = Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let mut events: Events = Parser::new_ext(&text[start..], options)
        .into_offset_iter()
        .map(|(event, range)| (event.into_static(), Span::from(range).shifted(start)))
        .collect();
    let mut registry = Registry::default();
    for (event, span) in &events {
        if let Event::Start(Tag::Heading { id: Some(id), .. }) = event {
            found.keep(registry.claim(id, first_line(text, *span)));
        }
    }
    for index in 0..events.len() {
        let (before, after) = events.split_at_mut(index + 1);
        if let (Event::Start(Tag::Heading { id: id @ None, .. }), span) = &mut before[index] {
            let title = heading_text(after.iter().map(|(event, _)| event.clone()));
            *id = Some(registry.derive(&title, *span).into());
        }
    }
    let mut events = github::link_addresses(text, events);
    let footnotes = Footnotes::take(&mut events);
    (events, footnotes)
}

/// The words up to the end of a heading. HTML in a title is text.
fn heading_text(events: impl Iterator<Item = Event<'static>>) -> String {
    let words = events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let word = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text.to_string(),
        Event::SoftBreak => " ".to_owned(),
        _ => String::new(),
    };
    words.map(word).collect::<String>().trim().to_owned()
}

fn lines(text: &str, span: Span) -> impl Iterator<Item = Span> {
    text[span.range()].split_inclusive('\n').scan(span.start, |start, line| {
        let span = Span::from(*start..*start + line.trim_end().len());
        *start += line.len();
        Some(span)
    })
}

fn first_line(text: &str, span: Span) -> Span {
    lines(text, span).next().unwrap_or(span)
}
