//! A question as a page asks it, with the model's answer.

use serde::Serialize;

use super::{Passage, Walkthrough};
use crate::check;
use crate::scenario::{Assertion, Prose};
use crate::stage::markup;

#[derive(Serialize)]
pub struct QuestionView {
    html: String,
    choices_html: Vec<String>,
    /// The index of the choice that holds.
    answer: usize,
    /// What the model has, as `expect` would say it. A newcomer is spared that.
    evidence: Vec<String>,
}

impl Walkthrough {
    pub(super) fn question(&self, index: usize, nth: usize) -> Option<QuestionView> {
        let (run, trace) = (&self.scenario.runs[index], &self.traces[index]);
        let step = &run.steps[nth];
        let question = step.question.as_ref()?;
        let answer = check::answer(question, step, run, trace).ok()?;
        let html =
            |text: &Prose| with_code(&Passage::at(text, trace, step.start..step.start).text());
        let evidence = |claim: &Assertion| match claim {
            Assertion::Field(condition) => {
                format!(
                    "{}={}",
                    condition.query,
                    trace.peek(&condition.query, step.start, step.end())
                )
            }
            Assertion::Invariant(invariant, verdict) => format!("{invariant}={verdict}"),
        };
        let claims = question.choices[answer].claims.iter().filter(|_| !run.is_basic);
        Some(QuestionView {
            html: html(&question.text),
            choices_html: question.choices.iter().map(|choice| html(&choice.text)).collect(),
            answer,
            evidence: claims.map(evidence).collect(),
        })
    }
}

/// Plain words, in which backticks mark code.
fn with_code(text: &str) -> String {
    let part = |(nth, part)| {
        if nth % 2 == 1 { markup::text("code", "", part) } else { markup::escape(part) }
    };
    text.split('`').enumerate().map(part).collect()
}
