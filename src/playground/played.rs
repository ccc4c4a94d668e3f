//! One story, played as far as it goes.

use serde_json::{Value as Json, json};

use super::Story;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, Source};
use crate::kafka::settings::Scope;
use crate::scenario::{self, Prose, Run};
use crate::stage::Scene;
use crate::trace::Trace;
use crate::walkthrough::{Passage, Walkthrough, step_passage};
use crate::{check, engine};

pub struct Played {
    pub story: Story,
    pub source: Source,
    /// Has just the story's run. Absent if not even its first step can be played.
    pub walkthrough: Option<Walkthrough>,
    /// The id and title of each variant in the file.
    pub variants: Vec<(String, String)>,
    /// The settings that the file's variants change or its prose names.
    pub discussed: Vec<String>,
    /// The prose of every step in the file.
    pub authors_prose: Vec<Prose>,
    /// An error is what stops the story. An expectation that fails is only a warning here.
    pub problems: Vec<Diagnostic>,
}

impl Played {
    pub fn new(story: &Story) -> Played {
        let source = Source::new("playground", &story.source);
        let mut found = Diagnostics::default();
        let mut authors_prose = Vec::new();
        let (mut walkthrough, mut variants, mut discussed) = (None, Vec::new(), Vec::new());
        if let Some(mut scenario) = scenario::parse(&source.text, &mut found) {
            for variant in scenario.runs.iter().filter_map(|run| run.variant.as_ref()) {
                variants.push((variant.id.clone(), variant.title.clone()));
                let words = variant.changes.iter().flat_map(|change| change.split(' '));
                discussed.extend(words.filter_map(|word| Some(word.split_once('=')?.0.to_owned())));
            }
            authors_prose.extend(
                scenario
                    .runs
                    .iter()
                    .flat_map(|run| &run.steps)
                    .filter_map(|step| step.prose.clone()),
            );
            let index =
                scenario.runs.iter().position(|run| run.variant_id() == story.variant.as_deref());
            scenario.runs = vec![scenario.runs.swap_remove(index.unwrap_or(0))];
            if let Some(trace) = play(&source.text, &mut scenario.runs[0], &mut found) {
                let passages =
                    scenario.runs[0].steps.iter().filter_map(|step| step_passage(step, &trace));
                let sections =
                    scenario.sections.iter().map(|section| Passage::plain(&section.prose));
                let spans = passages.chain(sections).flat_map(|passage| passage.code_spans());
                discussed.extend(spans.filter_map(Scope::setting_in).map(str::to_owned));
                walkthrough = Some(Walkthrough::of_run(source.clone(), scenario, trace));
            }
        }
        Played {
            story: story.clone(),
            source,
            walkthrough,
            variants,
            discussed,
            authors_prose,
            problems: found.into_sorted(),
        }
    }

    pub fn run(&self) -> Option<(&Run, &Trace)> {
        self.walkthrough.as_ref()?.runs().next()
    }

    pub fn scene(&self, step: usize) -> Option<Scene<'_>> {
        self.run().map(|(run, trace)| Scene::new(run, trace, step))
    }

    /// The index of a step, by id or number. One that has gone gives way to the last.
    pub fn find_step(&self, name: Option<&str>) -> usize {
        let Some(((run, _), name)) = self.run().zip(name) else { return 0 };
        let numbered = || name.trim_start_matches("step-").parse::<usize>().ok()?.checked_sub(1);
        run.find_step(Some(name)).or_else(numbered).unwrap_or(usize::MAX).min(run.steps.len() - 1)
    }

    pub fn describe(&self, problem: &Diagnostic) -> Json {
        let (line, column) = self.source.position(problem.span.start);
        json!({ "severity": problem.severity, "line": line, "column": column, "message": problem.message, "hint": problem.hint })
    }
}

/// Plays a run, first cutting it short before a step that the engine refuses.
fn play(text: &str, run: &mut Run, found: &mut Diagnostics) -> Option<Trace> {
    let trace = engine::run(run).or_else(|error| {
        let refused = run
            .steps
            .iter()
            .position(|step| step.actions.iter().any(|line| line.span == error.span));
        run.steps.truncate(refused.unwrap_or(0));
        found.push(error.clone());
        if run.steps.is_empty() { Err(error) } else { engine::run(run) }
    });
    let trace = trace.ok()?;
    let mut checks = Diagnostics::default();
    check::check(text, run, &trace, &mut checks);
    // An exception is what the reader came to see, and the stage shows it.
    for failure in checks.into_sorted().into_iter().filter(Diagnostic::is_error) {
        let is_expectation = run
            .steps
            .iter()
            .flat_map(|step| &step.expectations)
            .any(|claim| claim.span == failure.span);
        found.push(match is_expectation {
            true => Diagnostic { severity: Severity::Warning, hint: None, ..failure },
            false => failure,
        });
    }
    Some(trace)
}
