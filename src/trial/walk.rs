//! Plays many scripts on the model alone, each a few lines away from the one before.
//!
//! Composing a script plays it once for each line and setting. A step of a walk plays it once.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::cast::Cast;
use super::compose::{LEAST_ACTIONS, MOST_ACTIONS, compose_with_cast};
use super::dice::Dice;
use super::lines::{Writer, weighted_verbs};
use super::script::Script;
use crate::check;
use crate::kafka::Release;
use crate::kafka::verbs::{Role, Verb};
use crate::trace::Trace;

/// How many tries a walk has for each script that it is asked for.
const TRIES: usize = 20;

#[derive(Default)]
pub struct Walk {
    /// How many different scripts were played to their end.
    pub played: usize,
    pub actions: usize,
    /// How many more stopped, at a mistake or at what is not modelled.
    pub stopped: usize,
    pub slowest: Option<(Duration, Script)>,
    /// The script at which it ended, with the panic or the broken law.
    pub fault: Option<(String, Script)>,
}

/// Starts at the script of this seed, and keeps its set-up.
pub fn walk(seed: u64, release: Release, length: usize) -> Walk {
    let (mut script, cast, _) = compose_with_cast(seed, release);
    let (mut dice, verbs) = (Dice::new(!seed), weighted_verbs());
    let (mut walk, mut seen, mut next) = (Walk::default(), HashSet::new(), script.clone());
    let mut trace = None;
    for _ in 0..TRIES * length {
        if seen.insert(next.lines.clone())
            && let Some(played) = walk.play(&next)
        {
            (script, trace) = (next, Some(played));
        }
        let Some(trace) = trace.as_ref().filter(|_| walk.played < length && walk.fault.is_none())
        else {
            break;
        };
        next = vary(&script, (&cast, trace), &verbs, &mut dice);
    }
    walk
}

impl Walk {
    fn play(&mut self, script: &Script) -> Option<Trace> {
        let start = Instant::now();
        let judge = |(run, trace)| (check::keeps_laws(&run, &trace), trace);
        let outcome = catch_unwind(AssertUnwindSafe(|| script.play().map(judge)));
        let took = start.elapsed();
        if self.slowest.as_ref().is_none_or(|(longest, _)| *longest < took) {
            self.slowest = Some((took, script.clone()));
        }
        match outcome {
            Ok(Ok((Ok(()), trace))) => {
                (self.played, self.actions) = (self.played + 1, self.actions + script.lines.len());
                return Some(trace);
            }
            Ok(Ok((Err(law), _))) => self.fault = Some((law.message, script.clone())),
            Ok(Err(_)) => self.stopped += 1,
            Err(_) => self.fault = Some(("the model panics".to_owned(), script.clone())),
        }
        None
    }
}

/// Adds, drops or moves a line, up to three times.
fn vary(
    script: &Script,
    (cast, trace): (&Cast, &Trace),
    verbs: &[(Role, Verb)],
    dice: &mut Dice,
) -> Script {
    let mut lines = script.lines.clone();
    for _ in 0..dice.number(1, 3) {
        let count = lines.len() as u32;
        let [from, place] = [(); 2].map(|()| dice.number(0, count - 1) as usize);
        if dice.percent(15) {
            let line = lines.remove(from);
            lines.insert(place, line);
        } else if count >= MOST_ACTIONS || (count > LEAST_ACTIONS && dice.percent(35)) {
            lines.remove(from);
        } else if let Some(&(role, verb)) = dice.any(verbs) {
            let now = &trace.clusters[0][place.min(script.lines.len())];
            let line = Writer { cast, now, place, dice }.line(role, verb);
            lines.splice(place..place, line);
        }
    }
    script.with_lines(lines)
}

#[cfg(all(feature = "inner-tests", not(test)))]
pub mod tests {
    use super::*;

    /// For `tests/suite/inner.rs`.
    pub const ALL: &[fn()] = &[a_walk_plays_as_many_whole_scripts_as_it_is_asked_for];

    fn a_walk_plays_as_many_whole_scripts_as_it_is_asked_for() {
        let [first, again] = [(); 2].map(|()| walk(6, Release::V4_3, 25));
        assert_eq!((first.played, first.fault), (25, None));
        assert!(first.actions >= 25 * LEAST_ACTIONS as usize);
        assert_eq!((first.actions, first.stopped), (again.actions, again.stopped));
    }
}
