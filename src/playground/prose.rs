//! Renders Markdown that anyone may have typed, so that it can neither run nor load anything.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::diagnostic::Span;
use crate::scenario::{Piece, Prose, Step};
use crate::stage::markup::escape;
use crate::trace::Trace;
use crate::walkthrough::{Host, Passage};

struct Inert;

impl Host for Inert {
    fn link(&mut self, destination: &str, _: Span) -> String {
        destination.to_owned()
    }

    fn code_block(&mut self, _: &str, code: &str, _: Span) -> String {
        format!("<pre tabindex=\"0\"><code>{}</code></pre>\n", escape(code))
    }

    fn html(&mut self, html: &str, _: Span) -> String {
        escape(html)
    }
}

/// HTML shows as text, a picture as its description, and a link as its words unless it is `https`.
pub fn render(prose: &Prose, step: &Step, trace: &Trace) -> String {
    let mut links = Vec::new();
    let is_kept = |piece: &&Piece| match piece {
        Piece::Markdown(Event::Start(Tag::Link { dest_url, .. }), _) => {
            links.push(dest_url.starts_with("https://"));
            links[links.len() - 1]
        }
        Piece::Markdown(Event::End(TagEnd::Link), _) => links.pop().unwrap_or(false),
        Piece::Markdown(Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image), _) => false,
        _ => true,
    };
    let prose = Prose(prose.0.iter().filter(is_kept).cloned().collect());
    Passage::at(&prose, trace, step.start..step.end()).without_anchors().html(&mut Inert)
}
