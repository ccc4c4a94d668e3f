//! What was done in a step and what the callers can tell, in sentences.

use super::Scene;
use super::calls::Failure;
use super::captions::cluster;
use super::panel::phrase::{Phrase, Span, Style, plain, styled};
use crate::kafka::words;
use crate::narration::{self, quote_values};
use crate::scenario::{Action, Line};
use crate::trace::event::{Actor, Event, Insight};

const MOST_SENTENCES: usize = 3;
const MOST_CALLERS: usize = 2;
const MOST_LINES: usize = 8;

pub fn who_knows(scene: Scene) -> [(&'static str, Phrase); 2] {
    [
        ("What the cluster knows", plain(cluster(scene, MOST_SENTENCES))),
        ("What the caller knows", callers(scene)),
    ]
}

/// What each line of the step did, what failed, and where that leaves the cluster.
pub fn narrate(scene: Scene) -> Phrase {
    let lines = scene.events.chunk_by(|a, b| a.snapshot == b.snapshot);
    let sentence = |events: &[Event]| {
        let action = narration::action(&events[0]);
        let mut letters = action.chars();
        let action: String =
            letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
        let (actor, name) = (&events[0].actors[0], narration::actor(&events[0].actors[0]));
        let actor = match narration::takes_article(actor) {
            true => plain(format!("The {name}")),
            false => styled(Style::Actor, name),
        };
        actor + plain(format!(" {action}."))
    };
    let mut told: Vec<Phrase> = lines.clone().take(MOST_LINES).map(sentence).collect();
    told.extend((lines.count() > MOST_LINES).then(|| plain("The script goes on.")));
    told.extend(scene.every_cluster().flat_map(Scene::failures).map(failure));
    told.push(plain(cluster(scene, 1)));
    Phrase::join(told, " ")
}

fn failure(Failure { caller, exceptions, unsent }: Failure) -> Phrase {
    let sends = match unsent.len() {
        0 => String::new(),
        1 => format!("The send of {} fails: ", quote_values(unsent)),
        _ => format!("The sends of {} fail: ", quote_values(unsent)),
    };
    plain(sends)
        + styled(Style::Actor, caller)
        + plain(format!(" gets {}.", words::list(exceptions)))
}

/// The last thing that each of the latest callers learnt.
fn callers(scene: Scene) -> Phrase {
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
        styled(Style::Actor, actors) + ": " + plain(narration::insight(caller))
    };
    let is_call = |line: &Line| matches!(line.action, Action::Call(..) | Action::Admin(_));
    match latest.is_empty() {
        true if scene.step.actions.iter().any(is_call) => plain("Nothing new."),
        true => plain("Nothing new. No call was made, and none returned."),
        false => Phrase::join(latest.iter().rev().map(line), Span::LineBreak),
    }
}
