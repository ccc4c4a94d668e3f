//! Keeps a script's lines away from the moments at which timers fire.
//!
//! A real line takes longer than a modelled one, and a real periodic task has a phase of its own.
//! So the model plays a script three times: as written, with slow lines, and with short waits.

use super::script::Script;
use crate::kafka::{Duration, Field, Query, Value};
use crate::scenario::Action;
use crate::trace::Trace;

/// How many milliseconds longer a real line may take.
const OVERRUN: u64 = 1000;
/// The same for one that the model ends at its cap, where clients first get time to find a leader.
const BLOCKED_OVERRUN: u64 = 5000;
/// How much of a wait must be left when the last timer has fired.
const SLACK: u64 = 1500;

/// `index` counts the lines from 0.
pub fn overrun(trace: &Trace, index: usize, action: &Action) -> u64 {
    let is_blocked = (trace.time(index + 1) - trace.time(index)).0 >= 1000;
    if is_blocked && !matches!(action, Action::Wait(_)) { BLOCKED_OVERRUN } else { OVERRUN }
}

/// Whether every line after the first `place` has the same results at either pace.
pub fn are_kept(script: &Script, trace: &Trace, place: usize) -> bool {
    let Some((run, _)) = script.play() else { return false };
    let (mut slow, mut hasty) = (Vec::new(), Vec::new());
    for (index, (text, line)) in script.lines.iter().zip(run.actions()).enumerate() {
        slow.extend([text.clone(), format!("wait {}ms", overrun(trace, index, &line.action))]);
        hasty.push(match line.action {
            Action::Wait(Duration(wait)) if wait > SLACK => format!("wait {}ms", wait - SLACK),
            _ => text.clone(),
        });
    }
    let agrees = |lines: Vec<String>, stride: usize| {
        script.with_lines(lines).play().is_some_and(|(_, other)| {
            // Any line may also be quick, whatever those before it took.
            (place..script.lines.len()).all(|line| {
                let (written, start) = (settled(trace, line, line + 1), line * stride);
                (1..=stride).all(|length| written == settled(&other, start, start + length))
            })
        })
    };
    agrees(slow, 2) && agrees(hasty, 1)
}

/// The fields, and how often a request has timed out. Leaves out what auto-commit moves: the
/// comparison has its own rule for that, and any later result that hangs on it still shows.
fn settled(trace: &Trace, before: usize, after: usize) -> (Vec<(Query, Value)>, usize) {
    let mut values = values(trace, before, after);
    values.retain(|(query, _)| !matches!(query.field, Field::Committed | Field::Lag));
    (values, trace.hang_ups_between(0, after).count())
}

/// Every field after `after` actions, in a step that began after `before` of them.
pub fn values(trace: &Trace, before: usize, after: usize) -> Vec<(Query, Value)> {
    let mut values = Vec::new();
    for states in &trace.clusters {
        let now = &states[after];
        for subject in now.subjects().into_iter().chain(now.share_records()) {
            let read = |query| (now.read(&query, &states[before]), query);
            values.extend(now.queries(&subject).map(read).map(|(value, query)| (query, value)));
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_margins(lines: &[&str]) -> bool {
        let lines = lines.iter().map(ToString::to_string).collect();
        let script = Script { title: "t".to_owned(), setup: "[topics.t]".to_owned(), lines };
        are_kept(&script, &script.play().unwrap().1, 0)
    }

    #[test]
    fn a_line_may_end_well_before_a_session_does_or_well_after() {
        let kept = ["2s", "9s", "11s", "15s"]
            .map(|wait| has_margins(&["broker-1 crash", &format!("wait {wait}")]));
        assert_eq!(kept, [true, false, false, true]);
    }

    #[test]
    fn two_sessions_may_not_end_together_only_because_lines_take_no_time() {
        assert!(has_margins(&["broker-1 stop", "broker-1 start"]));
        assert!(!has_margins(&["broker-1 stop", "wait 1s", "broker-2 crash", "broker-1 start"]));
    }
}
