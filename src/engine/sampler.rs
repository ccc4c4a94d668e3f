//! Reads the numbers that a run charts, whenever the model has come to rest for a moment.

use crate::kafka::{Duration, Value};
use crate::scenario::Run;
use crate::trace::{Sample, Series, Snapshot};

/// A state that lasts for less lies between the hops of one exchange.
const BRIEFEST: Duration = Duration(10);

#[derive(Default)]
pub struct Sampler {
    pub series: Vec<Series>,
    /// Whether anybody has acted since the last sample.
    pub is_stale: bool,
    /// Whether steady traffic has.
    pub has_flowed: bool,
    /// The snapshot that comes next.
    snapshot: usize,
}

impl Sampler {
    pub fn of(run: &Run) -> Sampler {
        let mut series: Vec<Series> = Vec::new();
        for query in run.steps.iter().flat_map(|step| &step.chart) {
            if series.iter().all(|known| known.query != *query) {
                series.push(Series { query: query.clone(), samples: Vec::new() });
            }
        }
        Sampler { series, ..Sampler::default() }
    }

    /// Whether to take the present state, which is going to last this long.
    pub fn is_due(&self, lasting: Duration) -> bool {
        !self.series.is_empty() && (self.is_stale || self.has_flowed) && lasting >= BRIEFEST
    }

    pub fn take(&mut self, clusters: &[Snapshot]) {
        self.add(clusters, false);
    }

    pub fn end_line(&mut self, clusters: &[Snapshot]) {
        self.add(clusters, true);
        self.snapshot += 1;
    }

    fn add(&mut self, clusters: &[Snapshot], is_kept: bool) {
        for Series { query, samples } in &mut self.series {
            let now =
                clusters.iter().find(|it| it.cluster == query.cluster).unwrap_or(&clusters[0]);
            let value =
                if let Value::Number(value) = now.read(query, now) { Some(value) } else { None };
            if is_kept || self.has_flowed || samples.last().is_none_or(|last| last.value != value) {
                let is_gradual = self.has_flowed && query.follows_traffic();
                samples.push(Sample { snapshot: self.snapshot, time: now.time, value, is_gradual });
            }
        }
        (self.is_stale, self.has_flowed) = (false, false);
    }
}
