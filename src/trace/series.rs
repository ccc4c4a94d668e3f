//! A number over the whole time of a run, also between its snapshots.

use crate::kafka::{Query, Time};

#[derive(Debug)]
pub struct Series {
    pub query: Query,
    /// In order. The first is of set-up, and each line ends with one.
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The index of the snapshot that comes next, or that it is of.
    pub snapshot: usize,
    pub time: Time,
    pub value: Option<i64>,
    /// Whether steady traffic has brought it there since the sample before. If not, it has jumped.
    pub is_gradual: bool,
}

impl Series {
    /// The samples up to and including that of a snapshot.
    pub fn up_to(&self, snapshot: usize) -> &[Sample] {
        &self.samples[..self.samples.partition_point(|sample| sample.snapshot <= snapshot)]
    }

    /// The first at which it is highest, by a snapshot.
    pub fn peak(&self, snapshot: usize) -> Option<&Sample> {
        let samples = self.up_to(snapshot).iter().rev();
        samples.filter(|sample| sample.value.is_some()).max_by_key(|sample| sample.value)
    }
}
