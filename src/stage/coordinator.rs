//! A transaction: what its coordinator decided, where its markers are, and what its producer knows.

use super::Scene;
use super::markup::{element, text};
use super::memory::Ever;
use super::panel::{Panel, fact};
use super::svg::{Glyph, Svg};
use crate::kafka::{Decision, Name, Outcome, TransactionState, words};
use crate::trace::{Participant, ProducerView, Snapshot, TransactionView};

pub fn panels(scene: Scene) -> Vec<Panel> {
    let is_used = |id: &&Name| {
        let mut views = scene.states().filter_map(|state| state.transactions.get(*id));
        let is_used = || views.any(|view| view.state != TransactionState::Empty);
        scene.ever(Ever::Transacts((*id).clone()), is_used)
    };
    let all = &scene.last().transactions;
    let ids = all.keys().filter(|id| all.len() == 1 || is_used(id));
    ids.filter_map(|id| Some(panel(scene, id, scene.after.transactions.get(id)?))).collect()
}

fn tone(decision: Option<Decision>) -> &'static str {
    match decision {
        Some(Decision::Commit) => "done",
        Some(Decision::Abort) => "loss",
        None => "open",
    }
}

fn panel(scene: Scene, id: &Name, transaction: &TransactionView) -> Panel {
    let state = transaction.state;
    let state_tone = if state == TransactionState::Empty { "" } else { tone(state.decision()) };
    let decision = match state.decision() {
        Some(decision) => decision.to_string(),
        None if state == TransactionState::Ongoing => "undecided".to_owned(),
        None => "none".to_owned(),
    };
    let mut facts = fact("State", state, state_tone) + &fact("Decision", decision, "");
    facts += &element(
        "div",
        "",
        text("dt", "", "Progress") + &element("dd", "", track(state, state_tone)),
    );
    let is_known = |view: &ProducerView| view.epoch.is_some() || view.outcome.is_some();
    let mut producers: Vec<_> = scene
        .after
        .producers
        .iter()
        .filter(|(_, view)| view.transactional_id.as_ref() == Some(id))
        .collect();
    // One that has never started has nothing to believe.
    if producers.iter().any(|(_, view)| is_known(view)) {
        producers.retain(|(_, view)| is_known(view));
    }
    let mut changed = scene
        .before
        .transactions
        .get(id)
        .is_none_or(|old| (old.state, old.stamp) != (state, transaction.stamp));
    for (nth, (name, producer)) in producers.into_iter().enumerate() {
        changed |= scene.before.producers[name].outcome != producer.outcome;
        facts += &knowledge(name, producer);
        if nth == 0 {
            facts +=
                &element("div", "", text("dt", "", "Markers") + &markers(scene.after, transaction));
        }
    }
    // Each decision raises the epoch.
    let epoch = transaction.stamp.epoch;
    let epoch = if state.decision().is_some() { epoch.next() } else { epoch };
    Panel::new("Transaction coordinator")
        .name(id)
        .note(format!("epoch {epoch}"))
        .changed(changed)
        .html(element("dl", "facts transaction", facts))
}

fn knowledge(name: &Name, producer: &ProducerView) -> String {
    let response = match (producer.end_response, producer.outcome) {
        (Some(Ok(())), _) => "success".to_owned(),
        (Some(Err(code)), _) => code.to_string(),
        (None, Some(Outcome::Unknown)) => "awaited".to_owned(),
        (None, _) => "none".to_owned(),
    };
    let (outcome, tone) = match producer.outcome {
        None => ("none is open", ""),
        Some(Outcome::Open) => ("it is open", "open"),
        Some(Outcome::Unknown) => ("it could go either way", "open"),
        Some(Outcome::Committed) => ("it committed", "done"),
        Some(Outcome::Aborted) => ("it aborted", "loss"),
    };
    fact(format!("{} believes", words::clip(name, 14)), outcome, tone)
        + &fact("EndTxn response", response, "")
}

fn markers(now: &Snapshot, transaction: &TransactionView) -> String {
    let marker = |(participant, acknowledged): (&Participant, &bool)| {
        let (name, place) = match participant {
            Participant::Offsets(group) => {
                (format!("{group} offsets"), acknowledged.then(|| "written".to_owned()))
            }
            Participant::Partition(id) => {
                let partition = &now.partition(id);
                let place = partition.log.endings.get(&transaction.stamp).map(|ending| {
                    format!(
                        "at {}{}",
                        ending.offset,
                        if ending.offset < partition.hw { "" } else { ", not replicated" }
                    )
                });
                (id.to_string(), place)
            }
        };
        let waiting = match transaction.state.decision() {
            Some(_) if *acknowledged => "never written",
            Some(_) => "on its way",
            None => "none yet",
        };
        element(
            "dd",
            "",
            format!(
                "{} {}",
                text("span", "aside", name),
                text("span", "", place.as_deref().unwrap_or(waiting))
            ),
        )
    };
    let mut markers: Vec<String> = transaction.participants.iter().take(4).map(marker).collect();
    match transaction.participants.len() {
        0 => markers.push(text("dd", "", "none")),
        all @ 5.. => markers.push(text("dd", "aside", format!("and {} more", all - 4))),
        _ => {}
    }
    markers.concat()
}

/// The coordinator's four stages, with the current one marked.
fn track(state: TransactionState, tone: &str) -> String {
    const STAGES: [&str; 4] = ["Empty", "Ongoing", "Prepare", "Complete"];
    const PITCH: i32 = 72;
    let (current, glyph) = match state {
        TransactionState::Empty => (0, Glyph::InSync),
        TransactionState::Ongoing => (1, Glyph::Open),
        _ if state.decision() == Some(Decision::Commit) => {
            (3 - i32::from(state.is_completing()), Glyph::Tick)
        }
        _ => (3 - i32::from(state.is_completing()), Glyph::Cross),
    };
    let mut svg = Svg::default();
    for (stage, nth) in STAGES.iter().zip(0..) {
        let x = nth * PITCH;
        if nth < 3 {
            svg.path(
                if nth < current { "track" } else { "track ahead" },
                format!("M{} 7.5h{}", x + 16, PITCH - 20),
            );
        }
        let (class, glyph) = match nth.cmp(&current) {
            std::cmp::Ordering::Less => ("role".to_owned(), Glyph::InSync),
            std::cmp::Ordering::Equal => (format!("role current {tone}"), glyph),
            std::cmp::Ordering::Greater => ("role muted".to_owned(), Glyph::Ring),
        };
        svg.group(&class, "", |svg| {
            svg.glyph(glyph, (x, 1));
            svg.text("small", (x, 28), stage);
        });
    }
    svg.finish(
        3 * PITCH + 60,
        32,
        &format!("Stage {} of 4: {}", current + 1, STAGES[current as usize]),
    )
}
