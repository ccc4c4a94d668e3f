//! A line of words, each stretch with the part that it plays.

use std::fmt::Display;
use std::ops::Add;

use strum::Display;

use crate::stage::drawing::Glyph;

/// What a colour means. `Display` gives its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    #[default]
    #[strum(serialize = "")]
    Plain,
    /// Just changed.
    Now,
    /// Undecided, locked or held back.
    Open,
    Done,
    Loss,
    /// A remark.
    Aside,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Toned(Tone),
    Strong,
    /// The name of who acts, in a sentence.
    Actor,
    Code,
    Small,
    /// A heading in capitals.
    Label,
    /// A value that no longer holds.
    Was,
    /// A record's value.
    Chip(Tone),
    Number {
        is_new: bool,
    },
    /// A state, in an outline.
    Pill {
        tone: Tone,
        is_dashed: bool,
    },
    /// Keeps an empty cell's place, and says nothing.
    Filler,
}

#[derive(Clone, PartialEq)]
pub enum Span {
    Text(Style, String),
    Glyph(Glyph, Tone),
    LineBreak,
}

#[derive(Clone, Default, PartialEq)]
pub struct Phrase(Vec<Span>);

pub fn styled(style: Style, text: impl Display) -> Phrase {
    Phrase::default() + Span::Text(style, text.to_string())
}

pub fn plain(text: impl Display) -> Phrase {
    styled(Style::Plain, text)
}

pub fn strong(text: impl Display) -> Phrase {
    styled(Style::Strong, text)
}

pub fn toned(tone: Tone, text: impl Display) -> Phrase {
    styled(Style::Toned(tone), text)
}

impl Phrase {
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(parts: impl IntoIterator<Item = Phrase>, between: impl Into<Phrase>) -> Phrase {
        let between = between.into();
        parts.into_iter().reduce(|all, next| all + between.clone() + next).unwrap_or_default()
    }

    /// The words alone.
    pub fn text(&self) -> String {
        let text = |span| match span {
            &Span::Text(Style::Filler, _) | &Span::Glyph(..) => "",
            Span::Text(_, text) => text,
            Span::LineBreak => " ",
        };
        self.0.iter().map(text).collect()
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Phrase {
        plain(text)
    }
}

impl From<Span> for Phrase {
    fn from(span: Span) -> Phrase {
        Phrase(vec![span])
    }
}

impl<T: Into<Phrase>> Add<T> for Phrase {
    type Output = Phrase;

    /// Plain stretches run together, so that equal words make equal phrases.
    fn add(mut self, more: T) -> Phrase {
        for span in more.into().0 {
            match (self.0.last_mut(), span) {
                (_, Span::Text(Style::Plain, text)) if text.is_empty() => {}
                (Some(Span::Text(Style::Plain, last)), Span::Text(Style::Plain, text)) => {
                    *last += &text
                }
                (_, span) => self.0.push(span),
            }
        }
        self
    }
}
