//! What shows of a step's panels while they are folded away.

use super::phrase::{Phrase, Tone, plain, toned};
use super::{Panel, PanelId};
use crate::kafka::{qualified, words};

/// More would not fit one line.
const MOST_KINDS: usize = 5;

/// The note of a partition or group, and first of one that the step changed.
pub fn context(panels: &[Panel]) -> Phrase {
    let is_telling = |panel: &&Panel| {
        matches!(panel.id, PanelId::Partition(_) | PanelId::Group(_)) && !panel.note.is_empty()
    };
    let line = |panel: &Panel| {
        let name = qualified(panel.cluster.as_ref(), panel.name.as_ref()?);
        Some(plain(format!("{name} · ")) + panel.note.clone())
    };
    let first = panels.iter().filter(is_telling).min_by_key(|panel| !panel.changed);
    first.and_then(line).unwrap_or_default()
}

/// Such as "1 change, producers, metrics".
pub fn contents(changes: usize, panels: &[Panel]) -> Phrase {
    let mut kinds = Vec::new();
    for kind in panels.iter().map(|panel| kind(&panel.id)) {
        kinds.extend((!kinds.contains(&kind)).then_some(kind));
    }
    if kinds.len() > MOST_KINDS {
        kinds.splice(MOST_KINDS - 1.., ["and more"]);
    }
    let differing = panels.iter().filter(|panel| panel.differs).count();
    let differing = (differing > 0).then(|| {
        toned(Tone::Open, format!("{} not as published", words::count(differing, "panel")))
    });
    let changes = (changes > 0).then(|| plain(words::count(changes, "change")));
    Phrase::join(differing.into_iter().chain(changes).chain(kinds.into_iter().map(plain)), ", ")
}

fn kind(id: &PanelId) -> &'static str {
    match id {
        PanelId::Chart => "the chart’s numbers",
        PanelId::Quorum => "controllers",
        PanelId::Group(_) => "groups",
        PanelId::Overview | PanelId::Partition(_) => "partitions",
        PanelId::SharePartition(..) => "share partitions",
        PanelId::Mirror(..) => "mirrors",
        PanelId::Consumers | PanelId::InputProgress(..) => "consumers",
        PanelId::Producers => "producers",
        PanelId::Effects(_) => "processing",
        PanelId::Metrics => "metrics",
        PanelId::Transaction(_) => "transactions",
        PanelId::Acls => "ACLs",
        PanelId::Network => "network",
        PanelId::Sequence => "sequence",
    }
}
