//! Fits a script to real time, judging from the script alone.
//!
//! A real line takes longer than a modelled one, so a timer that no wait reaches is lengthened.
//! A script that waits more than three minutes is shortened, along with the timers it reaches.

use serde_json::Value as Json;

use crate::check::agreement::{self, Timing};
use crate::kafka::settings::{Scope, Settings};
use crate::kafka::{Duration, Name};
use crate::scenario::{Action, Call, Run, Setup};

const MOST_WAITING: u64 = 180_000;
/// What a timer is lengthened to.
const LONG: u64 = 300_000;
/// No timer is scaled below this, or it would race with the lines themselves.
const SHORTEST: u64 = 10_000;
/// Added to a wait that only has to outlast every timer.
const MARGIN: u64 = 5000;
/// The most that a blocked `start` or `stop` takes.
const LONG_LINE: u64 = 15_000;

const SCAN: &str = "transaction.abort.timed.out.transaction.cleanup.interval.ms";
const LAG: &str = "replica.lag.time.max.ms";
const LOCK: &str = "share.record.lock.duration.ms";
const AUTO_COMMIT: &str = "auto.commit.interval.ms";

/// The plan for a real cluster, and how its times differ from the script's.
pub fn fit_to_real_time(run: &Run) -> (Json, Timing) {
    let mut setup = run.setup.clone();
    let mut actions: Vec<Action> = run.actions().map(|line| line.action.clone()).collect();
    let script = Script::read(&run.setup, &actions);
    let mut reached = Vec::new();
    each_settings(&mut setup, &mut actions, |_, settings| {
        reached.extend(
            script
                .timers(settings)
                .into_iter()
                .filter(|(name, value)| script.reaches(name, *value)),
        );
    });
    let pace = Pace::of(&script, &reached, &actions);

    let mut timing = Timing::default();
    for (action, number) in actions.iter_mut().zip(1..) {
        if let Some(wait) = pause(action).filter(|wait| pace.wait(wait.0) != wait.0) {
            *wait = Duration(pace.wait(wait.0));
            timing.waits.insert(number, wait.0);
        }
    }
    each_settings(&mut setup, &mut actions, |owner, settings| {
        for (name, played) in script.changes(settings, &pace) {
            settings.set(name, played.to_string());
            timing.timers.entry(owner.to_owned()).or_default().insert(name.to_owned(), played);
        }
    });
    let mut plan = agreement::plan(&setup, actions.iter());
    let waits = plan["actions"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|action| action["verb"] == "wait-until");
    waits.for_each(|wait| wait["limit-ms"] = (pace.horizon + MOST_WAITING).into());
    (plan, timing)
}

fn pause(action: &mut Action) -> Option<&mut Duration> {
    match action {
        Action::Wait(duration) => Some(duration),
        Action::Call(_, Call::Send(send)) => send.every.as_mut(),
        _ => None,
    }
}

/// Each pause of a script, with how often it is taken.
fn pauses(actions: &[Action]) -> impl Iterator<Item = (u64, u64)> {
    actions.iter().filter_map(|action| match action {
        Action::Wait(duration) => Some((duration.0, 1)),
        Action::Call(_, Call::Send(send)) => Some((send.every?.0, send.records.len() as u64 - 1)),
        _ => None,
    })
}

fn each_settings(
    setup: &mut Setup,
    actions: &mut [Action],
    mut visit: impl FnMut(&str, &mut Settings),
) {
    visit("brokers", &mut setup.cluster.settings);
    for group in setup.groups.iter_mut().filter(|group| group.share) {
        visit(&format!("group {}", group.name), &mut group.settings);
    }
    setup.clients.iter_mut().for_each(|client| visit(&client.name, &mut client.settings));
    let starts = actions.iter_mut().filter_map(|action| match action {
        Action::Call(name, Call::Start(settings)) => Some((&*name as &Name, settings)),
        _ => None,
    });
    starts.for_each(|(name, settings)| visit(name, settings));
}

/// What a script does that bears on timers.
struct Script<'a> {
    setup: &'a Setup,
    /// Without end if it has a `wait until`.
    waiting: u64,
    restarts: u64,
    holds: bool,
    crashes: bool,
}

impl<'a> Script<'a> {
    fn read(setup: &'a Setup, actions: &[Action]) -> Script<'a> {
        let count = |wanted: fn(&Action) -> bool| {
            actions.iter().filter(|action| wanted(action)).count() as u64
        };
        let open_ended = count(|action| matches!(action, Action::WaitUntil(_))) > 0;
        Script {
            setup,
            waiting: if open_ended {
                u64::MAX
            } else {
                pauses(actions).map(|(pause, times)| pause * times).sum()
            },
            restarts: count(|action| {
                matches!(action, Action::Call(_, Call::Start(_) | Call::Stop))
            }),
            holds: count(|action| matches!(action, Action::Hold(_))) > 0,
            crashes: count(|action| matches!(action, Action::Call(_, Call::Crash))) > 0,
        }
    }

    fn broker(&self, name: &str) -> u64 {
        self.setup.cluster.settings.duration(name).0
    }

    fn has_share_groups(&self) -> bool {
        self.setup.groups.iter().any(|group| group.share)
    }

    /// The timers among these settings whose firing the model follows.
    fn timers(&self, settings: &Settings) -> Vec<(&'static str, u64)> {
        let own = |name: &'static str| (name, settings.duration(name).0);
        let mut timers = Vec::new();
        match settings.scope {
            Scope::Broker if self.holds => timers.push(own(LAG)),
            Scope::Group if settings.is_given(LOCK) => timers.push(own(LOCK)),
            Scope::Group => timers.push((LOCK, self.broker(&format!("group.{LOCK}")))),
            Scope::Producer | Scope::RdkafkaProducer => {
                let is_valid = |(_, timeout): &(_, u64)| {
                    (1..=self.broker("transaction.max.timeout.ms")).contains(timeout)
                };
                let timeout =
                    settings.is_given("transactional.id").then(|| own("transaction.timeout.ms"));
                let linger = Some(own("linger.ms")).filter(|(_, linger)| *linger > 1000);
                timers.extend(timeout.filter(is_valid).into_iter().chain(linger));
                if settings.scope == Scope::Producer && (self.holds || linger.is_some()) {
                    timers.extend([own("request.timeout.ms"), own("delivery.timeout.ms")]);
                }
            }
            Scope::Consumer | Scope::RdkafkaConsumer if settings.is_given("group.id") => {
                timers.extend(settings.auto_commits().then(|| own(AUTO_COMMIT)));
                timers.extend(self.crashes.then(|| own("session.timeout.ms")));
            }
            _ => {}
        }
        timers
    }

    fn reaches(&self, timer: &str, value: u64) -> bool {
        // A `start` that waits for a dead member uses up some of its session.
        let blocked = if timer == "session.timeout.ms" { self.restarts * LONG_LINE } else { 0 };
        self.waiting.saturating_add(blocked) >= value
    }

    /// The values to play in place of these settings' own.
    fn changes(&self, settings: &Settings, pace: &Pace) -> Vec<(&'static str, u64)> {
        let played = |(name, value): (&'static str, u64)| match name {
            _ if self.reaches(name, value) => (name, value / pace.factor),
            "transaction.timeout.ms" => {
                (name, value.max(LONG.min(self.broker("transaction.max.timeout.ms"))))
            }
            "session.timeout.ms" => {
                (name, value.max(LONG.min(self.broker("group.max.session.timeout.ms"))))
            }
            // librdkafka wants its linger below its delivery timeout.
            "linger.ms" => (name, value.max(LONG / 2)),
            // It must cover a linger and a request, each perhaps lengthened.
            "delivery.timeout.ms" => {
                let parts = ["linger.ms", "request.timeout.ms"]
                    .map(|part| settings.duration(part).0.max(LONG));
                (name, value.max(parts[0].saturating_add(parts[1])).min(i32::MAX as u64))
            }
            _ => (name, value.max(LONG)),
        };
        let timers = self.timers(settings);
        let mut changes: Vec<_> =
            timers.iter().copied().map(played).filter(|played| !timers.contains(played)).collect();
        // The model stops before any of these runs out, so none may run out on the cluster.
        let mut lengthen = |name, least: u64| {
            changes.extend((settings.duration(name).0 < least).then_some((name, least)))
        };
        match settings.scope {
            Scope::Broker => {
                if self.holds {
                    lengthen("request.timeout.ms", LONG);
                }
                if self.has_share_groups() {
                    lengthen("group.share.max.record.lock.duration.ms", LONG);
                }
                if pace.factor > 1 {
                    changes.push((SCAN, (self.broker(SCAN) / pace.factor).max(1)));
                    changes.extend(
                        self.has_share_groups()
                            .then_some(("group.share.min.record.lock.duration.ms", 1000)),
                    );
                }
            }
            Scope::Producer if self.holds => lengthen("max.block.ms", LONG),
            _ => {}
        }
        changes
    }
}

/// How a script's waits are shortened.
struct Pace {
    /// Once this much has passed, every timer has fired and more waiting changes nothing.
    horizon: u64,
    is_long: bool,
    factor: u64,
}

impl Pace {
    fn of(script: &Script, reached: &[(&str, u64)], actions: &[Action]) -> Pace {
        let with_check = |(name, value): &(&str, u64)| match *name {
            "transaction.timeout.ms" => value + script.broker(SCAN),
            LAG => value.saturating_add(value / 2),
            _ => *value,
        };
        let share_session = (script.crashes && script.has_share_groups())
            .then(|| script.broker("group.share.session.timeout.ms"));
        let horizon = reached
            .iter()
            .map(with_check)
            .chain(share_session)
            .max()
            .unwrap_or(0)
            .saturating_add(MARGIN);
        let is_long =
            pauses(actions).map(|(pause, times)| pause * times).sum::<u64>() > MOST_WAITING;
        let clipped: u64 = pauses(actions).map(|(pause, times)| pause.min(horizon) * times).sum();
        // Auto-commit may fire at any moment anyway. Sessions cannot shrink, as line caps do not.
        let racing = reached
            .iter()
            .filter(|(name, _)| *name != AUTO_COMMIT)
            .map(|(_, value)| value / SHORTEST);
        let most = if script.crashes { 1 } else { racing.min().unwrap_or(u64::MAX) };
        Pace { horizon, is_long, factor: clipped.div_ceil(MOST_WAITING).min(most).max(1) }
    }

    fn wait(&self, written: u64) -> u64 {
        if self.is_long { written.min(self.horizon).div_ceil(self.factor) } else { written }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_long_wait_is_cut_to_outlast_the_timers_and_their_check() {
        let (plan, timing) = fit("", "wait 2d");
        assert_eq!(plan["actions"][2]["ms"], 60_000 + 10_000 + MARGIN);
        assert_eq!((timeout(&timing), timing.waits[&3]), (None, 75_000));
    }

    #[test]
    fn long_timers_shrink_with_the_waits_that_reach_them() {
        let (plan, timing) = fit("transaction.timeout.ms = 900000", "wait 10m\nwait 6m");
        assert_eq!(timeout(&timing), Some(150_000));
        assert_eq!(timing.timers["brokers"][SCAN], 1666);
        assert_eq!([&plan["actions"][2]["ms"], &plan["actions"][3]["ms"]], [100_000, 60_000]);
    }

    #[test]
    fn the_plan_holds_no_expectation() {
        assert!(!fit("", "p commit").0.to_string().contains("424242"));
    }
}
