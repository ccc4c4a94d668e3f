//! Markdown with `{{ SUBJECT FIELD }}` in it.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::setup::Setup;
use super::{query, words};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::Query;

pub type Events = Vec<(Event<'static>, Span)>;

#[derive(Clone, Debug, Default)]
pub struct Prose(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub enum Piece {
    Markdown(Event<'static>, Span),
    /// A value for the model to fill in.
    Value(Query),
}

const ESCAPE: &str = "to show the braces themselves, write `\\{{` or put them in a code span";

impl Prose {
    pub(super) fn read(
        text: &str,
        events: &Events,
        setups: &[Setup],
        found: &mut Diagnostics,
    ) -> Prose {
        let mut pieces = Vec::new();
        let mut in_code = false;
        // Markdown may see emphasis inside the braces; what lies before this is already read.
        let mut read_to = 0;
        for (event, span) in events {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Start(Tag::FootnoteDefinition(_)) => read_to = 0,
                _ => {}
            }
            let closes_block = matches!(event, Event::End(_)) && !is_inline_end(event);
            match event {
                Event::Text(words) if !in_code && **words == text[span.range()] => {
                    let span = Span::from(span.start.max(read_to).min(span.end)..span.end);
                    read_to = read_to.max(split(text, span, setups, &mut pieces, found));
                }
                _ if !closes_block && span.end < read_to => {}
                _ => pieces.push(Piece::Markdown(event.clone(), *span)),
            }
        }
        Prose(pieces)
    }

    /// Plain words with values in them.
    pub(super) fn sentence(
        text: &str,
        span: Span,
        setups: &[Setup],
        found: &mut Diagnostics,
    ) -> Prose {
        let mut pieces = Vec::new();
        split(&text[..span.end], span, setups, &mut pieces, found);
        for piece in &mut pieces {
            if let Piece::Markdown(Event::Text(words), _) = piece {
                *words = words.replace("\\{{", "{{").into();
            }
        }
        Prose(pieces)
    }

    pub fn word_count(&self) -> usize {
        let words = |piece: &Piece| match piece {
            Piece::Markdown(Event::Text(text) | Event::Code(text), _) => {
                text.split_whitespace().count()
            }
            Piece::Markdown(..) => 0,
            Piece::Value(_) => 1,
        };
        self.0.iter().map(words).sum()
    }
}

fn is_inline_end(event: &Event) -> bool {
    matches!(event, Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough))
}

/// Adds the text and values that start in `span`, and returns where the last of them ends.
fn split(
    text: &str,
    span: Span,
    setups: &[Setup],
    pieces: &mut Vec<Piece>,
    found: &mut Diagnostics,
) -> usize {
    let literal =
        |span: Span| Piece::Markdown(Event::Text(text[span.range()].to_owned().into()), span);
    let mut at = span.start;
    for (index, _) in text[span.range()].match_indices('{') {
        let open = span.start + index;
        if open < at || !text[open..].starts_with("{{") || text[..open].ends_with('\\') {
            continue;
        }
        pieces.push(literal((at..open).into()));
        let Some(close) = closing(text, open) else {
            found.push(
                Diagnostic::error((open..open + 2).into(), "this `{{` is never closed")
                    .hint(ESCAPE),
            );
            return span.end;
        };
        at = close + 2;
        let query = words::split(text, (open + 2..close).into(), false)
            .and_then(|words| query::query(words, (open..at).into(), setups))
            .map_err(|error| {
                let hint = error.hint.iter().map(String::as_str).chain([ESCAPE]);
                let hint = hint.collect::<Vec<_>>().join("\n");
                error.hint(hint)
            });
        pieces.extend(found.keep(query).map(Piece::Value));
    }
    if at < span.end {
        pieces.push(literal((at..span.end).into()));
    }
    at
}

/// Where the braces that open at `open` close, if they do so nearby and in the same paragraph.
fn closing(text: &str, open: usize) -> Option<usize> {
    const LONGEST: usize = 1000;
    let rest = &text[open..text.floor_char_boundary(open + LONGEST)];
    rest.find("}}").filter(|close| !rest[..*close].contains("\n\n")).map(|close| open + close)
}
