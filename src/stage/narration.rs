//! What was done in a step and what the callers can tell, in sentences.

use super::Scene;
use super::calls::Failure;
use super::captions::cluster;
use super::markup::{element, escape, text};
use crate::kafka::words;
use crate::narration::{self, quote_values};
use crate::scenario::{Action, Line};
use crate::trace::event::{Actor, Event, Insight};

const MOST_SENTENCES: usize = 3;
const MOST_CALLERS: usize = 2;
const MOST_LINES: usize = 8;

pub fn who_knows(scene: Scene) -> String {
    let half = |label: &str, html: String| {
        element("div", "", text("p", "label", label) + &element("p", "", html))
    };
    element(
        "div",
        "pane knows",
        half("What the cluster knows", escape(cluster(scene, MOST_SENTENCES)))
            + &half("What the caller knows", callers(scene)),
    )
}

/// What each line of the step did, what failed, and where that leaves the cluster.
pub fn narrate(scene: Scene) -> String {
    let lines = scene.events.chunk_by(|a, b| a.snapshot == b.snapshot);
    let sentence = |events: &[Event]| {
        let action = narration::action(&events[0]);
        let mut letters = action.chars();
        let action: String =
            letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
        let (actor, name) = (&events[0].actors[0], narration::actor(&events[0].actors[0]));
        let actor = match narration::takes_article(actor) {
            true => escape(format!("The {name}")),
            false => text("em", "", name),
        };
        format!("{actor} {}. ", escape(action))
    };
    let mut told: String = lines.clone().take(MOST_LINES).map(sentence).collect();
    if lines.count() > MOST_LINES {
        told += "The script goes on. ";
    }
    told.extend(scene.every_cluster().flat_map(Scene::failures).map(failure));
    element("p", "", told + &escape(cluster(scene, 1)))
}

fn failure(Failure { caller, exceptions, unsent }: Failure) -> String {
    let (caller, exceptions) = (text("em", "", caller), words::list(exceptions));
    let sends = if unsent.len() == 1 { "send" } else { "sends" };
    let verb = if unsent.len() == 1 { "fails" } else { "fail" };
    match unsent.is_empty() {
        true => format!("{caller} gets {exceptions}. "),
        false => {
            let values = escape(quote_values(unsent));
            format!("The {sends} of {values} {verb}: {caller} gets {exceptions}. ")
        }
    }
}

/// The last thing that each of the latest callers learnt.
fn callers(scene: Scene) -> String {
    let mut latest: Vec<(&Event, &Insight)> = Vec::new();
    // Retries go on in the background after a call has thrown, and must not hide that.
    let is_hidden = |actor: &Actor, caller: &Insight| {
        matches!(caller, Insight::RequestRetryUnseen | Insight::ResultUnseen)
            && scene.events.iter().any(|event| event.throws() && event.actors[0].is(actor))
    };
    for event in scene.events.iter().rev() {
        if let Some(caller) = &event.caller
            && !is_hidden(&event.actors[0], caller)
            && latest.len() < MOST_CALLERS
            && latest.iter().all(|(later, _)| !later.actors[0].is(&event.actors[0]))
        {
            latest.push((event, caller));
        }
    }
    let line = |(event, caller): &(&Event, &Insight)| {
        let actors = words::list(event.actors.iter().map(narration::actor));
        format!("{}: {}", text("em", "", actors), escape(narration::insight(caller)))
    };
    let is_call = |line: &Line| matches!(line.action, Action::Call(..) | Action::Admin(_));
    match latest.is_empty() {
        true if scene.step.actions.iter().any(is_call) => "Nothing new.".to_owned(),
        true => "Nothing new. No call was made, and none returned.".to_owned(),
        false => latest.iter().rev().map(line).collect::<Vec<_>>().join("<br/>"),
    }
}
