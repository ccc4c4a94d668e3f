//! Judges a trace: the author's expectations, the invariants, and agreement with real Kafka.

mod aborts;
pub mod agreement;
mod beliefs;
mod laws;

use strum::IntoEnumIterator;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::{Field, Invariant, Query, Verdict, words};
use crate::scenario::{Action, Claim, Expectation, Line, Run, Step};
use crate::trace::{Snapshot, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub why: String,
}

fn holds(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::Holds, why: why.into() }
}

fn broken(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::Broken, why: why.into() }
}

fn not_applicable(why: impl Into<String>) -> Judgement {
    Judgement { verdict: Verdict::NotApplicable, why: why.into() }
}

/// An invariant's verdict after this many actions: the worst of those on each cluster by itself.
pub fn judge(invariant: Invariant, run: &Run, trace: &Trace, after: usize) -> Judgement {
    let present: Vec<_> = trace.clusters.iter().map(|states| &states[after]).collect();
    let judgements = trace.clusters.iter().enumerate().map(|(cluster, states)| {
        let lines: Vec<_> = run.actions_in(cluster).collect();
        judge_cluster(invariant, &lines, &states[..=after], &present)
    });
    let rank = |judgement: &Judgement| {
        [Verdict::Broken, Verdict::Holds]
            .iter()
            .position(|verdict| *verdict == judgement.verdict)
            .unwrap_or(2)
    };
    judgements.min_by_key(rank).expect("a run has at least one cluster")
}

/// `lines` are all of the cluster's, also those still to come. `history` ends with the present.
fn judge_cluster(
    invariant: Invariant,
    lines: &[&Line],
    history: &[Snapshot],
    clusters: &[&Snapshot],
) -> Judgement {
    let now = history.last().expect("a run has at least its set-up");
    match invariant {
        Invariant::BoundariesOrdered => laws::boundaries_ordered(now),
        Invariant::CommittedViewClean => laws::committed_view_clean(now),
        Invariant::ReplicasAgree => laws::replicas_agree(now, history.iter().nth_back(1)),
        Invariant::OneOwner => laws::one_owner(now),
        Invariant::AckedWritesSurvive => beliefs::acked_writes_survive(history),
        Invariant::NoDuplicates => beliefs::no_duplicates(now),
        Invariant::OrderKept => beliefs::order_kept(now),
        Invariant::NothingSkipped => beliefs::nothing_skipped(lines, history),
        Invariant::ProcessedOnce => beliefs::processed_once(clusters),
        Invariant::AbortRewindsInput => aborts::rewinds_input(lines, history),
        Invariant::AbortUndoesEffects => aborts::undoes_effects(lines, history),
        Invariant::MirrorComplete => beliefs::mirror_complete(history),
    }
}

/// Each invariant with its judgement at the end of every step.
pub type Verdicts = Vec<(Invariant, Vec<Judgement>)>;

pub fn verdicts(run: &Run, trace: &Trace) -> Verdicts {
    let at_steps =
        |invariant| run.steps.iter().map(|step| judge(invariant, run, trace, step.end())).collect();
    Invariant::iter().map(|invariant| (invariant, at_steps(invariant))).collect()
}

/// Reports failed expectations, broken laws, and exceptions that the author did not expect.
pub fn check(text: &str, run: &Run, trace: &Trace, found: &mut Diagnostics) {
    for step in &run.steps {
        for expectation in &step.expectations {
            found.keep(meets(text, expectation, step, run, trace));
        }
        if step.prose.is_some() {
            trace.clusters.iter().for_each(|states| warn_of_exceptions(step, states, found));
        }
    }
    found.keep(keeps_laws(run, trace));
}

fn meets(
    text: &str,
    expectation: &Expectation,
    step: &Step,
    run: &Run,
    trace: &Trace,
) -> Result<(), Diagnostic> {
    let (message, hint) = match &expectation.claim {
        Claim::Field(condition) => {
            let actual = trace.read(&condition.query, step.start, expectation.after);
            if condition.accepts(&actual) {
                return Ok(());
            }
            let message = format!("expected `{condition}`, but the model has `{actual}`");
            let more = format!(
                "`stepmark run` with this file and `--step {}` shows what led there",
                step.id
            );
            (
                message,
                format!(
                    "{}\n{more}",
                    history(text, &condition.query, run, trace, expectation.after)
                ),
            )
        }
        Claim::Invariant(invariant, expected) => {
            let Judgement { verdict, why } = judge(*invariant, run, trace, expectation.after);
            if verdict == *expected {
                return Ok(());
            }
            (format!("expected `{invariant}={expected}`, but the model has `{verdict}`"), why)
        }
    };
    Err(Diagnostic::error(expectation.span, message).hint(hint))
}

/// A field's value after set-up, and after each line that changed it.
fn history(text: &str, query: &Query, run: &Run, trace: &Trace, until: usize) -> String {
    const SHOWN: usize = 8;
    let mut last = trace.read(query, 0, 0);
    let mut rows = vec![(words::clip(&last.to_string(), 60), "after set-up".to_owned())];
    for (step, number) in run.steps.iter().zip(1..) {
        for (line, after) in
            step.actions.iter().zip(step.start + 1..).filter(|(_, after)| *after <= until)
        {
            let value = trace.read(query, step.start, after);
            if value != last {
                let cause = words::clip(&text[line.span.range()], 60);
                rows.push((
                    words::clip(&value.to_string(), 60),
                    format!("after `{cause}` in step {number}, at {}", trace.time(after)),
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

fn keeps_laws(run: &Run, trace: &Trace) -> Result<(), Diagnostic> {
    for (line, after) in run.actions().zip(1..) {
        for law in Invariant::iter().filter(|invariant| invariant.is_law()) {
            let Judgement { verdict, why } = judge(law, run, trace, after);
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
    let is_expected = |name: &str, exception: &str| {
        step.expectations.iter().any(|expectation| {
            matches!(&expectation.claim, Claim::Field(condition)
                if condition.query.field == Field::Error
                    && condition.query.subject.to_string() == name
                    && condition.value.to_string() == exception)
        })
    };
    for (line, pair) in step.actions.iter().zip(states[step.start..].windows(2)) {
        for ((name, before), (_, after)) in pair[0].callers().zip(pair[1].callers()) {
            let was_called = match &line.action {
                Action::Call(actor, _) => **actor == *name,
                Action::Admin(_) => name == "admin",
                _ => false,
            };
            let new = after.error.filter(|_| was_called || after.error != before.error);
            if let Some(exception) =
                new.filter(|exception| !is_expected(name, &exception.to_string()))
            {
                found.push(
                    Diagnostic::warning(line.span, format!("`{name}` gets {exception} here")).hint(
                        format!("if that is the story, add `expect {name} error={exception}`"),
                    ),
                );
            }
        }
    }
}
