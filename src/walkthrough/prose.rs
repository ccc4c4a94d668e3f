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
    /// An empty address leaves only the link's words.
    fn link(&mut self, destination: &str, span: Span) -> String;

    fn code_block(&mut self, language: &str, code: &str, span: Span) -> String;

    /// What becomes of an author's HTML.
    fn html(&mut self, html: &str, span: Span) -> String;
    /// Some running text as HTML, if the place has something to mark in it.
    fn words(&mut self, _text: &str) -> Option<String> {
        None
    }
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

    /// Each with its language and its place.
    pub fn code_blocks(&self) -> Vec<(&'a str, String, Span)> {
        let block = |(index, piece): (usize, &'a Piece)| {
            let Piece::Markdown(Event::Start(Tag::CodeBlock(kind)), span) = piece else {
                return None;
            };
            Some((language(kind), code(&mut self.prose.0[index + 1..].iter()), *span))
        };
        self.prose.0.iter().enumerate().filter_map(block).collect()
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
                    Event::Html(host.code_block(language(kind), &code(&mut pieces), span).into())
                }
                _ => self.dress(relink(borrow(event), span, host)),
            });
        }
        drop_dead_links(&mut events);
        if self.has_anchors {
            events = mark_words(events, host);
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

/// The lines of a block that has just opened. Its end is taken too.
fn code<'a>(pieces: &mut impl Iterator<Item = &'a Piece>) -> String {
    let line = |piece: &'a Piece| {
        if let Piece::Markdown(Event::Text(line), _) = piece { Some(&**line) } else { None }
    };
    pieces.map_while(line).collect()
}

fn drop_dead_links(events: &mut Vec<Event>) {
    let mut is_dead = false;
    events.retain(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            is_dead = dest_url.is_empty();
            !is_dead
        }
        Event::End(TagEnd::Link) => !is_dead,
        _ => true,
    });
}

/// Hands the host each stretch of running text. Emphasis is none, since it names actors.
fn mark_words<'a>(events: Vec<Event<'a>>, host: &mut dyn Host) -> Vec<Event<'a>> {
    let is_words = |event: &Event| matches!(event, Event::Text(_) | Event::SoftBreak);
    let (mut marked, mut depth, mut is_in_html) = (Vec::with_capacity(events.len()), 0, false);
    for stretch in events.chunk_by(|one, next| is_words(one) && is_words(next)) {
        match &stretch[0] {
            Event::Start(
                Tag::Link { .. } | Tag::Image { .. } | Tag::Heading { .. } | Tag::Emphasis,
            ) => depth += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::Heading(_) | TagEnd::Emphasis) => {
                depth -= 1
            }
            Event::InlineHtml(html) => is_in_html = !html.contains("</"),
            Event::End(TagEnd::Paragraph | TagEnd::Item) => is_in_html = false,
            _ => {}
        }
        let text = |event: &'_ Event<'a>| {
            if let Event::Text(text) = event { text.to_string() } else { "\n".to_owned() }
        };
        let is_running = is_words(&stretch[0]) && depth == 0 && !is_in_html;
        match is_running.then(|| host.words(&String::from_iter(stretch.iter().map(text)))).flatten()
        {
            Some(html) => marked.push(Event::InlineHtml(html.into())),
            None => marked.extend_from_slice(stretch),
        }
    }
    marked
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
