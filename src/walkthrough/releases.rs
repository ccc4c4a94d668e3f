//! The same scenario on another release of Kafka, and what its page says of that.

use serde::{Deserialize, Serialize};

use super::{Comparison, Walkthrough, titles};
use crate::check::{Judges, Luck};
use crate::diagnostic::{Diagnostic, Diagnostics, Source, Span};
use crate::engine;
use crate::kafka::{Release, Subject, words};
use crate::scenario::{self, Assertion, Run};
use crate::stage::Contrast;
use crate::trace::Trace;

/// A walkthrough's main run on a release that it was not written for.
#[derive(Debug, Serialize)]
pub struct Elsewhere {
    #[serde(skip)]
    pub release: Release,
    /// Such as `3.9`.
    name: String,
    version: &'static str,
    pub standing: Standing,
    /// Why it is not checked there.
    reason: Option<String>,
    /// How many changed values agree with the cluster.
    values: usize,
    pub changes: Vec<Change>,
    /// Kept where the lesson differs.
    #[serde(skip)]
    played: Option<Box<Walkthrough>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Checked, and every `expect` holds.
    Same,
    /// Checked, and some `expect` does not.
    Differs,
    Unchecked,
    /// That release lacks something, or a line cannot be played there.
    Unplayable,
}

/// An `expect` that fails on another release.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    #[serde(skip)]
    pub span: Span,
    /// Its step's place, from 1.
    pub number: usize,
    pub field: String,
    /// Model time and the verdicts of invariants are never compared with a cluster.
    is_model_only: bool,
    /// On the author's release, then on the other.
    pub values: [String; 2],
}

/// What fails in `other` of what the author expects. Both are runs of one script.
pub(super) fn changes((run, trace): (&Run, &Trace), (other, its): (&Run, &Trace)) -> Vec<Change> {
    let mut judges = [Judges::new(run, trace), Judges::new(other, its)];
    let expectations = other
        .steps
        .iter()
        .zip(1..)
        .flat_map(|step| step.0.expectations.iter().map(move |it| (step, it)));
    let failed = expectations.filter_map(|((step, number), expected)| {
        let (field, values) = match &expected.assertion {
            Assertion::Field(condition) => {
                let values =
                    [trace, its].map(|it| it.peek(&condition.query, step.start, expected.after));
                let shown = values.each_ref().map(|value| words::clip(&value.to_string(), 80));
                (!values[1].meets(condition)).then(|| (condition.query.to_string(), shown))?
            }
            Assertion::Invariant(invariant, wanted) => {
                let verdicts =
                    judges.each_mut().map(|it| it.at(*invariant, expected.after).verdict);
                (verdicts[1] != *wanted)
                    .then(|| (invariant.to_string(), verdicts.map(|it| it.to_string())))?
            }
        };
        let is_model_only = !matches!(
            &expected.assertion,
            Assertion::Field(it) if it.query.subject != Subject::Clock
        );
        Some(Change { span: expected.span, number, field, is_model_only, values })
    });
    failed.collect()
}

impl Walkthrough {
    /// Its main run with every cluster on this release, or the first reason why that cannot be played.
    pub(crate) fn on(&self, release: Release) -> Result<Walkthrough, Diagnostic> {
        let mut scenario = parse_on(&self.source, release)?;
        scenario.runs.truncate(1);
        let trace = engine::run(&scenario.runs[0])?;
        let luck = vec![Luck::of(&scenario.runs[0], &trace)];
        Ok(Walkthrough {
            imposed: Some(release),
            luck,
            ..Walkthrough::of_run(self.source.clone(), scenario, trace)
        })
    }

    /// Whether every cluster of its main run is on this release as it stands.
    pub(crate) fn is_written_for(&self, release: Release) -> bool {
        self.scenario.runs[0].setups.iter().all(|setup| setup.cluster.release == release)
    }

    /// Plays its main run on each other release, and compares those that have a recording.
    pub(crate) fn compare_elsewhere(&mut self, recordings: &[(Release, Source)]) {
        let others =
            Release::all().filter(|it| !recordings.is_empty() && !self.is_written_for(*it));
        for release in Vec::from_iter(others) {
            let recording = recordings.iter().find(|(own, _)| *own == release);
            let elsewhere = self.try_release(release, recording.map(|(_, file)| file));
            self.elsewhere.push(elsewhere);
        }
    }

    fn try_release(&mut self, release: Release, recording: Option<&Source>) -> Elsewhere {
        let without = |standing, reason| Elsewhere {
            release,
            name: release.to_string(),
            version: release.version(),
            standing,
            reason,
            values: 0,
            changes: Vec::new(),
            played: None,
        };
        let mut other = match self.on(release) {
            Ok(other) => other,
            Err(why) => {
                return without(
                    Standing::Unplayable,
                    Some(words::capitalise(&why.message.replace('`', "")) + "."),
                );
            }
        };
        recording.into_iter().for_each(|file| other.compare_with_file(file));
        self.report.append(std::mem::take(&mut other.report));
        if !self.is_checked() && other.is_checked() {
            let reason =
                "It has a recording there, but none on its own release to set beside that.";
            return without(Standing::Unchecked, Some(reason.to_owned()));
        }
        if !other.is_checked() {
            return without(Standing::Unchecked, other.verifications[0].model_only.clone());
        }
        let told = (&self.scenario.runs[0], &self.traces[0]);
        let (values, changes) = (
            other.verifications[0].values,
            changes(told, (&other.scenario.runs[0], &other.traces[0])),
        );
        if changes.is_empty() {
            return Elsewhere { values, ..without(Standing::Same, None) };
        }
        // The author's words were for the author's release.
        let run = &mut other.scenario.runs[0];
        run.steps.iter_mut().for_each(|step| (step.prose, step.pointer) = (None, None));
        titles::retitle_diverging(run, &other.traces[0], told);
        Elsewhere {
            values,
            changes,
            played: Some(Box::new(other)),
            ..without(Standing::Differs, None)
        }
    }
}

impl Elsewhere {
    /// The two releases side by side, if the lesson differs.
    pub(crate) fn comparison(&self, told: &Walkthrough) -> Option<Comparison> {
        Some(Comparison::across([told, self.played.as_ref()?], self.telling_step(told)?))
    }

    /// The pictures of the step that shows the difference best, the author's release first.
    pub(crate) fn pictures(&self, told: &Walkthrough) -> Option<[String; 2]> {
        let (both, step) = ([told, self.played.as_ref()?], self.telling_step(told)?);
        Some(Contrast::of(both.map(|it| it.scene(0, step))).into_narrow())
    }

    /// The key step if an `expect` fails in it, and otherwise the first in which one does.
    pub(crate) fn telling_step(&self, told: &Walkthrough) -> Option<usize> {
        let (key, steps) =
            (told.scenario.runs[0].key_step(), self.changes.iter().map(|it| it.number - 1));
        steps.min_by_key(|step| (*step != key, *step))
    }
}

pub(super) fn parse_on(
    source: &Source,
    release: Release,
) -> Result<scenario::Scenario, Diagnostic> {
    let mut found = Diagnostics::default();
    let scenario = scenario::parse_on(&source.text, Some(release), &mut found);
    scenario.ok_or_else(|| {
        found
            .into_sorted()
            .into_iter()
            .find(Diagnostic::is_error)
            .expect("a refusal has its reason")
    })
}
