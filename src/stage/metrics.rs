//! The brokers' metrics that an operator would see move, summed over the cluster.

use super::Scene;
use super::markup::element;
use super::panel::{Panel, changing_fact};
use crate::trace::Snapshot;

const NAMES: [&str; 3] =
    ["UnderReplicatedPartitions", "AtMinIsrPartitionCount", "UnderMinIsrPartitionCount"];

fn read(now: &Snapshot) -> [usize; 3] {
    let partitions = || now.partitions.values();
    [
        partitions().filter(|view| view.isr.len() <= view.followers.len()).count(),
        partitions().filter(|view| view.isr.len() == view.min_isr).count(),
        partitions().filter(|view| view.isr.len() < view.min_isr).count(),
    ]
}

/// Shown in a run in which a replica ever drops out of sync.
pub fn panel(scene: Scene) -> Option<Panel> {
    scene.every_step().find(|step| read(step.after)[0] > 0)?;
    let (before, after) = (read(scene.before), read(scene.after));
    let facts: String =
        (0..3).map(|nth| changing_fact(NAMES[nth], Some(before[nth]), Some(after[nth]))).collect();
    Some(Panel::new("Metrics").changed(before != after).html(element("dl", "facts metrics", facts)))
}
