//! As much of a list as an event keeps, so that its size does not grow with a batch or a log.

use std::sync::Arc;

use crate::kafka::{Name, Offset, PartitionId, words};
use crate::trace::{Payload, Record};

/// The most characters that are kept of a record's value.
const VALUE_LENGTH: usize = 32;

/// A short list in full, or the start of a long one.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt<T> {
    pub first: Vec<T>,
    pub omitted: usize,
}

/// Records by their values.
pub type Values = Excerpt<Quoted>;

#[derive(Clone, Debug, PartialEq)]
pub enum Quoted {
    Value(Name),
    Tombstone,
    /// This many nameless records.
    Steady(usize),
}

/// Ascending offsets, as the first and last of each unbroken run.
pub type OffsetRuns = Excerpt<(Offset, Offset)>;

/// An offset in each of some partitions.
pub type PartitionOffsets = Excerpt<(PartitionId, Offset)>;

impl<T> FromIterator<T> for Excerpt<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (first, omitted) = words::abridge(items);
        Excerpt { first, omitted }
    }
}

impl<T> Excerpt<T> {
    /// That of the whole list.
    pub fn len(&self) -> usize {
        self.first.len() + self.omitted
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Excerpt<U> {
        Excerpt { first: self.first.into_iter().map(convert).collect(), omitted: self.omitted }
    }
}

impl Values {
    pub fn of<'a>(payloads: impl IntoIterator<Item = &'a Arc<Payload>>) -> Values {
        let clip = |value: &Name| match value.len() <= VALUE_LENGTH {
            true => value.clone(),
            false => words::clip(value, VALUE_LENGTH).into(),
        };
        let mut steady = 0;
        let named = payloads.into_iter().filter(|payload| {
            steady += payload.steady.map_or(0, |run| run.count as usize);
            payload.steady.is_none()
        });
        let quoted = |payload: &Arc<Payload>| {
            payload.value.as_ref().map(clip).map_or(Quoted::Tombstone, Quoted::Value)
        };
        let mut values = Excerpt::from_iter(named).map(quoted);
        values.first.extend((steady > 0).then_some(Quoted::Steady(steady)));
        values
    }

    /// Whether it has only nameless records.
    pub fn is_steady(&self) -> bool {
        matches!(self.first[..], [Quoted::Steady(_)])
    }

    /// How many records it is of.
    pub fn records(&self) -> usize {
        let count = |quoted: &Quoted| if let Quoted::Steady(count) = quoted { *count } else { 1 };
        self.first.iter().map(count).sum::<usize>() + self.omitted
    }

    /// Passes over markers.
    pub fn of_records<'a>(records: impl IntoIterator<Item = &'a Arc<Record>>) -> Values {
        let data = records.into_iter().filter(|record| !record.is_marker());
        Values::of(data.map(|record| &record.payload))
    }
}

impl OffsetRuns {
    /// Of records of one partition, in their order.
    pub fn of_records(records: &[Arc<Record>]) -> OffsetRuns {
        let runs = records.chunk_by(|one, next| one.end() == next.offset);
        runs.map(|run| (run[0].offset, run[run.len() - 1].end() + -1)).collect()
    }

    pub fn of(offsets: impl IntoIterator<Item = Offset>) -> OffsetRuns {
        let runs = words::runs(offsets.into_iter().map(|offset| offset.0));
        Excerpt::from_iter(runs).map(|(first, last)| (Offset(first), Offset(last)))
    }
}
