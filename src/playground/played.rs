//! One story, played as far as it goes.

use serde_json::{Value as Json, json};

use super::Story;
use super::reading::Reading;
use crate::check::{self, agreement};
use crate::diagnostic::{Diagnostic, Diagnostics, Source, Span};
use crate::engine;
use crate::kafka::settings::Scope;
use crate::scenario::edit::{self, Role, Section};
use crate::scenario::{Run, Scenario, Step, secrets};
use crate::stage::Scene;
use crate::trace::Trace;
use crate::walkthrough::{Passage, Walkthrough, from_script, retitle, step_passage};

pub struct Played {
    pub story: Story,
    /// With its secrets overwritten. Only `story` has them, to give the editor its text back.
    pub source: Source,
    /// Those of the whole file.
    pub sections: Vec<Section>,
    /// Has just the story's run. Absent if not even its first step can be played.
    pub walkthrough: Option<Walkthrough>,
    /// The settings that the file's variants change or its prose names.
    pub discussed: Vec<String>,
    /// An error is what stops the story. An expectation that fails is only a warning here.
    pub problems: Vec<Diagnostic>,
    /// Lines of played steps that fail, cannot be read or are not reached.
    pub unmet: Vec<Span>,
}

impl Played {
    pub fn new(story: &Story) -> Played {
        let source = secrets::source("playground", &story.source);
        let mut played = Played {
            story: story.clone(),
            sections: edit::sections(&source.text),
            source,
            walkthrough: None,
            discussed: Vec::new(),
            problems: Vec::new(),
            unmet: Vec::new(),
        };
        let reading = Reading::of(&played.source.text, &played.sections, played.variant());
        (played.problems, played.unmet) = (reading.problems, reading.unmet);
        played.walkthrough = reading.scenario.and_then(|scenario| played.play(scenario));
        played.problems.sort();
        played
    }

    fn play(&mut self, mut scenario: Scenario) -> Option<Walkthrough> {
        let variants = scenario.runs.iter().filter_map(|run| run.variant.as_ref());
        let words = variants.flat_map(|variant| &variant.changes).flat_map(|line| line.split(' '));
        self.discussed.extend(words.filter_map(|word| Some(word.split_once('=')?.0.to_owned())));

        let first_told = self.variant().map(|_| scenario.runs.remove(0));
        scenario.runs.retain(|run| run.variant_id() == self.variant());
        let trace = self.until_refused(scenario.runs.first_mut()?)?;
        self.check(&scenario.runs[0], &trace);
        if let Some(told) = first_told.filter(|_| !self.has_errors())
            && let Ok(told_trace) = engine::run(&told)
        {
            retitle(&mut scenario.runs[0], &trace, (&told, &told_trace));
        }

        let passages = scenario.runs[0].steps.iter().filter_map(|step| step_passage(step, &trace));
        let sections = scenario.sections.iter().map(|section| Passage::plain(&section.prose));
        let spans = passages.chain(sections).flat_map(|passage| passage.code_spans());
        self.discussed.extend(spans.filter_map(Scope::setting_in).map(str::to_owned));
        Some(Walkthrough::of_run(self.source.clone(), scenario, trace))
    }

    /// Plays a run up to a step that the engine refuses or, if that is the first, up to the line.
    fn until_refused(&mut self, run: &mut Run) -> Option<Trace> {
        while !run.steps.is_empty() {
            let error = match engine::run(run) {
                Ok(trace) => return Some(trace),
                Err(error) => error,
            };
            let place = |step: &Step| step.actions.iter().position(|line| line.span == error.span);
            let refused = run.steps.iter().position(|step| place(step).is_some());
            run.steps.truncate(refused.map_or(0, |index| index.max(1)));
            if let Some(first) = run.steps.first_mut()
                && let Some(end) = place(first)
            {
                let expectations =
                    first.expectations.extract_if(.., |expectation| expectation.after > end);
                self.unmet.extend(expectations.map(|expectation| expectation.span));
                self.unmet.extend(first.actions.drain(end..).map(|line| line.span));
            }
            self.problems.push(error);
        }
        None
    }

    fn check(&mut self, run: &Run, trace: &Trace) {
        let mut checks = Diagnostics::default();
        check::check(&self.source.text, run, trace, &mut checks);
        // The playground asks nothing, but a build would refuse a question that has lost its answer.
        for (step, question) in
            run.steps.iter().filter_map(|step| Some((step, step.question.as_ref()?)))
        {
            if check::answer(question, step, run, trace).is_err() {
                self.unmet.extend(
                    [question.span].into_iter().chain(question.choices.iter().map(|it| it.span)),
                );
            }
        }
        // An exception is what the reader came to see, and the stage shows it.
        for failure in checks.into_sorted().into_iter().filter(Diagnostic::is_error) {
            let mut expectations = run.steps.iter().flat_map(|step| &step.expectations);
            if expectations.any(|expectation| expectation.span == failure.span) {
                self.unmet.push(failure.span);
                self.problems.push(Diagnostic::warning(failure.span, failure.message));
            } else {
                self.problems.push(failure);
            }
        }
    }

    pub fn variants(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.role == Role::Variant)
    }

    /// The story's variant. One that the file no longer has gives way to the main story.
    pub fn variant(&self) -> Option<&str> {
        self.story.variant.as_deref().filter(|id| self.variants().any(|one| one.id == *id))
    }

    pub fn section(&self, id: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.id == id)
    }

    /// A step that was played.
    pub fn step(&self, id: &str) -> Option<&Step> {
        self.run()?.0.steps.iter().find(|step| step.id == id)
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Diagnostic::is_error)
    }

    /// Whether all that decides what happens is the same in both.
    pub fn runs_as(&self, other: &Played) -> bool {
        let essence = |(run, _): (&Run, &Trace)| {
            let actions = run.actions().map(|line| (line.cluster, &line.action));
            let mirrors = run.setups.iter().flat_map(|setup| setup.mirrors());
            let guards = Vec::from_iter(mirrors.map(|(_, route)| route.guard));
            (agreement::plan(&run.setups, actions), guards)
        };
        self.run().zip(other.run()).is_some_and(|(own, other)| essence(own) == essence(other))
    }

    /// The title of a step that has the author's heading, which gives way if it takes another course.
    pub fn title_of(&self, index: usize, published: &Played) -> Option<String> {
        let ((run, _), (old, _)) = (self.run()?, published.run()?);
        let step = &run.steps[index];
        let (section, authors) = (self.section(&step.id)?, published.section(&step.id)?);
        if authors.role != Role::Step || authors.title != section.title {
            return None;
        }
        let nth = old.find_step(Some(&step.id))?;
        let is_unmet = |span: &Span| {
            let line = self.source.text[edit::line_of(&self.source.text, *span)].trim();
            section.place.contains(&span.start) && published.has_line(&step.id, line)
        };
        let goes_alike = !self.unmet.iter().any(is_unmet)
            && self.scene(index)?.changes() == published.scene(nth)?.changes();
        Some(if goes_alike { old.steps[nth].title.clone() } else { from_script(run, step) })
    }

    /// Whether a section's script has this line.
    pub fn has_line(&self, id: &str, line: &str) -> bool {
        let mut lines = self.section(id).into_iter().flat_map(|section| &section.lines);
        lines.any(|own| self.source.text[own.range()].trim() == line.trim())
    }

    /// Whether the prose of a section in another text was taken from this one.
    pub fn has_prose_of(&self, section: &Section) -> bool {
        !section.prose.is_empty() && self.sections.iter().any(|own| own.prose == section.prose)
    }

    /// Whether that prose is the author's, and was written for another run than the reader's.
    pub fn outdates(&self, section: &Section, is_same_run: bool) -> bool {
        let was_shown = self.step(&section.id).is_some_and(|step| step.prose.is_some())
            && self.section(&section.id).is_some_and(|own| own.prose == section.prose);
        self.has_prose_of(section) && !(is_same_run && was_shown)
    }

    pub fn run(&self) -> Option<(&Run, &Trace)> {
        self.walkthrough.as_ref()?.runs().next()
    }

    pub fn scene(&self, step: usize) -> Option<Scene<'_>> {
        Some(self.walkthrough.as_ref()?.scene(0, step))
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
