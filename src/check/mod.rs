//! Judges a trace: the author's expectations, the invariants, and agreement with real Kafka.

mod aborts;
pub mod agreement;
mod beliefs;
mod defaults;
mod duplicates;
mod forwards;
mod judge;
mod laws;
mod live;
mod luck;
mod order;
mod questions;
mod skips;
mod steering;

pub use judge::Judges;
#[cfg(all(feature = "inner-tests", not(test)))]
pub use laws::tests as law_tests;
pub use luck::Luck;
pub use questions::answer;
use strum::IntoEnumIterator;

use crate::diagnostic::{Diagnostic, Diagnostics, Report};
use crate::kafka::{
    Aspect, Exception, Field, Invariant, Query, Subject, Target, Value, Verdict, words,
};
use crate::scenario::{Action, Assertion, Run, Step};
use crate::trace::{Record, Snapshot, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub why: String,
    /// Where a belief breaks.
    pub culprit: Option<Target>,
}

impl Judgement {
    /// In the first cluster, until its judge says which.
    fn at(self, subject: Subject, aspect: Aspect) -> Judgement {
        Judgement { culprit: Some(Target { cluster: 0, subject, aspect }), ..self }
    }

    fn at_record(self, record: &Record) -> Judgement {
        self.at(Subject::Record(record.partition.clone(), record.offset), Aspect::Whole)
    }

    /// For a cluster after the first.
    fn moved(self, clusters: usize) -> Judgement {
        let moved = |culprit: Target| Target { cluster: culprit.cluster + clusters, ..culprit };
        Judgement { culprit: self.culprit.map(moved), ..self }
    }
}

fn holds(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::Holds, why: why.into(), culprit: None }
}

fn broken(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::Broken, why: why.into(), culprit: None }
}

fn not_applicable(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::NotApplicable, why: why.into(), culprit: None }
}

/// An invariant's verdict after this many actions.
pub fn judge(invariant: Invariant, run: &Run, trace: &Trace, after: usize) -> Judgement {
    Judges::new(run, trace).at(invariant, after)
}

/// Each invariant with its judgement at the end of every step.
pub type Verdicts = Vec<(Invariant, Vec<Judgement>)>;

pub fn verdicts(run: &Run, trace: &Trace) -> Verdicts {
    let at_steps = |invariant| {
        let mut judges = Judges::new(run, trace);
        run.steps.iter().map(|step| judges.at(invariant, step.end())).collect()
    };
    Invariant::iter().map(|invariant| (invariant, at_steps(invariant))).collect()
}

/// Reports failed expectations, broken laws, and exceptions that the author did not expect.
pub fn check(text: &str, run: &Run, trace: &Trace, found: &mut Diagnostics) {
    check_expectations(text, run, trace, found);
    for step in &run.steps {
        if step.prose.is_some() {
            trace.clusters.iter().for_each(|states| warn_of_exceptions(step, states, found));
        }
    }
    found.extend(defaults::warnings(run, trace));
    found.extend(steering::warnings(run, trace));
    found.keep(keeps_laws(run, trace));
}

fn check_expectations(text: &str, run: &Run, trace: &Trace, found: &mut Diagnostics) {
    let mut judges = Judges::new(run, trace);
    let mut failures = Vec::new();
    for step in &run.steps {
        for expectation in &step.expectations {
            match &expectation.assertion {
                Assertion::Field(condition) => {
                    let actual = trace.peek(&condition.query, step.start, expectation.after);
                    if !actual.meets(condition) {
                        let message =
                            format!("expected `{condition}`, but the model has `{actual}`");
                        failures.push((expectation, step, &condition.query, message));
                    }
                }
                Assertion::Invariant(invariant, expected) => {
                    let Judgement { verdict, why, .. } = judges.at(*invariant, expectation.after);
                    if verdict != *expected {
                        let message = format!(
                            "expected `{invariant}={expected}`, but the model has `{verdict}`"
                        );
                        found.push(Diagnostic::error(expectation.span, message).hint(why));
                    }
                }
            }
        }
    }
    failures.sort_by_key(|(expectation, ..)| expectation.span);
    for (nth, (expectation, step, query, message)) in failures.into_iter().enumerate() {
        let error = Diagnostic::error(expectation.span, message);
        // A history takes a walk through the run, and a report shows only so many.
        found.push(match nth < Report::PER_FILE {
            true => error.hint(format!(
                "{}\n`stepmark run` with this file and `--step {}` shows what led there",
                history(text, query, run, trace, expectation.after),
                step.id
            )),
            false => error,
        });
    }
}

/// A field's value after set-up, and after each line that changed it.
fn history(text: &str, query: &Query, run: &Run, trace: &Trace, until: usize) -> String {
    const SHOWN: usize = 8;
    let mut last = trace.peek(query, 0, 0);
    let mut rows = vec![(words::clip(&last.to_string(), 60), "after set-up".to_owned())];
    for (step, number) in run.steps.iter().zip(1..) {
        for (line, after) in
            step.actions.iter().zip(step.start + 1..).filter(|(_, after)| *after <= until)
        {
            let value = trace.peek(query, step.start, after);
            if value != last {
                let cause = words::clip(&text[line.span.range()], 60);
                rows.push((
                    words::clip(&value.to_string(), 60),
                    format!(
                        "after `{cause}` in step {number}, at {}",
                        run.clock.show(trace.time(after))
                    ),
                ));
                last = value;
            }
        }
    }
    let skipped = rows.len().saturating_sub(SHOWN);
    let width = rows[skipped..].iter().map(|(value, _)| value.chars().count()).max().unwrap_or(0);
    let rows = rows[skipped..].iter().map(|(value, cause)| format!("\n  {value:width$}  {cause}"));
    let earlier = if skipped > 0 {
        format!(", after {}", words::count(skipped, "earlier value"))
    } else {
        String::new()
    };
    format!("the history of `{query}` up to this line{earlier}:{}", rows.collect::<String>())
}

pub fn keeps_laws(run: &Run, trace: &Trace) -> Result<(), Diagnostic> {
    let mut judges = Judges::new(run, trace);
    for (line, after) in run.actions().zip(1..) {
        for law in Invariant::iter().filter(|invariant| invariant.is_law()) {
            let Judgement { verdict, why, .. } = judges.at(law, after);
            if verdict == Verdict::Broken {
                return Err(Diagnostic::error(
                    line.span,
                    format!("the model broke the law `{law}`: {why}"),
                )
                .hint("this is a bug in Stepmark; please report it with this file"));
            }
        }
    }
    Ok(())
}

fn warn_of_exceptions(step: &Step, states: &[Snapshot], found: &mut Diagnostics) {
    let is_expected = |caller: &Subject, exception: Exception| {
        step.expectations.iter().any(|expectation| {
            matches!(&expectation.assertion, Assertion::Field(condition)
                if condition.query.field == Field::Error
                    && condition.query.subject == *caller
                    && condition.value == Value::text(exception))
        })
    };
    for (line, pair) in step.actions.iter().zip(states[step.start..].windows(2)) {
        let callers = pair[0].callers().zip(pair[1].callers());
        for (caller, ((name, before), (_, after))) in pair[0].calling_subjects().zip(callers) {
            let was_called = match &line.action {
                Action::Call(actor, _) => **actor == *name,
                Action::Admin(_) => caller == Subject::Admin,
                Action::Wait(_)
                | Action::WaitUntil(_)
                | Action::Hold(_)
                | Action::Allow(_)
                | Action::Fault(..)
                | Action::WaitFor(_)
                | Action::Rack(..)
                | Action::Broker(..)
                | Action::Controller(..) => false,
            };
            let new = after.error.filter(|_| was_called || after.error != before.error);
            if let Some(exception) = new.filter(|exception| !is_expected(&caller, *exception)) {
                found.push(
                    Diagnostic::warning(line.span, format!("`{name}` gets {exception} here")).hint(
                        format!("if that is the story, add `expect {name} error={exception}`"),
                    ),
                );
            }
        }
    }
}
