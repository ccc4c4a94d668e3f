//! The controller quorum, and the brokers as the controller sees them.

use crate::kafka::{BrokerState, ControllerId};
use crate::stage::Scene;
use crate::stage::drawing::Glyph;
use crate::stage::panel::phrase::{Tone, plain, toned};
use crate::stage::panel::{Block, Panel, PanelId, Server, ServerState};
use crate::trace::{BrokerView, QuorumView};

/// Shown in a run in which a controller ever goes down.
pub fn panel(scene: Scene) -> Option<Panel> {
    scene.lines().find(|line| line.action.moves_quorum())?;
    let (before, quorum) = (scene.before, &scene.after.quorum);
    let alive =
        format!("{} of {} alive, {} needed", quorum.voters.len(), quorum.size, quorum.majority());
    let note = match quorum.voters.len() >= quorum.majority() {
        true => plain(alive),
        false => toned(Tone::Loss, "no majority") + " · " + plain(alive),
    };
    let controllers = scene.setup.controllers();
    let controllers =
        controllers.map(|id| server(id, voter(quorum, id), voter(&before.quorum, id)));
    let panel = Panel::new(PanelId::Quorum, "Controller quorum")
        .styled_note(note)
        .changed(before.quorum != *quorum)
        .with(Block::Servers(controllers.collect()));
    if !scene.lines().any(|line| line.action.on_brokers().is_some()) {
        return Some(panel);
    }
    let brokers = scene.after.brokers.iter();
    let brokers = brokers.map(|(id, view)| server(id, broker(*view), broker(before.brokers[id])));
    Some(panel.with(Block::Servers(brokers.collect())))
}

fn voter(quorum: &QuorumView, id: ControllerId) -> ServerState {
    let (glyph, tone, word) = match quorum.voters.contains(&id) {
        true if quorum.active == Some(id) => (Glyph::Leader, Tone::Plain, "active"),
        true => (Glyph::InSync, Tone::Plain, "voter"),
        false => (Glyph::Cross, Tone::Loss, "down"),
    };
    ServerState { glyph, tone, word }
}

fn broker(view: BrokerView) -> ServerState {
    let (glyph, tone, word) = match view.state {
        BrokerState::Down if view.is_new => (Glyph::OutOfSync, Tone::Aside, "not started"),
        BrokerState::Down if view.fenced => (Glyph::Cross, Tone::Loss, "down, fenced"),
        BrokerState::Down => (Glyph::Cross, Tone::Loss, "down, not fenced"),
        BrokerState::Fenced => (Glyph::OutOfSync, Tone::Open, "fenced"),
        BrokerState::Running if view.isolated => (Glyph::Paused, Tone::Open, "cut off"),
        BrokerState::Running => (Glyph::InSync, Tone::Plain, "running"),
    };
    ServerState { glyph, tone, word }
}

fn server(name: impl ToString, state: ServerState, was: ServerState) -> Server {
    Server { name: name.to_string(), state, has_changed: state != was }
}
