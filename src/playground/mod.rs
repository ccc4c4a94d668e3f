//! What the playground asks of the engine: JSON in, JSON out, the same natively and as WebAssembly.
//!
//! The reader's whole state is a scenario's text. Settings and actions are edits to it.

#[cfg(target_arch = "wasm32")]
mod abi;
mod actions;
mod controls;
mod differences;
mod download;
mod played;
mod prose;
mod view;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::diagnostic::Source;
use crate::scenario::{TableKind, edit};
use crate::stage::{Paint, Scheme};
use played::Played;

/// A cluster for free play.
pub const BLANK: &str = include_str!("blank.md");

#[derive(Clone, PartialEq, Deserialize)]
struct Story {
    source: String,
    variant: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    story: Story,
    /// The story that the reader set out from.
    published: Story,
    /// An id. The default is the first step.
    step: Option<String>,
    task: Task,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Task {
    View,
    Actions { actor: String },
    Set { table: TableKind, owner: String, name: String, value: String },
    Act { title: String, line: String },
    Source,
    Trace,
    Picture { sheets: Vec<String>, dark: bool },
}

/// Answers requests, and keeps the last two stories played so that stepping costs no run.
#[derive(Default)]
pub struct Session {
    own: Option<Played>,
    published: Option<Played>,
}

fn recall<'a>(slot: &'a mut Option<Played>, story: &Story) -> &'a mut Played {
    slot.take_if(|played| played.story != *story);
    slot.get_or_insert_with(|| Played::new(story))
}

impl Session {
    /// The answer is `null` to what cannot be done.
    pub fn answer(&mut self, request: &str) -> String {
        serde_json::from_str(request)
            .ok()
            .and_then(|request| self.work(request))
            .unwrap_or_default()
            .to_string()
    }

    fn work(&mut self, Request { story, published, step, task }: Request) -> Option<Json> {
        let own = recall(&mut self.own, &story);
        let index = own.find_step(step.as_deref());
        Some(match task {
            Task::View => view::of(own, recall(&mut self.published, &published), index),
            Task::Actions { actor } => json!(actions::open_to(own, index, &actor)?),
            Task::Set { table, owner, name, value } => {
                json!({ "source": edit::set(&story.alone()?, table, &owner, &name, &value)?, "step": step })
            }
            Task::Act { title, line } => {
                let source =
                    edit::add_step(&story.alone()?, &own.run()?.0.steps[index].id, &title, &line)?;
                let played = recall(&mut self.own, &Story { source, variant: None });
                let added =
                    played.run().and_then(|(run, _)| run.steps.get(index + 1)).map(|step| &step.id);
                match (added, played.problems.iter().find(|problem| problem.is_error())) {
                    (None, Some(refusal)) => json!({ "refusal": played.describe(refusal) }),
                    _ => json!({ "source": played.story.source, "step": added }),
                }
            }
            Task::Source => json!(download::acceptable(&own.source.text)),
            Task::Trace => {
                let walkthrough = own.walkthrough.as_mut()?;
                walkthrough.judge();
                json!(walkthrough.trace_json())
            }
            Task::Picture { sheets, dark } => {
                let sheets: Vec<&str> = sheets.iter().map(String::as_str).collect();
                let paint = Paint::new(&sheets, if dark { Scheme::Dark } else { Scheme::Light });
                json!(
                    own.scene(index)?
                        .picture(own.walkthrough.as_ref()?.title_of(own.run()?.0), &paint)
                )
            }
        })
    }
}

impl Story {
    /// Its text with no other story in it, if it is a variant.
    fn alone(&self) -> Option<String> {
        let text = Source::new("", &self.source).text;
        match &self.variant {
            Some(id) => edit::adopt_variant(&text, id),
            None => Some(text),
        }
    }
}
