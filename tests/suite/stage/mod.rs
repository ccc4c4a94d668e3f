//! What the stage says, held to `trace.json`. Both are read from a built site, as a reader gets them.

mod cases;
mod clients;
mod log;
mod log_words;
mod map;
mod random;
mod tapes;
mod timeline;
mod words;

use regex::Regex;
use roxmltree::{Document, Node};
use serde_json::Value;

use crate::site::Site;

/// One step of a page, beside the trace's account of it.
pub struct Step<'a> {
    /// Has the step's prose or caption, and then its panels.
    root: Node<'a, 'a>,
    before: &'a Value,
    after: &'a Value,
    events: &'a [Value],
}

/// Each statement that the trace contradicts.
type Faults = Vec<String>;

/// A scenario's page, and its trace.
pub fn built(scenario: &str) -> (String, Value) {
    let mut files = Site::with(scenario).build();
    let trace = serde_json::from_str(&files["scenarios/first/trace.json"]).unwrap();
    (files.remove("scenarios/first/index.html").unwrap(), trace)
}

/// Each step's caption and panels, as one XML element.
fn steps_of(page: &str) -> Vec<String> {
    let parts = r#"(?s)(<div class="prose">.*?</div>).*?(<div class="state" .*?</div>)\s*</li>\s"#;
    let parts = Regex::new(parts).unwrap();
    let step =
        |html| parts.captures(html).map(|found| format!("<li>{}{}</li>", &found[1], &found[2]));
    page.split(r#"<li class="step""#).skip(1).map(|html| step(html).unwrap()).collect()
}

/// For a scenario without prose.
pub fn falsehoods(page: &str, trace: &Value) -> Faults {
    let (run, shown) = (&trace["runs"][0], steps_of(page));
    let steps = run["steps"].as_array().unwrap();
    assert_eq!(shown.len(), steps.len());
    let (mut faults, mut before) = (Faults::new(), &run["start"]);
    for (markup, played) in shown.iter().zip(steps) {
        let document = Document::parse(markup).unwrap();
        let (after, events) = (&played["state"], played["events"].as_array().unwrap());
        let step = Step { root: document.root_element(), before, after, events };
        let checks = [
            clients::outlooks,
            clients::polls,
            clients::shares,
            tapes::overview,
            tapes::breaks,
            tapes::flags,
            words::changes,
            words::captions,
        ];
        let found = checks.iter().flat_map(|check| check(&step));
        faults.extend(found.map(|fault| format!("{}: {fault}", played["id"])));
        before = after;
    }
    faults
}

fn has(node: Node, class: &str) -> bool {
    node.attribute("class").is_some_and(|own| own.split(' ').any(|own| own == class))
}

fn all<'a>(node: Node<'a, 'a>, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| has(*node, class))
}

fn tags<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}

fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

/// The name in bold with which a panel or a row starts.
fn name(node: Node) -> String {
    tags(node, "b").next().map(text).unwrap_or_default()
}

/// The number that stands right before `words`.
fn number_before(text: &str, words: &str) -> Option<i64> {
    text.split_once(words)?.0.trim_end().rsplit(' ').next()?.parse().ok()
}

/// The number that stands right after `words`.
fn number_after(text: &str, words: &str) -> Option<i64> {
    text.split_once(words)?.1.split([' ', ',', '.']).next()?.parse().ok()
}

impl<'a> Step<'a> {
    /// The panels whose label starts with these words.
    fn panels(&self, label: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
        let is_wanted = move |pane: &Node| {
            all(*pane, "label").next().is_some_and(|own| text(own).trim_end_matches('s') == label)
        };
        all(self.root, "pane").filter(is_wanted)
    }

    fn number(&self, subject: &str, field: &str) -> Option<i64> {
        self.after[subject][field].as_i64()
    }

    fn assignment(&self, consumer: &str) -> Vec<&'a str> {
        let partitions = self.after[consumer]["assignment"].as_array().unwrap();
        partitions.iter().map(|id| id.as_str().unwrap()).collect()
    }

    /// By how much one of a client's lists has grown in the step.
    fn new_records(&self, client: &str, list: &str) -> i64 {
        let count = |state: &Value| state[client][list]["count"].as_i64().unwrap_or(0);
        count(self.after) - count(self.before)
    }

    /// What a client did in the step, each with what its application was told.
    fn deeds(&self, client: &str) -> Vec<(&'a str, &'a str)> {
        let is_own = |event: &&Value| event["actors"].as_array().unwrap().contains(&client.into());
        let words = |event: &'a Value, field: &str| event[field].as_str().unwrap_or_default();
        let own = self.events.iter().filter(is_own);
        own.map(|event| (words(event, "action"), words(event, "caller"))).collect()
    }
}
