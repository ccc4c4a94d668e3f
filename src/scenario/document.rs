//! Cuts Markdown into its introduction and `##` sections, keeping every position.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::github::{self, Footnotes};
use super::ids::Registry;
use super::prose::{Events, Piece, Prose};
use super::secrets;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, check_visible};

/// What is said of lines that were probably meant to be played.
pub const NOT_RUN: &str = "this looks like a script, and is not run";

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

impl Part {
    /// What a `##` heading can be marked as.
    pub const CLASSES: [&str; 4] = ["key", "sequence", "variant", "same-titles"];

    pub fn has_class(&self, class: &str) -> bool {
        self.classes.iter().any(|own| own == class)
    }
}

/// The introduction, then one part for each top-level `##` heading. There are none if a script
/// has no end, because all that follows would be read as its lines.
pub fn parts(text: &str, start: usize, found: &mut Diagnostics) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    let mut part = Part::default();
    let (events, mut footnotes) = events(text, start, found);
    let in_footnotes = footnotes.events().filter(|(event, _)| opens_script(event));
    found.extend(in_footnotes.map(|(_, block)| {
        Diagnostic::warning(first_line(text, *block), NOT_RUN)
            .hint("a footnote has no script, so move it into the step")
    }));
    let mut events = events.into_iter();
    let mut depth = 0;
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H2, id, classes, attrs })
                if depth == 0 =>
            {
                let inner = events.by_ref().inspect(|(event, span)| {
                    found.keep(check_title(text, event, *span));
                });
                let inner = inner.map(|(event, _)| event);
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
            event if opens_script(&event) => {
                part.block.get_or_insert(first_line(text, span));
                found.keep(check_closed(text, span))?;
                let body = events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(_)));
                part.lines.extend(body.flat_map(|(_, span)| lines(text, span)));
            }
            event => {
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
    Some(parts)
}

fn opens_script(event: &Event) -> bool {
    matches!(
        event,
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
            if info.trim().eq_ignore_ascii_case("kafka")
    )
}

/// A block without its closing fence runs on to the end of the file, or of the next block.
fn check_closed(text: &str, block: Span) -> Result<(), Diagnostic> {
    let inside: Vec<Span> = lines(text, block).skip(1).collect();
    let is_fence = |line: &&Span| {
        let line = text[line.range()].trim_start_matches(['>', ' ', '\t']);
        line.starts_with("```") || line.starts_with("~~~")
    };
    let error = Diagnostic::error(first_line(text, block), "this `kafka` block is never closed")
        .hint("end it with a line that holds only its three backticks");
    match inside.iter().find(is_fence) {
        Some(fence) if Some(fence) != inside.last() => {
            Err(error.related(*fence, "it runs on past this line"))
        }
        Some(fence) if text[fence.range()].ends_with(['`', '~']) => Ok(()),
        Some(fence) => Err(check_visible(text, *fence)
            .err()
            .map_or(error.clone(), |stray| Diagnostic { severity: error.severity, ..stray })),
        None => Err(error),
    }
}

/// A section's title also stands in buttons, lists and pictures, so it is plain words.
fn check_title(text: &str, event: &Event, span: Span) -> Result<(), Diagnostic> {
    let (what, remedy) = match event {
        Event::Start(Tag::Link { .. }) => ("this link shows as plain words", "link"),
        Event::Start(Tag::Image { .. }) => ("this picture is left out", "picture"),
        Event::FootnoteReference(_) => ("this footnote is left out", "footnote"),
        Event::Text(words) if words.contains("{{") && !text[..span.start].ends_with('\\') => {
            ("these braces show as they are", "value")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::warning(span, format!("a title is text, so {what}"))
        .hint(format!("move the {remedy} into the prose below")))
}

/// The Markdown of a page that has no model behind it.
pub fn plain_prose(text: &str, start: usize, found: &mut Diagnostics) -> Prose {
    let (mut events, mut footnotes) = events(text, start, found);
    footnotes.place(&mut events);
    secrets::warn(text, found);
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
    // The parser gives HTML line by line, and a tag can take several.
    events.dedup_by(|(next, rest), (event, span)| match (event, next) {
        (Event::Html(html), Event::Html(line)) => {
            let mut joined = std::mem::replace(html, "".into()).into_string();
            joined += line;
            (*html, *span) = (joined.into(), span.to(*rest));
            true
        }
        _ => false,
    });
    let mut registry = Registry::default();
    for (event, span) in &events {
        if let Event::Start(Tag::Heading { id: Some(id), .. }) = event {
            found.keep(registry.reserve(id, first_line(text, *span)));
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
    let footnotes = Footnotes::take(&mut events, found);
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

pub fn lines(text: &str, span: Span) -> impl Iterator<Item = Span> {
    text[span.range()].split_inclusive('\n').scan(span.start, |start, line| {
        let span = Span::from(*start..*start + line.trim_end().len());
        *start += line.len();
        Some(span)
    })
}

fn first_line(text: &str, span: Span) -> Span {
    lines(text, span).next().unwrap_or(span)
}
