//! The metrics that an operator would see move, summed over the cluster.

use crate::stage::Scene;
use crate::stage::memory::Ever;
use crate::stage::panel::{Block, Columns, Fact, Panel, PanelId};
use crate::trace::{PartitionView, Snapshot};

type Metric = (&'static str, fn(&Snapshot) -> Option<i64>);

const METRICS: [Metric; 6] = [
    ("UnderReplicatedPartitions", |now| {
        led(now, |view| view.isr.len() + view.adding.len() < view.replicas.len())
    }),
    ("AtMinIsrPartitionCount", |now| led(now, |view| view.isr.len() == view.min_isr)),
    ("UnderMinIsrPartitionCount", |now| led(now, |view| view.isr.len() < view.min_isr)),
    ("OfflinePartitionsCount", |now| {
        Some(now.partitions.values().filter(|view| view.leader.is_none()).count() as i64)
    }),
    ("ReassigningPartitions", |now| {
        led(now, |view| !view.adding.is_empty() || !view.removing.is_empty())
    }),
    ("ActiveControllerCount", |now| Some(now.quorum.active.is_some().into())),
];
const LAG: Metric = ("LAG (kafka-consumer-groups.sh)", lag);

/// Each leader reports on its own partitions, so one without a live leader counts nowhere.
fn led(now: &Snapshot, wanted: fn(&PartitionView) -> bool) -> Option<i64> {
    Some(now.partitions.values().filter(|view| view.is_online && wanted(view)).count() as i64)
}

fn lag(now: &Snapshot) -> Option<i64> {
    let committed = now.groups.values().flat_map(|group| &group.committed);
    // A sum that left out a partition without a leader would read as a fall.
    let lags = committed.map(|(id, offset)| Some(now.online(id)?.hw - *offset));
    lags.reduce(|sum, lag| Some(sum? + lag?))?
}

/// The brokers' metrics that move at some step, with the groups' lag beside them.
pub fn panel(scene: Scene) -> Option<Panel> {
    let moves = |(name, read): &Metric| {
        let moves = |step: Scene| read(step.before) != read(step.after);
        scene.ever(Ever::MetricMoves(name), || scene.every_step().any(moves))
    };
    let mut shown: Vec<Metric> = METRICS.into_iter().filter(moves).collect();
    // A topic that is merely created or deleted moves this one.
    if shown.iter().all(|(name, _)| name.starts_with("AtMinIsr")) {
        return None;
    }
    shown.extend(Some(LAG).filter(moves));
    let facts = shown
        .iter()
        .map(|(name, read)| Fact::changing(name, read(scene.before), read(scene.after)))
        .collect();
    let changed = shown.iter().any(|(_, read)| read(scene.before) != read(scene.after));
    Some(
        Panel::new(PanelId::Metrics, "Metrics")
            .changed(changed)
            .with(Block::Facts(Columns::Metrics, facts)),
    )
}
