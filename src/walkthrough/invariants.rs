//! The table of invariants: a verdict for each claim at each step.

use serde::Serialize;

use crate::check::{Judgement, Verdicts};
use crate::kafka::{Invariant, Verdict};

#[derive(Serialize)]
pub struct Row {
    name: String,
    claim: &'static str,
    law: bool,
    /// Whether it has anything to say at some step.
    pub applies: bool,
    /// One for each step.
    verdicts: Vec<String>,
    stretches: Vec<Stretch>,
}

/// Steps in a row with the same verdict for the same reason.
#[derive(Serialize)]
struct Stretch {
    first: usize,
    last: usize,
    verdict: String,
    why: String,
}

pub fn table(verdicts: &Verdicts) -> Vec<Row> {
    let row = |(invariant, judgements): &(Invariant, Vec<Judgement>)| {
        let mut last = 0;
        let stretch = |same: &[Judgement]| {
            let first = last + 1;
            last += same.len();
            Stretch { first, last, verdict: same[0].verdict.to_string(), why: same[0].why.clone() }
        };
        Row {
            name: invariant.to_string(),
            claim: invariant.claim(),
            law: invariant.is_law(),
            applies: judgements.iter().any(|judgement| judgement.verdict != Verdict::NotApplicable),
            verdicts: judgements.iter().map(|judgement| judgement.verdict.to_string()).collect(),
            stretches: judgements.chunk_by(PartialEq::eq).map(stretch).collect(),
        }
    };
    verdicts.iter().map(row).collect()
}
