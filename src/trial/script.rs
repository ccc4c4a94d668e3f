//! A random script, as text and as the model plays it.

use crate::diagnostic::Diagnostics;
use crate::engine;
use crate::kafka::verbs::{Role, Verb};
use crate::scenario::{self, Action, Run};
use crate::trace::Trace;

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub title: String,
    pub setup: String,
    pub lines: Vec<String>,
}

impl Script {
    pub fn with_lines(&self, lines: Vec<String>) -> Script {
        Script { lines, ..self.clone() }
    }

    /// The scenario's file.
    pub fn text(&self) -> String {
        let Script { title, setup, lines } = self;
        let lines = lines.join("\n");
        format!("+++\ntitle = '{title}'\n{setup}\n+++\n\n## Script\n\n```kafka\n{lines}\n```\n")
    }

    /// Nothing if the parser or the model refuses it.
    pub fn play(&self) -> Option<(Run, Trace)> {
        let run = scenario::parse(&self.text(), &mut Diagnostics::default())?.runs.swap_remove(0);
        let trace = engine::run(&run).ok()?;
        Some((run, trace))
    }
}

/// Each line's verb, with the role that it is used in.
pub fn verbs(run: &Run) -> impl Iterator<Item = (Role, Verb)> {
    run.actions().map(|line| {
        let role = match &line.action {
            Action::Call(name, _) => {
                run.setups[line.cluster].client(name).map_or(Role::Script, |client| client.role)
            }
            Action::Admin(_) => Role::Admin,
            Action::Broker(..) => Role::Broker,
            Action::Controller(..) => Role::Controller,
            Action::Wait(_)
            | Action::WaitUntil(_)
            | Action::Hold(_)
            | Action::Allow(_)
            | Action::Fault(..) => Role::Script,
        };
        (role, line.verb)
    })
}
