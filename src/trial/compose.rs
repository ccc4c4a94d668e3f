//! Writes the script of a seed, setting by setting and line by line. The model is asked only
//! whether each can be played and whether it does anything. Nothing is left out for its timing.

use super::cast::Cast;
use super::dice::Dice;
use super::lines::{Writer, weight, weighted_verbs};
use super::script::Script;
use crate::diagnostic::Diagnostic;
use crate::kafka::verbs::{Role, ScriptVerb, Verb};
use crate::kafka::{Exception, Field, Release, Value};
use crate::scenario::{Action, Run};
use crate::small::SmallMap;
use crate::trace::{Snapshot, Trace};

pub(super) const LEAST_ACTIONS: u32 = 12;
pub(super) const MOST_ACTIONS: u32 = 20;
const LEAST_FAULTS: usize = 2;
/// How many lines are drawn for one cast before another is tried.
const DRAWS: usize = 200;
/// How many in 100 of the lines that do nothing, or throw for being out of place, are kept.
const IDLE_KEPT: u32 = 12;

/// Why something that was drawn is in no script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Discard {
    /// A run that stopped, with the model's message.
    NotModelled(String),
    /// A setting or line that the parser refuses as not modelled.
    Refused(String),
    Invalid,
    Idle,
}

pub type Discards = SmallMap<Discard, usize>;

struct Composer {
    dice: Dice,
    discards: Discards,
}

pub fn compose(seed: u64, release: Release) -> (Script, Discards) {
    let (script, _, discards) = compose_with_cast(seed, release);
    (script, discards)
}

pub(super) fn compose_with_cast(seed: u64, release: Release) -> (Script, Cast, Discards) {
    let mut composer = Composer { dice: Dice::new(seed), discards: Discards::new() };
    loop {
        if let Some((script, cast)) = composer.script(format!("Seed {seed}"), release) {
            return (script, cast, composer.discards);
        }
    }
}

impl Composer {
    fn script(&mut self, title: String, release: Release) -> Option<(Script, Cast)> {
        let idle = |cast: &Cast| Script {
            title: title.clone(),
            setup: cast.text(),
            lines: vec!["wait 1ms".to_owned()],
        };
        let mut cast = Cast::draw(&mut self.dice, release);
        let (_, mut trace) = self.play(&idle(&cast))?;
        let open = (0..cast.tables.len()).filter(|table| cast.tables[*table].takes_settings);
        for table in Vec::from_iter(open) {
            for (setting, value) in self.dice.settings(cast.tables[table].scope) {
                let mut richer = cast.clone();
                richer.tables[table].give(setting.key(), value);
                if let Some(played) = self.play(&idle(&richer)) {
                    (cast, trace) = (richer, played.1);
                }
            }
        }
        let script = idle(&cast).with_lines(cast.prologue());
        if !script.lines.is_empty() {
            trace = self.play(&script)?.1;
        }
        Some((self.extend(script, &cast, trace)?, cast))
    }

    fn extend(&mut self, mut script: Script, cast: &Cast, mut trace: Trace) -> Option<Script> {
        let verbs = weighted_verbs();
        let (length, mut faults) = (self.dice.number(LEAST_ACTIONS, MOST_ACTIONS) as usize, 0);
        let mut follows_fault = false;
        for _ in 0..DRAWS {
            let place = script.lines.len();
            if place == length {
                return (faults >= LEAST_FAULTS).then_some(script);
            }
            let needs_fault = faults < LEAST_FAULTS && 3 * place >= (faults + 1) * length;
            // Authors mostly let a broker's fault play out.
            let waits = std::mem::take(&mut follows_fault) && self.dice.percent(60);
            let fitting = verbs.iter().filter(|(_, verb)| match waits {
                true => *verb == Verb::Script(ScriptVerb::Wait),
                false => !needs_fault || weight(*verb).1,
            });
            let &&(role, verb) = self.dice.any(&Vec::from_iter(fitting))?;
            let now = trace.clusters[0].last()?;
            let mut writer = Writer { cast, now, place, dice: &mut self.dice };
            let Some(line) = writer.line(role, verb) else { continue };
            let longer = script.with_lines([script.lines.clone(), vec![line]].concat());
            let Some((run, played)) = self.play(&longer) else { continue };
            let is_fault = weight(verb).1;
            if is_fault || has_effect(&run, &played) || self.dice.percent(IDLE_KEPT) {
                (script, trace, faults) = (longer, played, faults + usize::from(is_fault));
                follows_fault =
                    is_fault && matches!(role, Role::Broker | Role::Controller | Role::Rack);
            } else {
                *self.discards.entry(Discard::Idle).or_default() += 1;
            }
        }
        None
    }

    fn play(&mut self, script: &Script) -> Option<(Run, Trace)> {
        let discard = |error: Diagnostic| match error.unmodelled_part() {
            Some(part) if script.parse().is_err() => Discard::Refused(part.to_owned()),
            Some(part) => Discard::NotModelled(part.to_owned()),
            None => Discard::Invalid,
        };
        script.play().map_err(|error| *self.discards.entry(discard(error)).or_default() += 1).ok()
    }
}

/// Whether the last line is a wait, or changes more than a caller's error.
fn has_effect(run: &Run, trace: &Trace) -> bool {
    let throws = |now: &Snapshot| {
        now.callers().filter(|(_, caller)| caller.error == Some(Exception::IllegalState)).count()
    };
    let last_two = || trace.clusters.iter().filter_map(|states| states.last_chunk::<2>());
    let is_misuse = last_two().any(|[before, now]| throws(now) > throws(before));
    let changes =
        |[before, now]: &[Snapshot; 2]| before.holds != now.holds || state(before) != state(now);
    let is_wait = run.actions().last().is_some_and(|line| matches!(line.action, Action::Wait(_)));
    !is_misuse && (is_wait || last_two().any(changes))
}

fn state(now: &Snapshot) -> Vec<Value> {
    let subjects = now.subjects().into_iter().chain(now.share_records());
    let queries = subjects.flat_map(|subject| Vec::from_iter(now.queries(&subject)));
    queries.filter(|query| query.field != Field::Error).map(|query| now.read(&query, now)).collect()
}

#[cfg(all(feature = "inner-tests", not(test)))]
pub mod tests {
    use super::*;
    use crate::trial::verbs;

    /// For `tests/suite/inner.rs`.
    pub const ALL: &[fn()] = &[
        a_seed_gives_a_script_of_its_own_that_plays_and_has_faults,
        every_verb_that_acts_can_be_written_so_that_the_parser_takes_it,
    ];

    fn a_seed_gives_a_script_of_its_own_that_plays_and_has_faults() {
        let (script, discards) = compose(6, Release::V4_3);
        assert_eq!(compose(6, Release::V4_3), (script.clone(), discards.clone()));
        assert_ne!(compose(7, Release::V4_3).0.lines, script.lines);
        let (run, _) = script.play().unwrap();
        assert!(run.actions().count() >= LEAST_ACTIONS as usize);
        assert!(verbs(&run).filter(|(_, verb)| weight(*verb).1).count() >= LEAST_FAULTS);
        assert!(discards[&Discard::Invalid] > 0);
    }

    fn every_verb_that_acts_can_be_written_so_that_the_parser_takes_it() {
        let mut missing = Vec::from_iter(Verb::all().filter(|(_, verb)| weight(*verb).0 > 0));
        let mut dice = Dice::new(1);
        for _ in 0..400 {
            let cast = Cast::draw(&mut dice, Release::V4_3);
            let idle =
                Script { title: "t".into(), setup: cast.text(), lines: vec!["wait 1s".into()] };
            let Ok((_, trace)) = idle.play() else { continue };
            missing.retain(|(role, verb)| {
                let now = &trace.clusters[0][0];
                let line =
                    Writer { cast: &cast, now, place: 0, dice: &mut dice }.line(*role, *verb);
                line.is_none_or(|line| idle.with_lines(vec![line]).parse().is_err())
            });
        }
        // These name a polled record or an open transaction, and here there is neither.
        let needs_past = |verb: &Verb| {
            ["accept", "release", "reject", "renew", "abort-transaction"]
                .contains(&&*verb.to_string())
        };
        missing.retain(|(_, verb)| !needs_past(verb));
        assert_eq!(missing, []);
    }
}
