//! The list of modules and scenarios that every page's navigation is made from.

use serde::Serialize;

use super::content::{Content, Module, Scenario};
use super::links::encode;

#[derive(Serialize)]
pub struct ModuleEntry {
    number: usize,
    title: String,
    anchor: String,
    /// From the site's root, as all addresses here are.
    address: String,
    scenarios: Vec<ScenarioEntry>,
}

#[derive(Serialize)]
struct ScenarioEntry {
    slug: String,
    address: String,
    title: String,
    question: Option<String>,
    level: Option<String>,
    minutes: usize,
    checked: bool,
    thumbnail_html: String,
}

#[derive(Serialize)]
pub struct PageEntry {
    title: String,
    address: String,
}

#[derive(Serialize)]
pub struct RunEntry {
    title: String,
    address: String,
    variant: bool,
    pub model_only: Option<String>,
    values: usize,
}

pub fn modules(content: &Content) -> Vec<ModuleEntry> {
    let entry = |(module, number): (&Module, usize)| ModuleEntry {
        number,
        title: module.title(),
        anchor: module.anchor(),
        address: encode(&module.address()),
        scenarios: module.scenarios.iter().map(scenario).collect(),
    };
    content.modules.iter().zip(1..).map(entry).collect()
}

fn scenario(scenario: &Scenario) -> ScenarioEntry {
    let walkthrough = &scenario.walkthrough;
    let meta = &walkthrough.scenario.meta;
    ScenarioEntry {
        slug: scenario.slug.clone(),
        address: encode(&scenario.address("scenarios", None)),
        title: meta.title.clone(),
        question: meta.question.clone(),
        level: meta.level.map(|level| level.to_string()),
        minutes: walkthrough.reading_minutes(&walkthrough.scenario.runs[0]),
        checked: walkthrough.is_checked(),
        thumbnail_html: walkthrough.scene(None).map(|scene| scene.thumbnail()).unwrap_or_default(),
    }
}

/// How each scenario and variant stands against real Kafka.
pub fn runs(content: &Content) -> Vec<RunEntry> {
    let mut entries = Vec::new();
    for scenario in content.scenarios() {
        let walkthrough = &scenario.walkthrough;
        entries.extend(walkthrough.runs().zip(&walkthrough.standings).map(
            |((run, _), standing)| {
                RunEntry {
                    title: run
                        .variant
                        .as_ref()
                        .map_or(walkthrough.title(), |variant| &variant.title)
                        .to_owned(),
                    address: encode(&scenario.address("scenarios", run.variant_id())),
                    variant: run.variant.is_some(),
                    model_only: standing.model_only.clone(),
                    values: standing.values,
                }
            },
        ));
    }
    entries
}

pub fn pages(content: &Content) -> Vec<PageEntry> {
    content
        .pages
        .iter()
        .map(|page| PageEntry { title: page.title(), address: encode(&page.address()) })
        .collect()
}
