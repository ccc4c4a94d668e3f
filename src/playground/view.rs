//! All that the page shows of a story at one step.

use serde_json::{Value as Json, json};
use strum::IntoEnumIterator;

use super::played::Played;
use super::{actions, controls, differences, prose};
use crate::check::{self, agreement};
use crate::kafka::{Invariant, Verdict};
use crate::scenario::{Run, Step};
use crate::stage::{Scene, Venue};
use crate::trace::Trace;
use crate::walkthrough::script_html;

const MOST_PROBLEMS: usize = 50;

pub fn of(own: &Played, published: &Played, index: usize) -> Json {
    let mut problems = Vec::from_iter(&own.problems);
    problems.sort_by_key(|problem| problem.severity);
    let problems: Vec<Json> =
        problems.iter().take(MOST_PROBLEMS).map(|problem| own.describe(problem)).collect();
    let Some(((run, trace), walkthrough)) = own.run().zip(own.walkthrough.as_ref()) else {
        return json!({ "problems": problems, "run": null });
    };
    let is_published = published.run().is_some_and(|(old, _)| essence(old) == essence(run));
    let counterpart = |step: &Step| {
        let (old, old_trace) = published.run()?;
        Some((old, old_trace, old.find_step(Some(&step.id))?))
    };
    let differences = |step: &Step| match counterpart(step).filter(|_| !is_published) {
        Some((old, old_trace, nth)) => {
            differences::between((old_trace, &old.steps[nth]), (trace, step))
        }
        None => Vec::new(),
    };
    let summary = |step: &Step| json!({ "id": step.id, "title": step.title, "isOwn": counterpart(step).is_none(), "differs": !differences(step).is_empty() });
    let (step, scene) = (&run.steps[index], Scene::new(run, trace, index));
    let state = match counterpart(step).filter(|_| !is_published) {
        Some((old, old_trace, nth)) => scene.render_against(Scene::new(old, old_trace, nth)),
        None => scene.render(Venue::Page),
    };
    // Words that the reader wrote still apply. The author's may not, nor may a variant's earlier ones.
    let is_authors = |words| published.authors_prose.iter().any(|old| old.is_same_as(words));
    let was_shown = |words| {
        counterpart(step).is_some_and(|(old, _, nth)| {
            old.steps[nth].prose.as_ref().is_some_and(|old| old.is_same_as(words))
        })
    };
    let words = step.prose.as_ref().filter(|words| {
        !words.0.is_empty() && (!is_authors(words) || (is_published && was_shown(words)))
    });
    let run = json!({
        "title": walkthrough.title_of(run),
        "variant": run.variant_id(),
        "variants": own.variants,
        "isPublished": is_published,
        "steps": run.steps.iter().map(summary).collect::<Vec<_>>(),
        "index": index,
        "time": trace.time(step.end()).to_string(),
        "captionHtml": words.map_or_else(|| scene.caption(), |words| prose::render(words, step, trace)),
        "scriptHtml": script_html(step.actions.iter().map(|line| &own.source.text[line.span.range()])),
        "stateHtml": state,
        "differences": differences(step),
        "broken": broken_beliefs(run, trace, step),
        "actors": actions::actors(run),
        "controls": controls::of(run, published),
    });
    json!({ "problems": problems, "run": run })
}

/// All that decides what happens in a run.
fn essence(run: &Run) -> (Json, Vec<bool>) {
    let guards = run.setups.iter().flat_map(|setup| setup.mirrors()).map(|(_, route)| route.guard);
    (
        agreement::plan(&run.setups, run.actions().map(|line| (line.cluster, &line.action))),
        guards.collect(),
    )
}

fn broken_beliefs(run: &Run, trace: &Trace, step: &Step) -> Vec<Json> {
    let judged = Invariant::iter()
        .map(|invariant| (invariant, check::judge(invariant, run, trace, step.end())));
    let broken = judged.filter(|(_, judgement)| judgement.verdict == Verdict::Broken);
    broken
        .map(|(invariant, judgement)| json!({ "claim": invariant.claim(), "why": judgement.why }))
        .collect()
}
