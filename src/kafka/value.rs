//! What a field can hold, and conditions on it.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Duration, Name, Offset, Query};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// Nothing; inside a list, a tombstone's value.
    None,
    Number(i64),
    Text(Name),
    List(Vec<Value>),
    #[serde(serialize_with = "as_millis")]
    Duration(Duration),
}

fn as_millis<S: serde::Serializer>(duration: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(duration.0)
}

/// The derived way would try each variant in turn, and word an error for each that fails.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        input.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("null, a whole number, text or a list")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Number).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }
}

impl Value {
    /// A longer one is written without its middle.
    pub const LONGEST_LIST: usize = 20;

    pub fn text(text: impl fmt::Display) -> Value {
        Value::Text(text.to_string().into())
    }

    pub fn maybe_text(text: Option<impl fmt::Display>) -> Value {
        text.map_or(Value::None, Value::text)
    }

    pub fn texts(texts: impl IntoIterator<Item = impl fmt::Display>) -> Value {
        Value::List(texts.into_iter().map(Value::text).collect())
    }

    pub fn count(count: usize) -> Value {
        Value::Number(count as i64)
    }

    /// The value as a sentence would give it, with the middle of a long list left out.
    pub fn prose(&self) -> String {
        match self {
            Value::Text(text) => text.to_string(),
            Value::List(items) => Value::list_in_prose(items.len(), items.iter().cloned()),
            Value::None | Value::Number(_) | Value::Duration(_) => self.to_string(),
        }
    }

    /// The same for a list of `all` items, of which it takes only those that it shows.
    pub fn list_in_prose(all: usize, items: impl DoubleEndedIterator<Item = Value>) -> String {
        abridge(all, items, ", ", Value::prose)
    }

    pub fn list_in_script(all: usize, items: impl DoubleEndedIterator<Item = Value>) -> String {
        abridge(all, items, ",", Value::to_string)
    }
}

fn abridge(
    all: usize,
    mut items: impl DoubleEndedIterator<Item = Value>,
    separator: &str,
    write: fn(&Value) -> String,
) -> String {
    let join = |items: Vec<Value>| {
        let item = |item: &Value| if *item == Value::None { "null".into() } else { write(item) };
        items.iter().map(item).collect::<Vec<_>>().join(separator)
    };
    match all {
        0 => "none".to_owned(),
        1..=Value::LONGEST_LIST => join(items.take(all).collect()),
        _ => {
            let (last, before) = (items.next_back(), items.next_back());
            let (start, end) = (items.take(5).collect(), before.into_iter().chain(last).collect());
            format!("{} … {} ({all} in all)", join(start), join(end))
        }
    }
}

impl fmt::Display for Value {
    /// Writes the value as a script would.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::None => formatter.write_str("none"),
            Value::Number(number) => number.fmt(formatter),
            Value::Duration(duration) => duration.fmt(formatter),
            Value::List(items) => {
                formatter.write_str(&Value::list_in_script(items.len(), items.iter().cloned()))
            }
            Value::Text(text) => {
                let special = |c: char| c.is_whitespace() || ",=#\"'".contains(c);
                let needs_quotes =
                    text.contains(special) || ["", "none", "null"].contains(&&**text);
                match (needs_quotes, text.contains('"')) {
                    (false, _) => formatter.write_str(text),
                    (true, false) => write!(formatter, "\"{text}\""),
                    (true, true) => write!(formatter, "'{text}'"),
                }
            }
        }
    }
}

impl From<Offset> for Value {
    fn from(offset: Offset) -> Value {
        Value::Number(offset.0)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Number(number)
    }
}

impl From<Name> for Value {
    fn from(text: Name) -> Value {
        Value::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::None, Into::into)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Comparison {
    #[strum(to_string = "=")]
    Equal,
    #[strum(to_string = "<")]
    Less,
    #[strum(to_string = ">")]
    Greater,
}

/// A claim about one field, as `expect` and `wait until` make it.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub query: Query,
    pub comparison: Comparison,
    pub value: Value,
}

impl Condition {
    pub fn accepts(&self, actual: &Value) -> bool {
        match self.comparison {
            Comparison::Equal => *actual == self.value,
            _ if *actual == Value::None => false,
            Comparison::Less => *actual < self.value,
            Comparison::Greater => *actual > self.value,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}{}", self.query, self.comparison, self.value)
    }
}
