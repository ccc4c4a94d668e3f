//! The trace as `stepmark run` prints it.

use super::Walkthrough;
use crate::check::Verdicts;
use crate::kafka::{Verdict, words};
use crate::scenario::Run;
use crate::stage::{Change, Scene};
use crate::trace::Trace;

pub fn render(walkthrough: &Walkthrough, variant: Option<&str>) -> String {
    let mut lines = vec![walkthrough.title().to_owned()];
    for (run, trace, verdicts) in walkthrough.selected(variant) {
        let mut first = 0;
        if let Some(own) = &run.variant {
            lines.push(format!("\nVariant {}: {}", own.id, own.title));
            lines.extend(own.changes.iter().map(|change| format!("  with {change}")));
            // Steps that the variant leaves as they are have been printed already.
            if variant.is_none() && own.changes.is_empty() {
                first = run.steps.len() - 1;
            }
        }
        for index in first..run.steps.len() {
            lines.extend(step(run, trace, verdicts, index));
        }
    }
    let text = lines.join("\n") + "\n";
    // A record's value must not be able to steer the terminal.
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

fn step(run: &Run, trace: &Trace, verdicts: &Verdicts, index: usize) -> Vec<String> {
    let step = &run.steps[index];
    let key = if step.key { ", the key step" } else { "" };
    let mut lines = vec![format!("\n{}. {} (#{}{key})", index + 1, step.title, step.id)];
    for event in trace.events_between(step.start, step.end()) {
        lines.push(format!(
            "  {:>10}  {}: {}",
            event.time.to_string(),
            words::list(&event.actors),
            event.action
        ));
        lines.extend(event.caller.iter().map(|caller| format!("  {:>10}    → {caller}", "")));
    }
    let changes = Scene::new(run, trace, index).changes();
    lines.extend(changes.iter().map(|Change { label, before, after }| {
        format!("  {:>10}  {label} {before} → {after}", "changed")
    }));
    for (invariant, judgements) in verdicts {
        let judgement = &judgements[index];
        if judgement.verdict == Verdict::Broken {
            lines.push(format!("  {:>10}  {invariant}: {}", "broken", judgement.why));
        }
    }
    lines
}
