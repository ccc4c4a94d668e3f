//! Holds the model to real Kafka on scripts that nobody chose.

mod cast;
mod compose;
mod dice;
mod lines;
mod script;
mod shrink;
mod walk;

use std::time::{Duration, Instant};

pub use compose::{Discard, Discards, compose};
pub use script::{Script, verbs};
pub use walk::{Walk, walk};
#[cfg(all(feature = "inner-tests", not(test)))]
pub use {compose::tests as script_tests, walk::tests as walk_tests};

use crate::check::Luck;
use crate::check::agreement::{self, Pair, RecordedRun};
use crate::diagnostic::Report;
use crate::replay::{self, Failure, Options, Program};

/// A group that rebalances without end keeps a wait of days from leaping.
const PATIENCE: Duration = Duration::from_secs(360);

/// One replay of a script, beside the model.
pub struct Attempt {
    /// Absent if the cluster could not play it.
    pub recorded: Option<RecordedRun>,
    /// How many changed values agree.
    pub values: usize,
    /// Why some values were not compared.
    pub gaps: Vec<&'static str>,
    pub mismatch: Option<Mismatch>,
    pub took: Duration,
}

impl Attempt {
    /// Whether another replay could go otherwise. One that was given up would only be again.
    pub fn is_worth_repeating(&self) -> bool {
        self.mismatch.is_some() && self.took < PATIENCE
    }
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
    pub fn attempt(&self, program: &Program, options: Options) -> Result<Option<Attempt>, Report> {
        let Ok((run, trace)) = self.play() else { return Ok(None) };
        let start = Instant::now();
        let options = Options { patience: Some(PATIENCE), ..options };
        let replayed = replay::record(program, &run, options, &|_| {});
        let took = start.elapsed();
        let mut attempt = Attempt { recorded: None, values: 0, gaps: vec![], mismatch: None, took };
        match replayed {
            Ok(replayed) => {
                let luck = Luck::of(&run, &trace);
                let comparison = agreement::compare(&run, &trace, &luck, &replayed.recorded);
                let pairs = &comparison.differences;
                let unfinished = replayed.unfinished.iter();
                let notes = unfinished
                    .map(|(action, what)| format!("action {action} ended without {what}"));
                attempt.mismatch = pairs.first().map(|first| Mismatch {
                    after: first.after,
                    fields: pairs.iter().map(|pair| pair.query.to_string()).collect(),
                    details: pairs.iter().map(Pair::to_string).chain(notes).collect(),
                });
                attempt.values = comparison.agreed.len();
                attempt.gaps = comparison.uncompared.into_keys().collect();
                attempt.recorded = Some(replayed.recorded);
            }
            Err(Failure::Play { action, message }) => {
                let details = vec![format!("the replay failed: {message}")];
                attempt.mismatch =
                    Some(Mismatch { after: action.unwrap_or(0), fields: Vec::new(), details });
            }
            Err(Failure::Other(report)) => return Err(report),
        }
        Ok(Some(attempt))
    }

    /// A shorter script that differs in one of the same fields. Each try is a replay.
    pub fn shrunk(&self, program: &Program, mismatch: &Mismatch) -> Result<Script, Report> {
        shrink::shrink(self.clone(), mismatch.after, |shorter| {
            let attempt = shorter.attempt(program, Options::default())?;
            let is_same = |found: &Mismatch| {
                found.fields == mismatch.fields
                    || found.fields.iter().any(|field| mismatch.fields.contains(field))
            };
            Ok(attempt.and_then(|attempt| attempt.mismatch).filter(is_same).map(|it| it.after))
        })
    }
}
