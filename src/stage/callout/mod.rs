//! The one sentence of a step that says where to look.

mod bubble;
mod news;
mod unwritten;

use super::Scene;
use super::drawing::{Canvas, Place, spot};
use crate::kafka::Target;
use crate::scenario::{Piece, Pointer};
pub use bubble::Bubble;

#[derive(Clone, Debug, PartialEq)]
pub struct Callout {
    pub text: String,
    /// Absent where the news is about nothing in particular.
    pub target: Option<Target>,
}

impl Callout {
    /// Where it points in what has been drawn so far.
    pub(super) fn place(&self, canvas: &Canvas) -> Option<Place> {
        spot::nearest(canvas.spots(), self.target.as_ref()?)
    }
}

impl Scene<'_> {
    /// The author's, or else the step's weightiest news.
    pub fn callout(self) -> Callout {
        let write = || match self.step.pointer.as_ref().filter(|_| self.has_authors_words) {
            Some(pointer) => {
                Callout { text: self.fill_in(pointer), target: Some(pointer.target.clone()) }
            }
            None => unwritten::callout(self),
        };
        self.recall(|memory| &memory.callouts, (self.index(), self.has_authors_words), write)
    }

    /// For a run that has been changed since its author wrote about it.
    pub fn without_authors_words(self) -> Self {
        Scene { has_authors_words: false, ..self }
    }

    fn fill_in(self, pointer: &Pointer) -> String {
        let words = |piece: &Piece| match piece {
            Piece::Value(query) => self
                .trace
                .peek(query, self.step.start, self.step.end())
                .in_prose(query, self.trace.clock),
            Piece::Markdown(pulldown_cmark::Event::Text(text), _) => text.to_string(),
            Piece::Markdown(..) => String::new(),
        };
        let text: String = pointer.text.0.iter().map(words).collect();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }
}
