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
    thumbnail_html: String,
}

#[derive(Serialize)]
pub struct PageEntry {
    title: String,
    address: String,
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
        thumbnail_html: walkthrough.scene(None).map(|scene| scene.thumbnail()).unwrap_or_default(),
    }
}

pub fn pages(content: &Content) -> Vec<PageEntry> {
    content
        .pages
        .iter()
        .map(|page| PageEntry { title: page.title(), address: encode(&page.address()) })
        .collect()
}
