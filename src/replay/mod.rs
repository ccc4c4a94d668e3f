//! Plays a run on a throw-away Kafka cluster, through the Java program in `replay/`.
//!
//! The program is given the set-up and the actions. Nothing here knows the engine or its results.

mod process;
mod timers;
mod timing;
mod toolchain;

pub use timing::real_waiting;
pub use toolchain::Program;

use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;

use crate::check::agreement::{self, Cluster, Observation, RecordedRun, Values};
use crate::diagnostic::Report;
use crate::scenario::Run;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Asks whatever is running to stop and clean up. Safe to call from a signal handler.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

fn check_interrupt() -> Result<(), Report> {
    match INTERRUPTED.load(Ordering::Relaxed) {
        true => Err(Report::failure(
            "interrupted",
            "the cluster is gone, and this scenario's recording is as it was",
        )),
        false => Ok(()),
    }
}

pub enum Progress<'a> {
    Doing(&'a str),
    /// This many actions are done.
    Played(usize),
}

/// Why a replay gave no recording.
pub enum Failure {
    /// The program could not play the set-up, or the action with this number.
    Play {
        action: Option<usize>,
        message: String,
    },
    Other(Report),
}

/// A line of the program's output.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Progress { text: String },
    Cluster(Cluster),
    Observation { after: usize, values: Values },
    Done,
    Error { message: String, after: Option<usize> },
}

pub fn record(
    program: &Program,
    run: &Run,
    progress: &dyn Fn(Progress),
) -> Result<RecordedRun, Failure> {
    let (plan, timing) = timing::fit_to_real_time(run);
    let mut replay = process::Replay::start(program, &plan).map_err(Failure::Other)?;
    let (mut cluster, mut observations, mut previous) = (None, Vec::new(), Values::new());
    loop {
        let line = replay.next_line().map_err(Failure::Other)?;
        let garbled = |error| Failure::Play {
            action: None,
            message: format!("unreadable output from the replay: {error}"),
        };
        match serde_json::from_str(&line).map_err(garbled)? {
            Event::Progress { text } => progress(Progress::Doing(&text)),
            Event::Cluster(described) => cluster = Some(described),
            Event::Observation { after, values } => {
                observations.push(Observation::between(&previous, &values));
                previous = values;
                progress(Progress::Played(after));
            }
            Event::Error { message, after } => {
                return Err(Failure::Play { action: after, message });
            }
            Event::Done => break,
        }
    }
    let cluster = cluster.ok_or_else(|| Failure::Play {
        action: None,
        message: "the cluster did not name its version".to_owned(),
    })?;
    Ok(RecordedRun {
        variant: run.variant_id().map(str::to_owned),
        hash: agreement::hash(run),
        cluster,
        timing,
        observations,
    })
}
