//! The fields in which a step of the reader's run ends otherwise than the published one.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::kafka::{Field, Subject, words};
use crate::scenario::Step;
use crate::trace::Trace;

const MOST: usize = 12;

#[derive(Serialize)]
pub struct Difference {
    field: String,
    was: String,
    now: String,
}

pub fn between(
    (old_trace, old): (&Trace, &Step),
    (trace, step): (&Trace, &Step),
) -> Vec<Difference> {
    let mut found = Vec::new();
    for (old_states, states) in old_trace.clusters.iter().zip(&trace.clusters) {
        let (then, now) = (&old_states[old.end()], &states[step.end()]);
        // Only what both runs have can be read from both.
        let known = BTreeSet::from_iter(then.subjects().into_iter().chain(then.share_records()));
        let subjects = now.subjects().into_iter().chain(now.share_records());
        let subjects = subjects
            .filter(|subject| known.contains(subject) && !matches!(subject, Subject::Replica(..)));
        // These only repeat what others say.
        let repeats = [Field::Bytes, Field::Offsets, Field::Spread, Field::Span];
        for subject in subjects {
            for query in now.queries(&subject).filter(|query| !repeats.contains(&query.field)) {
                let values = [
                    then.read(&query, &old_states[old.start]),
                    now.read(&query, &states[step.start]),
                ];
                if values[0] != values[1] && found.len() < MOST {
                    let [was, now] = values.map(|value| words::clip(&value.prose(), 60));
                    found.push(Difference { field: query.to_string(), was, now });
                }
            }
        }
    }
    found
}
