//! Whether a run was checked against a real cluster, and what its page may say about that.

use std::sync::Arc;

use serde::Serialize;

use super::Walkthrough;
use crate::check::Luck;
use crate::check::agreement::{self, Comparison, Pair, RecordedRun, Recording, Support};
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source, Span};
use crate::kafka::{Duration, words};
use crate::scenario::{Run, secrets};
use crate::trace::Trace;

const LISTED: usize = 24;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// Why the run is "Model only". Absent once it has earned its mark.
    pub model_only: Option<String>,
    /// How many changed values agree.
    pub values: usize,
    commit: String,
    librdkafka: Option<String>,
    rows: Arc<[Row]>,
    uncompared: Vec<Gap>,
    /// The fields that agree only with the replay's own bookkeeping, and are not counted.
    bookkeeping: Vec<String>,
    /// Whether the run has share consumers, or mirrors, which the replay steers in ways of their own.
    shares: bool,
    mirrors: bool,
    /// How times were changed for the real cluster.
    timing: Vec<String>,
    /// In sentences: how far numbers under steady traffic could be apart, and what the replay stood in for.
    tolerance: Option<String>,
    stand_ins: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    step: usize,
    /// The script line, on the first row that follows it.
    line: Option<String>,
    field: String,
    model: String,
    cluster: String,
}

#[derive(Clone, Debug, Serialize)]
struct Gap {
    reason: String,
    fields: Vec<String>,
    more: usize,
}

impl Verification {
    fn model_only(reason: impl Into<String>) -> Verification {
        Verification { model_only: Some(reason.into()), ..Verification::default() }
    }

    pub(super) fn unrecorded(run: &Run) -> Verification {
        Verification::model_only(
            run.model_only.as_deref().unwrap_or("It has not been played on a real cluster."),
        )
    }
}

impl Walkthrough {
    /// Compares each run with the recording in this file, and adds what that finds to the report.
    pub(crate) fn compare_with_file(&mut self, file: &Source) {
        let mut found = Diagnostics::default();
        if let Some(recording) = found.keep(Recording::parse(&file.text)) {
            self.compare_with(&recording);
        }
        self.report.append(Report::of(file, found));
    }

    /// The same for a sketch. Finding its luck takes more runs, which only a difference needs.
    pub(crate) fn compare_sketch(&mut self, file: &Source) {
        self.compare_with_file(file);
        if !self.is_checked() {
            self.luck = self.runs().map(|(run, trace)| Luck::of(run, trace)).collect();
            self.compare_with_file(file);
        }
    }

    pub(crate) fn compare_with(&mut self, recording: &Recording) {
        let mut found = Diagnostics::default();
        // One that has earned its mark already has nothing to add.
        let runs = self.runs().zip(&self.luck).zip(&self.verifications);
        let verifications = runs.map(|(((run, trace), luck), known)| match known.model_only {
            None => known.clone(),
            Some(_) => self.verify(run, trace, luck, recording, &mut found),
        });
        self.verifications = verifications.collect();
        self.report.append(Report::of(&self.source, found));
    }

    fn verify(
        &self,
        run: &Run,
        trace: &Trace,
        luck: &Luck,
        recording: &Recording,
        found: &mut Diagnostics,
    ) -> Verification {
        if run.model_only.is_some() {
            return Verification::unrecorded(run);
        }
        let hash = agreement::hash(run);
        let fits = |recorded: &&RecordedRun| {
            recorded.hash == hash
                && recorded.cluster.version == run.release().version()
                && recorded.observations.len() == trace.clusters[0].len()
        };
        let what =
            run.variant_id().map_or("this scenario".to_owned(), |id| format!("the variant `{id}`"));
        let heading = run.steps[if run.variant.is_some() { run.steps.len() - 1 } else { 0 }].span;
        let mut set_aside = |span: Span, fault: String, reason: &str| {
            found.push(Diagnostic::warning(span, format!("the recording is {fault}")).hint(
                format!(
                    "its page says \"Model only\" until you run `stepmark verify {}{}`",
                    self.imposed.map(|release| format!("--kafka {release} ")).unwrap_or_default(),
                    self.source.name
                ),
            ));
            Verification::model_only(reason)
        };
        let Some(recorded) = recording.runs.iter().find(fits) else {
            return set_aside(
                heading,
                format!("stale: it is not of {what} as it now stands"),
                "Its set-up or actions have changed since they were played on a real cluster.",
            );
        };
        if recorded.cluster.commit != run.release().commit() {
            return set_aside(
                heading,
                format!(
                    "of another build: {what} was not played on commit {}",
                    run.release().commit()
                ),
                "Its recording is not of the released Kafka.",
            );
        }
        let comparison = agreement::compare(run, trace, luck, recorded);
        if comparison.is_outdated {
            return set_aside(
                place(run, comparison.differences[0].after).0,
                format!(
                    "outdated: an older replay left something out of {what} that stock Kafka does"
                ),
                "It was played with an older replay, which left out something that stock Kafka does.",
            );
        }
        if !comparison.differences.is_empty() {
            found.push(difference(run, &comparison.differences));
            return Verification::model_only("The model and a real cluster disagree.");
        }
        if let Some((after, query)) = &comparison.missing {
            let (span, place) = place(run, *after);
            return set_aside(
                span,
                format!("incomplete: it lacks `{query}` {place} of {what}"),
                "Its recording lacks values that a real cluster always shows.",
            );
        }
        unsupported(run, &comparison, found)
            .map_or_else(|| self.checked(run, recorded, &comparison), Verification::model_only)
    }

    fn checked(&self, run: &Run, recorded: &RecordedRun, comparison: &Comparison) -> Verification {
        let lines: Vec<Span> = run.actions().map(|line| line.span).collect();
        let quote = |line: Span| secrets::publishable_line(&self.source.text[line.range()]);
        let mut previous = 0;
        let row = |pair: &Pair| Row {
            step: step_of(run, pair.after) + 1,
            line: (std::mem::replace(&mut previous, pair.after) != pair.after)
                .then(|| words::clip(&quote(lines[pair.after - 1]), 120)),
            field: pair.query.to_string(),
            model: words::clip(&pair.model.to_string(), 120),
            cluster: match pair.tolerance {
                0 => words::clip(&pair.cluster.to_string(), 120),
                tolerance => format!("{} (± {tolerance})", pair.cluster),
            },
        };
        let gaps = comparison.uncompared.iter().map(|(reason, fields)| Gap {
            reason: words::capitalise(reason),
            fields: fields.iter().take(LISTED).map(ToString::to_string).collect(),
            more: fields.len().saturating_sub(LISTED),
        });
        let waits = recorded.timing.waits.iter().map(|(action, played)| {
            format!("a wait in step {} lasted {}", step_of(run, *action) + 1, Duration(*played))
        });
        let timers = recorded.timing.timers.iter().flat_map(|(owner, timers)| {
            timers.iter().map(move |(name, played)| format!("{owner} {name}={played}"))
        });
        Verification {
            model_only: None,
            values: comparison.agreed.len(),
            commit: recorded.cluster.commit.clone(),
            librdkafka: recorded.cluster.librdkafka.clone(),
            rows: comparison.agreed.iter().map(row).collect(),
            uncompared: gaps.collect(),
            bookkeeping: comparison.bookkeeping.iter().map(ToString::to_string).collect(),
            shares: run.setups.iter().flat_map(|setup| &setup.groups).any(|group| group.share),
            mirrors: run.setups.iter().any(|setup| setup.mirrors().next().is_some()),
            timing: waits.chain(timers).collect(),
            tolerance: tolerance(&comparison.agreed),
            stand_ins: stand_ins(run),
        }
    }
}

fn tolerance(agreed: &[Pair]) -> Option<String> {
    let widest = agreed.iter().map(|pair| pair.tolerance).max().filter(|widest| *widest > 0)?;
    let furthest = agreed.iter().filter_map(Pair::distance).max().unwrap_or(0);
    Some(format!(
        "A number that steady traffic moves counts as equal within what that traffic moves in {}, and {} more for \
        each line played. A consumer’s numbers also get one poll, a commit or a lag one interval of auto-commit, and \
        any what the phase of a timer moves it in the model. Here that allowed up to {}, and the largest difference was {}.",
        agreement::LEEWAY,
        agreement::LEEWAY_PER_LINE,
        words::count(widest as usize, "record"),
        words::number(furthest as i64),
    ))
}

fn stand_ins(run: &Run) -> Vec<&'static str> {
    let brokers = || run.setups.iter().flat_map(|setup| setup.brokers());
    let origins = || run.setups.iter().flat_map(|setup| &setup.topics).map(|topic| &topic.origin);
    let all = [
        (
            brokers().any(|id| id.node_id() != id.place),
            "The brokers had the node ids 1, 2, 3 and so on, in the order of these.",
        ),
        (
            brokers().any(|id| id.rack().is_some()),
            "Replicas that the set-up does not place went where the model puts them. Kafka spreads them over racks by the same rule, from a random start.",
        ),
        (
            origins().any(|origin| origin.first_offsets.iter().any(|first| first.0 > 0)),
            "The offsets were these very ones. Empty logs were moved there, and no earlier record was written.",
        ),
        (run.clock.starts.is_some(), "The cluster had another date, and the same time passed."),
        (
            run.has_traffic(),
            "Traffic ran at its full rate, by a clock that stands while the cluster works, so no machine was ever too slow.",
        ),
    ];
    all.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence).collect()
}

/// The index of the step that holds an action, which counts from 1.
fn step_of(run: &Run, action: usize) -> usize {
    run.steps.iter().position(|step| action <= step.end()).unwrap_or(run.steps.len() - 1)
}

/// The line of an action, which counts from 1, and where that is in words.
fn place(run: &Run, action: usize) -> (Span, String) {
    let step = &run.steps[step_of(run, action)];
    match action.checked_sub(1).and_then(|index| run.actions().nth(index)) {
        Some(line) => (line.span, format!("in the step `{}`", step.id)),
        None => (step.span, "after set-up".to_owned()),
    }
}

/// Why the key step's claims earn no mark, if they do not.
fn unsupported(run: &Run, comparison: &Comparison, found: &mut Diagnostics) -> Option<String> {
    let with = |wanted: Support| -> Vec<_> {
        let fields = comparison.key_fields.iter().filter(|(_, support)| *support == wanted);
        fields.map(|(query, _)| query).collect()
    };
    let (missed, own) = (with(Support::Uncompared), with(Support::Bookkeeping));
    if !missed.is_empty() {
        return Some(format!(
            "Its key step rests on {}, which could not be compared.",
            words::list(missed)
        ));
    }
    if !with(Support::Kafka).is_empty() {
        return None;
    }
    if own.is_empty() {
        return Some("Its key step expects nothing that a cluster could confirm.".to_owned());
    }
    let why =
        format!("rests only on {}, which the replay keeps track of by itself", words::list(own));
    found.push(
        Diagnostic::warning(run.steps[run.key_step()].span, format!("the key step {why}")).hint(
            "its page says \"Model only\" until it also expects something of Kafka, such as `polled`, `hw` or `leader`",
        ),
    );
    Some(format!("Its key step {why}."))
}

fn difference(run: &Run, differences: &[Pair]) -> Diagnostic {
    const SHOWN: usize = 10;
    let (span, place) = place(run, differences[0].after);
    let variant = run.variant_id().map(|id| format!(" of the variant `{id}`")).unwrap_or_default();
    let mut hint: Vec<String> = differences.iter().take(SHOWN).map(Pair::to_string).collect();
    hint.extend(
        (differences.len() > SHOWN).then(|| format!("and {} more", differences.len() - SHOWN)),
    );
    hint.push("please report this; to publish as \"Model only\" meanwhile, put `model-only = \"your reason\"` in the front matter".to_owned());
    Diagnostic::error(
        span,
        format!("the model disagrees with Kafka {} {place}{variant}", run.versions()),
    )
    .hint(hint.join("\n"))
}
