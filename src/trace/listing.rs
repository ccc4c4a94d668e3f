//! The fields whose lists grow with a log. They are read in place, and only as far as is needed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use imbl::Vector;

use super::{Delivery, Edit, Log, Payload, Records, Sent, Status};
use crate::kafka::{Clock, Query, Time};
use crate::kafka::{Comparison, Condition, Field, Offset, Value, words};

/// A field's value, with a long list left where it is.
pub enum Reading<'a> {
    Value(Value),
    List(Listing<'a>),
    /// A list with steady records, of which only the length is known.
    Tally(usize),
}

#[derive(Clone, Copy)]
pub enum Listing<'a> {
    /// A log's data records from an offset on.
    Values(&'a Log, Offset),
    Offsets(&'a Log),
    /// Those of a producer's records whose status fits, and how many they are.
    Sent(&'a Vector<Sent>, fn(Status) -> bool, usize),
    Records(&'a Records),
    Deliveries(&'a Vector<Delivery>),
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Payload(&'a Payload),
    Offset(Offset),
}

impl Item<'_> {
    /// A record's id, or the offset.
    pub fn number(self) -> i64 {
        match self {
            Item::Payload(payload) => payload.id.into(),
            Item::Offset(offset) => offset.0,
        }
    }

    fn value(self) -> Value {
        match self {
            Item::Payload(payload) => payload.value.clone().into(),
            Item::Offset(offset) => offset.into(),
        }
    }
}

impl<'a> Listing<'a> {
    pub fn len(self) -> usize {
        match self {
            Listing::Values(log, from) => log.count_data(from),
            Listing::Sent(.., count) => count,
            Listing::Offsets(_) | Listing::Records(_) | Listing::Deliveries(_) => {
                self.places().len()
            }
        }
    }

    /// Where its items lie in the list behind it, which may have others between them.
    pub fn places(self) -> Range<usize> {
        match self {
            Listing::Values(log, from) => log.place(from)..log.records.len(),
            Listing::Offsets(log) => 0..log.records.len(),
            Listing::Sent(sent, ..) => 0..sent.len(),
            Listing::Records(records) => 0..records.len(),
            Listing::Deliveries(deliveries) => 0..deliveries.len(),
        }
    }

    pub fn items(self, places: Range<usize>) -> impl DoubleEndedIterator<Item = Item<'a>> {
        places.filter_map(move |place| {
            Some(Item::Payload(match self {
                Listing::Values(log, _) => {
                    &Some(&log.records[place]).filter(|record| !record.is_marker())?.payload
                }
                Listing::Offsets(log) => return Some(Item::Offset(log.records[place].offset)),
                Listing::Sent(sent, fits, _) => {
                    &Some(&sent[place]).filter(|sent| fits(sent.status))?.payload
                }
                Listing::Records(records) => &records[place].payload,
                Listing::Deliveries(deliveries) => &deliveries[place].record.payload,
            }))
        })
    }

    fn values(self) -> impl DoubleEndedIterator<Item = Value> {
        self.items(self.places()).map(Item::value)
    }

    /// How it differs from the same field at another moment.
    pub fn edit_since(self, old: Listing) -> Edit {
        match (old, self) {
            (Listing::Values(old, was), Listing::Values(new, is)) => new.edit_from(is, old, was),
            (Listing::Offsets(old), Listing::Offsets(new)) => new.edit_since(old),
            (Listing::Sent(old, ..), Listing::Sent(new, ..)) => Edit::of(old, new, Sent::is_as),
            (Listing::Records(old), Listing::Records(new)) => Edit::of(old, new, Arc::ptr_eq),
            (Listing::Deliveries(old), Listing::Deliveries(new)) => {
                Edit::of(old, new, |old, new| Arc::ptr_eq(&old.record, &new.record))
            }
            _ => Edit { trimmed: 0..0, undone: old.places(), added: self.places() },
        }
    }

    /// Whether it has lost and gained since `old` what another list has since its own.
    pub fn has_changed_like(self, old: Listing, [other_old, other]: [Listing; 2]) -> bool {
        let (own, theirs) = (self.edit_since(old), other.edit_since(other_old));
        let is_same = |one: Listing, places, another: Listing, others| {
            one.items(places).map(Item::value).eq(another.items(others).map(Item::value))
        };
        is_same(old, own.trimmed, other_old, theirs.trimmed)
            && is_same(old, own.undone, other_old, theirs.undone)
            && is_same(self, own.added, other, theirs.added)
    }

    fn has_same_values(self, old: Listing) -> bool {
        let is_untouched = || {
            let Edit { trimmed, undone, .. } = self.edit_since(old);
            old.items(trimmed).chain(old.items(undone)).next().is_none()
        };
        self.len() == old.len()
            && (self.len() == 0 || is_untouched() || self.values().eq(old.values()))
    }
}

impl Reading<'_> {
    pub fn value(&self) -> Value {
        match self {
            Reading::Value(value) => value.clone(),
            Reading::Tally(0) => Value::List(Vec::new()),
            Reading::Tally(count) => Value::text(words::count(*count, "record")),
            Reading::List(list) => Value::List(list.values().take(list.len()).collect()),
        }
    }

    pub fn meets(&self, condition: &Condition) -> bool {
        match (self, condition.comparison, &condition.value) {
            (Reading::List(list), Comparison::Equal, Value::List(items))
                if list.len() != items.len() =>
            {
                false
            }
            _ => condition.accepts(&self.value()),
        }
    }

    /// The value of this field as it stands in an author's sentence.
    pub fn in_prose(&self, query: &Query, clock: Clock) -> String {
        let is_amount = query.count || matches!(query.field, Field::Lag | Field::Span);
        match (self, query.field) {
            (Reading::Value(Value::Number(bytes)), Field::Bytes) => words::bytes(*bytes as usize),
            (Reading::Value(Value::Number(amount)), _) if is_amount => words::number(*amount),
            (Reading::Value(Value::Duration(now)), Field::Now) if clock.starts.is_some() => {
                clock.show(Time(now.0))
            }
            (Reading::Value(Value::Duration(duration)), _) => duration.rounded(),
            _ => self.prose(),
        }
    }

    pub fn prose(&self) -> String {
        match self {
            Reading::Value(value) => value.prose(),
            Reading::Tally(_) => self.value().prose(),
            Reading::List(list) => Value::list_in_prose(list.len(), list.values()),
        }
    }
}

impl PartialEq for Reading<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Reading::List(list), Reading::List(other)) => list.has_same_values(*other),
            _ => self.value() == other.value(),
        }
    }
}

impl fmt::Display for Reading<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reading::Value(value) => value.fmt(formatter),
            Reading::Tally(_) => formatter.write_str(&self.prose()),
            Reading::List(list) => {
                formatter.write_str(&Value::list_in_script(list.len(), list.values()))
            }
        }
    }
}
