//! A scenario's words, cut at its anchors, for a search to find.

use serde::Serialize;

use super::page::step_passage;
use super::{Passage, Term, Walkthrough};
use crate::kafka::Field;
use crate::scenario::{Assertion, Step};

#[derive(Clone, Default, Serialize)]
pub struct SearchExcerpt {
    /// The way from the page's folder to this place, unescaped. Empty for the page's start.
    pub at: String,
    /// Such as `Step 2`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub title: String,
    pub text: String,
    /// Settings, exceptions and error codes that belong here, even if the text lacks them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub names: String,
}

impl Walkthrough {
    pub(crate) fn excerpts(&self, terms: &[Term]) -> Vec<SearchExcerpt> {
        let names = |variant: Option<&str>, step: Option<&Step>| {
            let is_here = |term: &&Term| match variant {
                Some(_) => term.variant.as_deref() == variant,
                None => term.variant.is_none() && term.step.as_ref() == step.map(|step| &step.id),
            };
            let terms = terms.iter().filter(is_here).map(|term| match &term.value {
                Some(value) => format!("{}={value}", term.name),
                None => term.name.clone(),
            });
            terms.chain(step.into_iter().flat_map(error_codes)).collect::<Vec<_>>().join(" ")
        };
        let introduction = Passage::at(&self.scenario.introduction, &self.traces[0], 0..0).text();
        let summary = self.scenario.meta.summary.as_deref().unwrap_or_default();
        let text = format!("{summary} {introduction}").trim().to_owned();
        let mut excerpts =
            vec![SearchExcerpt { text, names: names(None, None), ..SearchExcerpt::default() }];
        for (run, trace) in self.runs() {
            let own = if run.variant.is_some() { run.steps.len() - 1 } else { 0 };
            let folder = run.variant_id().map(|id| format!("{id}/")).unwrap_or_default();
            excerpts.extend(run.steps.iter().zip(1..).skip(own).map(|(step, number)| {
                SearchExcerpt {
                    at: format!("{folder}index.html#{}", step.id),
                    label: if run.variant.is_some() {
                        "Variant".to_owned()
                    } else {
                        format!("Step {number}")
                    },
                    title: step.title.clone(),
                    text: step_passage(step, trace)
                        .map(|passage| passage.text())
                        .unwrap_or_default(),
                    names: names(run.variant_id(), Some(step)),
                }
            }));
        }
        excerpts.extend(self.scenario.sections.iter().map(|section| SearchExcerpt {
            at: format!("index.html#{}", section.id),
            title: section.title.clone(),
            text: self.passage(section).text(),
            ..SearchExcerpt::default()
        }));
        excerpts
    }
}

/// The brokers' answers that a step expects, such as `NOT_ENOUGH_REPLICAS`.
fn error_codes(step: &Step) -> impl Iterator<Item = String> {
    step.expectations.iter().filter_map(|expectation| match &expectation.assertion {
        Assertion::Field(condition) if condition.query.field == Field::Response => {
            Some(condition.value.to_string())
        }
        _ => None,
    })
}
