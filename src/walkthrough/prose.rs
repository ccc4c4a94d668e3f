//! Renders an author's Markdown, with the model's values in it.

use std::ops::Range;

use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, LinkType, Tag, TagEnd};

use crate::diagnostic::Span;
use crate::kafka::Query;
use crate::scenario::{Piece, Prose};
use crate::stage::markup;
use crate::trace::Trace;

/// The place where prose is shown, which knows where links lead and how code looks.
pub trait Host {
    fn link(&mut self, destination: &str, span: Span) -> String;

    fn code_block(&mut self, language: &str, code: &str, span: Span) -> String;

    /// What becomes of an author's HTML.
    fn html(&mut self, html: &str, span: Span) -> String;
}

/// Some prose, and the moment that it describes.
#[derive(Clone)]
pub struct Passage<'a> {
    prose: &'a Prose,
    /// How many actions were done before and after that moment.
    moment: Option<(&'a Trace, Range<usize>)>,
    has_anchors: bool,
}

impl<'a> Passage<'a> {
    /// Prose that has no model behind it.
    pub fn plain(prose: &'a Prose) -> Passage<'a> {
        Passage { prose, moment: None, has_anchors: true }
    }

    pub fn at(prose: &'a Prose, trace: &'a Trace, actions: Range<usize>) -> Passage<'a> {
        Passage { prose, moment: Some((trace, actions)), has_anchors: true }
    }

    /// For a second showing on one page, or a place where following an anchor would do harm.
    pub fn without_anchors(self) -> Passage<'a> {
        Passage { has_anchors: false, ..self }
    }

    /// A value in words, and whether the moment changed it.
    fn value(&self, query: &Query) -> (String, bool) {
        let Some((trace, step)) = &self.moment else { return Default::default() };
        let value = trace.peek(query, step.start, step.end);
        let shown = value.in_prose(query, trace.clock);
        (shown, value != trace.peek(query, step.start, step.start))
    }

    /// Its Markdown events, with the values as code and the links as the host has them.
    pub fn events(&self, host: &mut dyn Host) -> Vec<(Event<'a>, Span)> {
        let event = |piece: &'a Piece| match piece {
            Piece::Markdown(event, span) => (relink(event.clone(), *span, host), *span),
            Piece::Value(query) => (Event::Code(self.value(query).0.into()), Span::default()),
        };
        self.prose.0.iter().map(event).collect()
    }

    /// Its words alone.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for piece in &self.prose.0 {
            match piece {
                Piece::Value(query) => text += &self.value(query).0,
                Piece::Markdown(Event::Text(words) | Event::Code(words), _) => text += words,
                Piece::Markdown(
                    Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link),
                    _,
                ) => {}
                Piece::Markdown(Event::End(_) | Event::SoftBreak | Event::HardBreak, _)
                    if !text.ends_with(' ') =>
                {
                    text.push(' ')
                }
                Piece::Markdown(..) => {}
            }
        }
        text.trim().to_owned()
    }

    /// What it has in code spans.
    pub fn code_spans(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.prose.0.iter().filter_map(|piece| match piece {
            Piece::Markdown(Event::Code(code), _) => Some(&**code),
            _ => None,
        })
    }

    pub fn html(&self, host: &mut dyn Host) -> String {
        let mut events = Vec::with_capacity(self.prose.0.len());
        let mut pieces = self.prose.0.iter();
        let mut in_image = false;
        while let Some(piece) = pieces.next() {
            let (event, span) = match piece {
                Piece::Markdown(event, span) => (event, *span),
                Piece::Value(query) => {
                    let (shown, changed) = self.value(query);
                    let class = if changed { "chip now" } else { "chip" };
                    events.push(match in_image {
                        true => Event::Text(shown.into()),
                        false => Event::InlineHtml(markup::text("span", class, shown).into()),
                    });
                    continue;
                }
            };
            in_image = matches!(event, Event::Start(Tag::Image { .. }))
                || (in_image && *event != Event::End(TagEnd::Image));
            events.push(match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let code = pieces.by_ref().map_while(|piece| match piece {
                        Piece::Markdown(Event::Text(line), _) => Some(&**line),
                        _ => None,
                    });
                    Event::Html(
                        host.code_block(language(kind), &code.collect::<String>(), span).into(),
                    )
                }
                _ => self.dress(relink(borrow(event), span, host)),
            });
        }
        let has_table = events.iter().any(|event| matches!(event, Event::Start(Tag::Table(_))));
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        if has_table { mend_tables(&html) } else { html }
    }

    /// The page's own markup for what the parser would write otherwise.
    fn dress(&self, event: Event<'a>) -> Event<'a> {
        let html = match event {
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                let tone = match kind {
                    BlockQuoteKind::Note | BlockQuoteKind::Important => "now",
                    BlockQuoteKind::Tip => "done",
                    BlockQuoteKind::Warning => "open",
                    BlockQuoteKind::Caution => "loss",
                };
                format!("<blockquote class=\"alert {tone}\"><p class=\"label\">{kind:?}</p>\n")
            }
            Event::TaskListMarker(done) => {
                let (name, mark) = if done { ("Done", '☑') } else { ("To do", '☐') };
                format!("<span class=\"task\" role=\"img\" aria-label=\"{name}\">{mark}</span> ")
            }
            Event::FootnoteReference(number) if self.has_anchors => {
                format!(
                    "<sup><a href=\"#sm-note-{number}\" aria-label=\"Note {number}\">{number}</a></sup>"
                )
            }
            Event::FootnoteReference(number) => format!("<sup>{number}</sup>"),
            Event::Start(Tag::FootnoteDefinition(number)) => {
                let id = if self.has_anchors {
                    format!(" id=\"sm-note-{number}\"")
                } else {
                    String::new()
                };
                format!("<div class=\"footnote\"{id}><sup>{number}</sup>\n")
            }
            Event::Start(Tag::Heading { level, classes, .. }) if !self.has_anchors => {
                return Event::Start(Tag::Heading { level, id: None, classes, attrs: Vec::new() });
            }
            event => return event,
        };
        Event::Html(html.into())
    }
}

/// The same event, without copying its text.
fn borrow<'a>(event: &'a Event) -> Event<'a> {
    match event {
        Event::Text(text) => Event::Text((**text).into()),
        event => event.clone(),
    }
}

fn relink<'a>(mut event: Event<'a>, span: Span, host: &mut dyn Host) -> Event<'a> {
    match &mut event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            *dest_url = host.link(dest_url, span).into()
        }
        Event::Html(html) | Event::InlineHtml(html) => *html = host.html(html, span).into(),
        _ => {}
    }
    event
}

pub fn language<'a>(kind: &'a CodeBlockKind) -> &'a str {
    match kind {
        CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or_default(),
        CodeBlockKind::Indented => "",
    }
}

/// A strict host forbids `style`, and a wide table must scroll by keyboard.
fn mend_tables(html: &str) -> String {
    html.replace("<table>", "<table tabindex=\"0\">")
        .replace("<th style=\"text-align: ", "<th class=\"align-")
        .replace("<td style=\"text-align: ", "<td class=\"align-")
}
