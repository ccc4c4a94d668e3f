//! Holds the model to real Kafka on scripts that nobody chose.

mod compose;
mod margins;
mod script;
mod shrink;
mod theme;

pub use compose::compose;
pub use script::{Script, verbs};
#[cfg(test)]
pub use theme::{Theme, fill};

use std::time::{Duration, Instant};

use crate::check::agreement::{self, Pair, RecordedRun};
use crate::diagnostic::Report;
use crate::replay::{self, Failure, Program};

/// One replay of a script, beside the model.
pub struct Attempt {
    /// Absent if the cluster could not play it.
    pub recorded: Option<RecordedRun>,
    /// How many changed values agree.
    pub values: usize,
    pub mismatch: Option<Mismatch>,
    pub took: Duration,
}

/// The first line after which the model and the cluster part.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    /// How many actions came before; 0 is the set-up.
    pub after: usize,
    /// The names of the fields that differ. There are none if the replay failed.
    fields: Vec<String>,
    pub details: Vec<String>,
}

impl Script {
    /// Nothing if the model refuses the script.
    pub fn attempt(&self, program: &Program) -> Result<Option<Attempt>, Report> {
        let Some((run, trace)) = self.play() else { return Ok(None) };
        let start = Instant::now();
        let (recorded, values, mismatch) = match replay::record(program, &run, &|_| {}) {
            Ok(recorded) => {
                let comparison = agreement::compare(&run, &trace, &recorded);
                let pairs = &comparison.differences;
                let mismatch = pairs.first().map(|first| Mismatch {
                    after: first.after,
                    fields: pairs.iter().map(|pair| pair.query.to_string()).collect(),
                    details: pairs.iter().map(Pair::to_string).collect(),
                });
                (Some(recorded), comparison.agreed.len(), mismatch)
            }
            Err(Failure::Play { action, message }) => {
                let details = vec![format!("the replay failed: {message}")];
                (
                    None,
                    0,
                    Some(Mismatch { after: action.unwrap_or(0), fields: Vec::new(), details }),
                )
            }
            Err(Failure::Other(report)) => return Err(report),
        };
        Ok(Some(Attempt { recorded, values, mismatch, took: start.elapsed() }))
    }

    /// A shorter script that differs in one of the same fields. Each try is a replay.
    pub fn shrunk(&self, program: &Program, mismatch: &Mismatch) -> Result<Script, Report> {
        shrink::shrink(self.clone(), mismatch.after, |shorter| {
            let found = shorter.attempt(program)?.and_then(|attempt| attempt.mismatch);
            let is_same = |found: &Mismatch| {
                found.fields == mismatch.fields
                    || found.fields.iter().any(|field| mismatch.fields.contains(field))
            };
            Ok(found.filter(is_same).map(|found| found.after))
        })
    }
}
