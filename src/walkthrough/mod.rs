//! One scenario ready to show: parsed, played, checked, and with its values filled in.

mod facts;
mod invariants;
mod json;
mod page;
mod prose;
mod standing;
mod text;

pub use page::script_html;
pub use prose::{Host, render as render_prose};

use crate::check::Verdicts;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source};
use crate::scenario::{self, Run, Scenario};
use crate::stage::Scene;
use crate::trace::Trace;
use crate::{check, engine};
use standing::Standing;

/// A scenario with the model's results for it and for each of its variants.
#[derive(Debug)]
pub struct Walkthrough {
    pub(crate) source: Source,
    pub(crate) scenario: Scenario,
    /// One for each of the scenario's runs.
    pub(crate) traces: Vec<Trace>,
    /// Likewise.
    pub(crate) standings: Vec<Standing>,
    /// Likewise.
    verdicts: Vec<Verdicts>,
    /// Holds errors only where a command shows the trace that led to them.
    pub(crate) report: Report,
}

/// Plays a scenario and its variants, and checks their expectations.
///
/// `name` is what messages call the file.
pub fn run(name: &str, text: &str) -> Result<Walkthrough, Report> {
    let walkthrough = Walkthrough::play(Source::new(name, text))?;
    if walkthrough.report.has_errors() { Err(walkthrough.report) } else { Ok(walkthrough) }
}

impl Walkthrough {
    /// Succeeds if every run reaches its end, even where an expectation fails.
    pub(crate) fn play(source: Source) -> Result<Walkthrough, Report> {
        let mut found = Diagnostics::default();
        let Some(scenario) = scenario::parse(&source.text, &mut found) else {
            return Err(Report::of(&source, found));
        };
        let mut traces = Vec::new();
        for run in &scenario.runs {
            let Some(trace) = found.keep(engine::run(run).map_err(|error| in_variant(error, run)))
            else {
                break;
            };
            check::check(run, &trace, &mut found);
            traces.push(trace);
        }
        let report = Report::of(&source, found);
        if traces.len() < scenario.runs.len() {
            return Err(report);
        }
        let standings = scenario.runs.iter().map(Standing::unrecorded).collect();
        let verdicts = scenario
            .runs
            .iter()
            .zip(&traces)
            .map(|(run, trace)| check::verdicts(run, trace))
            .collect();
        Ok(Walkthrough { source, scenario, traces, standings, verdicts, report })
    }

    /// The scenario's title.
    pub fn title(&self) -> &str {
        &self.scenario.meta.title
    }

    /// The warnings about the scenario.
    pub fn warnings(&self) -> &Report {
        &self.report
    }

    /// Every run as the JSON of `trace.json`.
    pub fn trace_json(&self) -> String {
        json::render(self, None)
    }

    /// Every run as text for a person to read.
    pub fn trace_text(&self) -> String {
        text::render(self, None)
    }

    /// One variant, or every run, as JSON or as text.
    pub(crate) fn trace(&self, variant: Option<&str>, as_json: bool) -> String {
        if as_json { json::render(self, variant) } else { text::render(self, variant) }
    }

    /// Whether the scenario as written has earned its mark.
    pub(crate) fn is_checked(&self) -> bool {
        self.standings[0].model_only.is_none()
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = (&Run, &Trace)> {
        self.scenario.runs.iter().zip(&self.traces)
    }

    fn selected<'a>(
        &'a self,
        variant: Option<&'a str>,
    ) -> impl Iterator<Item = (&'a Run, &'a Trace, &'a Verdicts)> {
        let runs =
            self.runs().zip(&self.verdicts).map(|((run, trace), verdicts)| (run, trace, verdicts));
        runs.filter(move |(run, ..)| variant.is_none() || run.variant_id() == variant)
    }

    /// A step of the scenario as written, by id, or else its key step.
    pub(crate) fn scene(&self, step: Option<&str>) -> Option<Scene<'_>> {
        let run = &self.scenario.runs[0];
        let index = step
            .map_or(Some(run.key_step()), |id| run.steps.iter().position(|step| step.id == id))?;
        Some(Scene::new(run, &self.traces[0], index))
    }

    /// Minutes to read the words and look at the pictures.
    pub(crate) fn reading_minutes(&self, run: &Run) -> usize {
        const WORDS_PER_MINUTE: usize = 200;
        const WORDS_PER_PICTURE: usize = 70;
        let steps = run.steps.iter().filter_map(|step| step.prose.as_ref());
        let sections = self.scenario.sections.iter().map(|section| &section.prose);
        let prose = steps.chain(sections).chain([&self.scenario.introduction]);
        let words: usize = prose.map(|prose| prose.word_count()).sum();
        (words + run.steps.len() * WORDS_PER_PICTURE).div_ceil(WORDS_PER_MINUTE)
    }
}

/// Says so when a step that works as written fails under a variant's changes.
fn in_variant(error: Diagnostic, run: &Run) -> Diagnostic {
    match run.variant_id() {
        Some(id) => {
            Diagnostic { message: format!("in the variant `{id}`: {}", error.message), ..error }
        }
        None => error,
    }
}
