//! Writes the script of a seed, move by move. The model is asked only whether a move can be
//! played, how long it takes, and whether it leaves timers their margin.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::margins::{self, values};
use super::script::Script;
use super::theme::{self, Theme};
use crate::kafka::{Exception, Field, Value};
use crate::replay;
use crate::scenario::{Action, Line, Run};
use crate::trace::{Snapshot, Trace};

const LEAST_ACTIONS: usize = 10;
const MOST_ACTIONS: usize = 18;
/// The real milliseconds that a script's lines may take. The cluster's start comes on top.
const BUDGET: u64 = 35_000;
/// How many moves are drawn for one set-up before another is tried.
const DRAWS: usize = 120;
/// How often a move's choices are made, to find one that fits the moment.
const FILLINGS: usize = 5;

pub fn compose(seed: u64) -> Script {
    let (theme, mut dice) = (Theme::of(seed), Rng::with_seed(seed));
    loop {
        let title = format!("Seed {seed}, {}", theme.name);
        let empty = Script { title, setup: theme.draw_setup(&mut dice), lines: Vec::new() };
        if let Some(script) = extend(empty, theme, &mut dice) {
            return script;
        }
    }
}

fn extend(mut script: Script, theme: &Theme, dice: &mut Rng) -> Option<Script> {
    script.with_lines(vec!["wait 1ms".to_owned()]).play()?;
    let (length, first_fault) = (dice.usize(LEAST_ACTIONS + 2..=MOST_ACTIONS), dice.usize(1..5));
    let mut has_fault = false;
    for _ in 0..DRAWS {
        let place = script.lines.len();
        if has_fault && place >= length {
            break;
        }
        let is_fault = (!has_fault && place >= first_fault) || dice.u8(..7) == 0;
        let pattern = theme.draw_move(is_fault, place + 1, dice);
        // Without this, most lines would be calls that are out of place or find nothing to do.
        let least = match dice.u8(..24) {
            0 => Effect::Misuse,
            1..=3 => Effect::None,
            _ if is_fault => Effect::None,
            _ => Effect::Some,
        };
        let fillings: BTreeSet<_> = (0..FILLINGS).map(|_| theme::fill(&pattern, dice)).collect();
        let mut fillings = Vec::from_iter(fillings);
        dice.shuffle(&mut fillings);
        let found = fillings.into_iter().find_map(|lines| {
            let longer = script.with_lines([script.lines.clone(), lines].concat());
            let (run, trace) = longer.play()?;
            let is_wanted = effect(&run, &trace, place) >= least
                && real_time(&run, &trace) <= BUDGET
                && margins::are_kept(&longer, &trace, place);
            is_wanted.then_some(longer)
        });
        if let Some(longer) = found {
            (script, has_fault) = (longer, has_fault || is_fault);
        }
    }
    (has_fault && script.lines.len() >= LEAST_ACTIONS).then_some(script)
}

#[derive(PartialEq, PartialOrd)]
enum Effect {
    /// A wait in which nothing happens, or an `allow` of what is not held.
    Pointless,
    /// A client throws because a call is out of place.
    Misuse,
    /// Nothing changes but a caller's error.
    None,
    Some,
}

/// What the lines after the first `place` do.
fn effect(run: &Run, trace: &Trace, place: usize) -> Effect {
    let end = run.actions().count();
    let state = |after| -> Vec<Value> {
        let fields = values(trace, after, after).into_iter();
        fields.filter(|(query, _)| query.field != Field::Error).map(|(_, value)| value).collect()
    };
    let throws = |now: &Snapshot| {
        now.callers().filter(|(_, caller)| caller.error == Some(Exception::IllegalState)).count()
    };
    let is_misuse = trace
        .clusters
        .iter()
        .any(|states| states[place..].windows(2).any(|pair| throws(&pair[1]) > throws(&pair[0])));
    let moves_holds = trace.clusters.iter().any(|states| states[place].holds != states[end].holds);
    match run.actions().last().map(|line| &line.action) {
        _ if is_misuse => Effect::Misuse,
        _ if moves_holds || state(place) != state(end) => Effect::Some,
        Some(Action::Allow(_) | Action::WaitUntil(_)) => Effect::Pointless,
        Some(Action::Wait(wait)) if wait.0 < 60_000 && end == place + 1 => Effect::Pointless,
        _ => Effect::None,
    }
}

/// A guess at the milliseconds that a real cluster needs for the lines.
fn real_time(run: &Run, trace: &Trace) -> u64 {
    let line = |(index, line): (usize, &Line)| match line.action {
        Action::Wait(_) => margins::overrun(trace, index, &line.action) / 2,
        _ => {
            (trace.time(index + 1) - trace.time(index)).0
                + margins::overrun(trace, index, &line.action) / 2
        }
    };
    replay::real_waiting(run) + run.actions().enumerate().map(line).sum::<u64>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trial::theme::THEMES;

    #[test]
    fn each_theme_gives_a_valid_script_that_repeats_and_is_its_own() {
        let mut texts = BTreeSet::new();
        for seed in 0..THEMES.len() as u64 {
            let script = compose(seed);
            let (run, trace) = script.play().unwrap();
            assert!(run.actions().count() >= LEAST_ACTIONS, "{}", script.text());
            assert!(real_time(&run, &trace) <= BUDGET, "{}", script.text());
            assert!(crate::run("seed.md", &script.text()).is_ok(), "{}", script.text());
            texts.insert(script.lines);
        }
        assert_eq!(texts.len(), THEMES.len());
        assert_eq!(compose(6), compose(6));
        assert_ne!(compose(6).lines, compose(16).lines);
    }
}
