//! What a panel can hold.

use std::fmt::Display;

use super::phrase::{Phrase, Tone, plain};
use crate::stage::drawing::{Drawing, Glyph};

#[derive(PartialEq)]
pub enum Block {
    /// One drawing in both widths. The style sheet shows the one that fits.
    Tape {
        wide: Drawing,
        narrow: Drawing,
    },
    Facts(Columns, Vec<Fact>),
    Clients(Vec<ClientRow>),
    Servers(Vec<Server>),
    Table(Table),
}

/// How facts stand side by side.
#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    Three,
    Five,
    /// Three, with a wide last one.
    Transaction,
    /// Three, with long names.
    Metrics,
}

#[derive(PartialEq)]
pub struct Fact {
    pub name: String,
    pub values: Vec<FactValue>,
}

#[derive(PartialEq)]
pub enum FactValue {
    Words(Item),
    Number { text: String, is_new: bool },
    Drawing(Drawing),
}

/// One entry of a list, all in one tone.
#[derive(PartialEq)]
pub struct Item {
    pub tone: Tone,
    pub words: Phrase,
}

#[derive(PartialEq)]
pub struct ClientRow {
    pub name: String,
    /// The one thing to know about its configuration or its membership.
    pub setting: String,
    pub news: Phrase,
}

#[derive(PartialEq)]
pub struct Server {
    pub name: String,
    pub state: ServerState,
    pub has_changed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ServerState {
    pub glyph: Glyph,
    pub tone: Tone,
    pub word: &'static str,
}

#[derive(PartialEq)]
pub struct Table {
    pub columns: Vec<Phrase>,
    pub rows: Vec<TableRow>,
}

#[derive(PartialEq)]
pub struct TableRow {
    /// One line or two.
    pub head: Vec<Phrase>,
    pub cells: Vec<Phrase>,
}

impl Fact {
    pub fn new(name: impl Display, value: impl Display, tone: Tone) -> Fact {
        Fact::of(name, FactValue::Words(Item { tone, words: plain(value) }))
    }

    /// A number that stands out if the step changed it.
    pub fn changing(name: &str, before: Option<i64>, after: Option<i64>) -> Fact {
        let text = after.map_or("none".to_owned(), |value| value.to_string());
        Fact::of(name, FactValue::Number { text, is_new: before != after })
    }

    pub fn of(name: impl Display, value: FactValue) -> Fact {
        Fact { name: name.to_string(), values: vec![value] }
    }
}

impl ClientRow {
    pub fn new(name: &str, setting: impl Display, news: Phrase) -> ClientRow {
        ClientRow { name: name.to_owned(), setting: setting.to_string(), news }
    }
}

impl Server {
    pub fn is_down(&self) -> bool {
        self.state.glyph == Glyph::Cross
    }
}
