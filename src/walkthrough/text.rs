//! The trace as `stepmark run` prints it.

use super::Walkthrough;
use crate::check::Verdicts;
use crate::kafka::{Query, Subject, Value, Verdict};
use crate::narration;
use crate::scenario::Run;
use crate::stage::Change;
use crate::trace::Trace;

pub fn render(walkthrough: &Walkthrough, variant: Option<&str>) -> String {
    let mut lines = vec![walkthrough.title().to_owned()];
    for nth in walkthrough.selected(variant) {
        let run = &walkthrough.scenario.runs[nth];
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
            lines.extend(step(walkthrough, nth, index));
        }
    }
    // The key step stands for all, as every step's list would bury the story.
    if let Some((run, trace, verdicts)) =
        walkthrough.selected(variant).next().map(|nth| walkthrough.judged(nth))
    {
        let key = run.key_step();
        let whose = if walkthrough.selected(variant).count() > 1 { " of the main run" } else { "" };
        lines.push(format!(
            "\nWhat holds after step {}{whose}. `--step ID` lists it for any other.",
            key + 1
        ));
        lines.extend(expectations(run, trace, verdicts, key));
    }
    join(&lines)
}

pub fn render_step(walkthrough: &Walkthrough, index: usize, nth: usize) -> String {
    let (run, trace, verdicts) = walkthrough.judged(index);
    let mut lines = vec![walkthrough.title_of(run).to_owned()];
    lines.extend(step(walkthrough, index, nth));
    lines.push("\nWhat holds after it:".to_owned());
    lines.extend(expectations(run, trace, verdicts, nth));
    join(&lines)
}

/// Every subject and field at the end of a step, as lines that pass.
fn expectations(run: &Run, trace: &Trace, verdicts: &Verdicts, index: usize) -> Vec<String> {
    const RECORDS: i64 = 4;
    let step = &run.steps[index];
    let mut lines = Vec::new();
    for (cluster, states) in trace.clusters.iter().enumerate() {
        let now = &states[step.end()];
        let mut subjects = now.subjects();
        subjects.extend((cluster == 0).then_some(Subject::Clock));
        for (id, view) in now.partitions.iter().filter(|(_, view)| view.is_online) {
            let last = view.log.between(view.log.end + -RECORDS, view.log.end);
            subjects.extend(last.map(|record| Subject::Record(id.clone(), record.offset)));
        }
        subjects.extend(now.share_records().take(4 * RECORDS as usize));
        subjects.sort();
        for subject in subjects {
            let queries: Vec<Query> = now.queries(&subject).collect();
            let assertion = |query: &Query| match now.read(query, &states[step.start]) {
                Value::List(items) if items.len() > Value::LONGEST_LIST => {
                    format!("{}.count={}", query.field, items.len())
                }
                value => format!("{}={value}", query.field),
            };
            lines.extend(expect(&queries[0].label(), queries.iter().map(assertion)));
        }
    }
    lines.extend(expect(
        "invariant",
        verdicts
            .iter()
            .map(|(invariant, judgements)| format!("{invariant}={}", judgements[index].verdict)),
    ));
    lines
}

/// As many lines about one subject as its claims need.
fn expect(subject: &str, assertions: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for assertion in assertions {
        match lines.last_mut() {
            Some(line) if line.len() + assertion.len() < 100 => *line += &format!(" {assertion}"),
            _ => lines.push(format!("  expect {subject} {assertion}")),
        }
    }
    lines
}

fn join(lines: &[String]) -> String {
    let text = lines.join("\n") + "\n";
    // A record's value must not be able to steer the terminal.
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

fn step(walkthrough: &Walkthrough, nth: usize, index: usize) -> Vec<String> {
    let (run, trace, verdicts) = walkthrough.judged(nth);
    let step = &run.steps[index];
    let key = if step.key { ", the key step" } else { "" };
    let mut lines = vec![format!("\n{}. {} (#{}{key})", index + 1, step.title, step.id)];
    for event in trace.events_between(step.start, step.end()) {
        lines.push(format!(
            "  {:>10}  {}: {}",
            trace.clock.show_exactly(event.time),
            narration::subject(event),
            narration::action(event)
        ));
        lines.extend(narration::caller(event).map(|caller| format!("  {:>10}    → {caller}", "")));
    }
    let changes = walkthrough.scene(nth, index).changes();
    lines.extend(changes.iter().map(|Change { label, before, after, .. }| {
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
