//! A random script, as text and as the model plays it.

use crate::diagnostic::{Diagnostic, Diagnostics};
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

    /// A warning refuses it too, as for settings with which no broker starts.
    pub fn parse(&self) -> Result<Run, Diagnostic> {
        let mut found = Diagnostics::default();
        let scenario = scenario::parse(&self.text(), &mut found);
        match found.into_sorted().into_iter().next() {
            Some(remark) => Err(remark),
            None => Ok(scenario.expect("a refusal has its reason").runs.swap_remove(0)),
        }
    }

    pub fn play(&self) -> Result<(Run, Trace), Diagnostic> {
        let run = self.parse()?;
        engine::run(&run).map(|trace| (run, trace))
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
            Action::Rack(..) => Role::Rack,
            Action::Wait(_)
            | Action::WaitUntil(_)
            | Action::WaitFor(_)
            | Action::Hold(_)
            | Action::Allow(_)
            | Action::Fault(..) => Role::Script,
        };
        (role, line.verb)
    })
}
