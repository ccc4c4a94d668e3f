//! Fits a script to real time, judging from the script alone.
//!
//! A real line takes longer than a modelled one, so a timer that no wait reaches is lengthened.
//! A script that waits more than three minutes is shortened, along with the timers it reaches.

use serde_json::Value as Json;

use super::timers::{AUTO_COMMIT, Script};
use crate::check::agreement::{self, Timing};
use crate::kafka::settings::{Setting, Settings};
use crate::kafka::{Duration, qualified};
use crate::scenario::{Action, Call, Run, Setup};

const MOST_WAITING: u64 = 180_000;
/// No timer is scaled below this, or it would race with the lines themselves.
const SHORTEST: u64 = 10_000;
/// Added to a wait that only has to outlast every timer.
const MARGIN: u64 = 5000;
/// The plan for a real cluster, and how its times differ from the script's.
pub fn fit_to_real_time(run: &Run) -> (Json, Timing) {
    let mut setups = run.setups.clone();
    let mut actions: Vec<Action> = run.actions().map(|line| line.action.clone()).collect();
    let clusters: Vec<usize> = run.actions().map(|line| line.cluster).collect();
    let scripts: Vec<_> = run.setups.iter().map(|setup| Script::read(setup, &actions)).collect();
    let mut reached = Vec::new();
    each_settings(
        &mut setups,
        clusters.iter().copied().zip(&mut actions),
        |cluster, _, settings| {
            let script = &scripts[cluster];
            let timers = script
                .timers(settings)
                .into_iter()
                .filter(|(name, value)| script.reaches(*name, *value));
            reached.extend(
                timers.map(|(name, value)| (name, value, script.latest_effect(name, value))),
            );
        },
    );
    let pace = Pace::of(&scripts, &reached, &actions);

    let mut timing = Timing::default();
    let mut as_written = Vec::new();
    for (action, number) in actions.iter_mut().zip(1..) {
        if let Some(wait) = pause(action).filter(|wait| pace.wait(wait.0) != wait.0) {
            as_written.push((number - 1, wait.0));
            *wait = Duration(pace.wait(wait.0));
            timing.waits.insert(number, wait.0);
        }
    }
    each_settings(
        &mut setups,
        clusters.iter().copied().zip(&mut actions),
        |cluster, owner, settings| {
            for (name, played) in scripts[cluster].changes(settings, pace.factor) {
                settings.set(name, played.to_string());
                timing.timers.entry(owner.to_owned()).or_default().insert(name.to_string(), played);
            }
        },
    );
    let mut plan = agreement::plan(&setups, clusters.into_iter().zip(&actions));
    // The logs' clock follows the script, however little time is really spent.
    for (index, written) in as_written {
        let is_wait = matches!(actions[index], Action::Wait(_));
        plan["actions"][index][if is_wait { "script-ms" } else { "script-every-ms" }] =
            written.into();
    }
    for index in (0..actions.len()).filter(|index| matches!(actions[*index], Action::WaitUntil(_)))
    {
        let wait = &mut plan["actions"][index];
        wait["real-ms"] = pace.horizon.into();
        wait["limit-ms"] = (pace.horizon + MOST_WAITING).into();
    }
    (plan, timing)
}

/// The real milliseconds that a run's `wait` lines take.
pub fn real_waiting(run: &Run) -> u64 {
    let (_, timing) = fit_to_real_time(run);
    let played = run.actions().zip(1..).map(|(line, number)| {
        let Action::Wait(written) = line.action else { return 0 };
        timing.waits.get(&number).copied().unwrap_or(written.0)
    });
    played.sum()
}

fn pause(action: &mut Action) -> Option<&mut Duration> {
    match action {
        Action::Wait(duration) => Some(duration),
        Action::Call(_, Call::Send(send)) => send.every.as_mut(),
        Action::WaitUntil(_)
        | Action::Hold(_)
        | Action::Allow(_)
        | Action::Fault(..)
        | Action::Call(..)
        | Action::Admin(_)
        | Action::Broker(..)
        | Action::Controller(..) => None,
    }
}

/// Each pause of a script, with how often it is taken.
pub fn pauses(actions: &[Action]) -> impl Iterator<Item = (u64, u64)> {
    actions.iter().filter_map(|action| match action {
        Action::Wait(duration) => Some((duration.0, 1)),
        Action::Call(_, Call::Send(send)) => Some((send.every?.0, send.records.len() as u64 - 1)),
        Action::WaitUntil(_)
        | Action::Hold(_)
        | Action::Allow(_)
        | Action::Fault(..)
        | Action::Call(..)
        | Action::Admin(_)
        | Action::Broker(..)
        | Action::Controller(..) => None,
    })
}

/// Visits each set of settings, with the index of its cluster and the name of its owner.
fn each_settings<'a>(
    setups: &mut [Setup],
    actions: impl Iterator<Item = (usize, &'a mut Action)>,
    mut visit: impl FnMut(usize, &str, &mut Settings),
) {
    for (cluster, setup) in setups.iter_mut().enumerate() {
        visit(cluster, &qualified(setup.name.as_ref(), "brokers"), &mut setup.cluster.settings);
        for group in setup.groups.iter_mut().filter(|group| group.share) {
            visit(cluster, &format!("group {}", group.name), &mut group.settings);
        }
        setup
            .clients
            .iter_mut()
            .for_each(|client| visit(cluster, &client.name, &mut client.settings));
    }
    for (cluster, action) in actions {
        if let Action::Call(name, Call::Start(settings)) = action {
            visit(cluster, name, settings);
        }
    }
}

/// How a script's waits are shortened.
struct Pace {
    /// Once this much has passed, every timer has fired and more waiting changes nothing.
    horizon: u64,
    is_long: bool,
    offset_retention: Option<u64>,
    factor: u64,
}

impl Pace {
    /// `reached` has each timer's name, its value, and when its effect has certainly come.
    fn of(scripts: &[Script], reached: &[(Setting, u64, u64)], actions: &[Action]) -> Pace {
        let effects = reached
            .iter()
            .map(|(.., effect)| *effect)
            .chain(scripts.iter().map(Script::fixed_horizon));
        let horizon = effects.fold(0, u64::max).saturating_add(MARGIN);
        let is_long =
            pauses(actions).map(|(pause, times)| pause * times).sum::<u64>() > MOST_WAITING;
        let clipped: u64 = pauses(actions).map(|(pause, times)| pause.min(horizon) * times).sum();
        // Auto-commit may fire at any moment anyway.
        let racing = reached
            .iter()
            .filter(|(name, ..)| *name != AUTO_COMMIT)
            .map(|(_, value, _)| value / SHORTEST);
        let most = if scripts.iter().all(Script::is_divisible) {
            racing.min().unwrap_or(u64::MAX)
        } else {
            1
        };
        Pace {
            horizon,
            is_long,
            offset_retention: scripts.iter().filter_map(Script::offset_retention).min(),
            factor: clipped.div_ceil(MOST_WAITING).min(most).max(1),
        }
    }

    fn wait(&self, written: u64) -> u64 {
        let played =
            if self.is_long { written.min(self.horizon).div_ceil(self.factor) } else { written };
        let share = self.offset_retention.map_or(0, |minutes| written / minutes);
        played.max(if share >= 60_000 { 60_000 + MARGIN } else { share })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::timers::{LONG, SCAN};

    fn fit(settings: &str, script: &str) -> (Json, Timing) {
        let text = format!(
            "+++\ntitle = 't'\n[topics.t]\n[producers.p]\ntransactional.id = 'p'\n{settings}\n+++\n\
             ## s\n```kafka\np begin\np send t a\n{script}\nexpect t-0 lso=424242\n```\n"
        );
        fit_to_real_time(&crate::scenario::parse(&text, &mut Default::default()).unwrap().runs[0])
    }

    fn timeout(timing: &Timing) -> Option<u64> {
        timing.timers.get("p")?.get("transaction.timeout.ms").copied()
    }

    #[test]
    fn a_timer_is_lengthened_only_if_no_wait_reaches_it() {
        assert_eq!(timeout(&fit("", "wait 50s").1), Some(LONG));
        let (plan, timing) = fit("", "wait 75s");
        assert_eq!((timeout(&timing), timing.waits.len()), (None, 0));
        assert_eq!(plan["actions"][2]["ms"], 75_000);
    }

    #[test]
    fn a_line_that_a_fault_can_block_counts_towards_a_timer() {
        let limit = "transaction.timeout.ms = 10000";
        assert_eq!(timeout(&fit(limit, "hold markers\np stop").1), None);
        assert_eq!(timeout(&fit(limit, "hold markers\nallow markers\np stop").1), Some(LONG));
    }

    #[test]
    fn a_long_wait_is_cut_to_outlast_the_timers_and_their_check() {
        let (plan, timing) = fit("", "wait 2d");
        assert_eq!(plan["actions"][2]["ms"], 60_000 + 10_000 + MARGIN);
        assert_eq!((timeout(&timing), timing.waits[&3]), (None, 75_000));
    }

    #[test]
    fn long_timers_shrink_with_the_waits_that_reach_them() {
        let (plan, timing) = fit("transaction.timeout.ms = 900000", "wait 10m\nwait 6m");
        assert_eq!(timeout(&timing), Some(150_000));
        assert_eq!(timing.timers["brokers"][SCAN.key()], 1666);
        assert_eq!([&plan["actions"][2]["ms"], &plan["actions"][3]["ms"]], [100_000, 60_000]);
    }

    #[test]
    fn the_plan_holds_no_expectation() {
        assert!(!fit("", "p commit").0.to_string().contains("424242"));
    }
}
