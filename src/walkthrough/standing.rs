//! Whether a run was checked against a real cluster, and what its page may say about that.

use std::sync::Arc;

use serde::Serialize;

use super::Walkthrough;
use crate::check::agreement::{self, Comparison, Pair, RecordedRun, Recording};
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source, Span};
use crate::kafka::{self, Duration, words};
use crate::scenario::Run;
use crate::trace::Trace;

/// A longer table stays in the recording.
const ROWS: usize = 400;
const LISTED: usize = 24;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Standing {
    /// Why the run is "Model only". Absent once it has earned its mark.
    pub model_only: Option<String>,
    /// How many changed values agree.
    pub values: usize,
    commit: String,
    librdkafka: Option<String>,
    rows: Arc<[Row]>,
    uncompared: Vec<Gap>,
    /// How times were changed for the real cluster.
    timing: Vec<String>,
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

impl Standing {
    fn model_only(reason: impl Into<String>) -> Standing {
        Standing { model_only: Some(reason.into()), ..Standing::default() }
    }

    pub(super) fn unrecorded(run: &Run) -> Standing {
        Standing::model_only(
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

    pub(crate) fn compare_with(&mut self, recording: &Recording) {
        let mut found = Diagnostics::default();
        // One that has earned its mark already has nothing to add.
        let standings =
            self.runs().zip(&self.standings).map(|((run, trace), known)| match known.model_only {
                None => known.clone(),
                Some(_) => self.standing(run, trace, recording, &mut found),
            });
        self.standings = standings.collect();
        self.report.append(Report::of(&self.source, found));
    }

    fn standing(
        &self,
        run: &Run,
        trace: &Trace,
        recording: &Recording,
        found: &mut Diagnostics,
    ) -> Standing {
        if run.model_only.is_some() {
            return Standing::unrecorded(run);
        }
        let hash = agreement::hash(run);
        let fits = |recorded: &&RecordedRun| {
            recorded.hash == hash
                && recorded.cluster.version == kafka::VERSION
                && recorded.observations.len() == trace.clusters[0].len()
        };
        let Some(recorded) = recording.runs.iter().find(fits) else {
            let what = run
                .variant_id()
                .map_or("this scenario".to_owned(), |id| format!("the variant `{id}`"));
            let step = &run.steps[if run.variant.is_some() { run.steps.len() - 1 } else { 0 }];
            found.push(
                Diagnostic::warning(
                    step.span,
                    format!("the recording is stale: it is not of {what} as it now stands"),
                )
                .hint(format!(
                    "its page says \"Model only\" until you run `stepmark verify {}`",
                    self.source.name
                )),
            );
            return Standing::model_only(
                "Its set-up or actions have changed since they were played on a real cluster.",
            );
        };
        let comparison = agreement::compare(run, trace, recorded);
        if !comparison.differences.is_empty() {
            found.push(difference(run, &comparison.differences));
            return Standing::model_only("The model and a real cluster disagree.");
        }
        let missed: Vec<_> = comparison
            .key_claims
            .iter()
            .filter(|(_, compared)| !compared)
            .map(|(query, _)| query)
            .collect();
        match (comparison.key_claims.is_empty(), missed.is_empty()) {
            (true, _) => {
                Standing::model_only("Its key step expects nothing that a cluster could confirm.")
            }
            (_, false) => Standing::model_only(format!(
                "Its key step rests on {}, which could not be compared.",
                words::list(missed)
            )),
            _ => self.checked(run, recorded, &comparison),
        }
    }

    fn checked(&self, run: &Run, recorded: &RecordedRun, comparison: &Comparison) -> Standing {
        let lines: Vec<Span> = run.actions().map(|line| line.span).collect();
        let mut previous = 0;
        let row = |pair: &Pair| Row {
            step: step_of(run, pair.after) + 1,
            line: (std::mem::replace(&mut previous, pair.after) != pair.after)
                .then(|| words::clip(&self.source.text[lines[pair.after - 1].range()], 120)),
            field: pair.query.to_string(),
            model: words::clip(&pair.model.to_string(), 120),
            cluster: words::clip(&pair.cluster.to_string(), 120),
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
        Standing {
            model_only: None,
            values: comparison.agreed.len(),
            commit: recorded.cluster.commit.clone(),
            librdkafka: recorded.cluster.librdkafka.clone(),
            rows: comparison.agreed.iter().take(ROWS).map(row).collect(),
            uncompared: gaps.collect(),
            timing: waits.chain(timers).collect(),
        }
    }
}

/// The index of the step that holds an action, which counts from 1.
fn step_of(run: &Run, action: usize) -> usize {
    run.steps.iter().position(|step| action <= step.end()).unwrap_or(run.steps.len() - 1)
}

fn difference(run: &Run, differences: &[Pair]) -> Diagnostic {
    const SHOWN: usize = 10;
    let after = differences[0].after;
    let step = &run.steps[step_of(run, after)];
    let (span, place) = match after.checked_sub(1).and_then(|index| run.actions().nth(index)) {
        Some(line) => (line.span, format!("in the step `{}`", step.id)),
        None => (step.span, "after set-up".to_owned()),
    };
    let variant = run.variant_id().map(|id| format!(" of the variant `{id}`")).unwrap_or_default();
    let mut hint: Vec<String> = differences.iter().take(SHOWN).map(Pair::to_string).collect();
    hint.extend(
        (differences.len() > SHOWN).then(|| format!("and {} more", differences.len() - SHOWN)),
    );
    hint.push("please report this; to publish as \"Model only\" meanwhile, put `model-only = \"your reason\"` in the front matter".to_owned());
    Diagnostic::error(
        span,
        format!("the model disagrees with Kafka {} {place}{variant}", kafka::VERSION),
    )
    .hint(hint.join("\n"))
}
