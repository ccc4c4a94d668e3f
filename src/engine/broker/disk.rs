//! A broker's disk. It holds the segments of the script's topics, and nothing else counts.

use super::Broker;
use crate::engine::runtime::Context;
use crate::kafka::PartitionId;

#[derive(Clone, Copy, Default)]
pub struct Disk {
    pub size: Option<usize>,
    /// Whether a write has failed for lack of space.
    pub is_full: bool,
}

impl Disk {
    pub fn new(size: Option<usize>) -> Disk {
        Disk { size, is_full: false }
    }
}

impl Broker {
    /// How many bytes it can still write to a partition.
    pub(super) fn room(&self, cx: &Context, id: &PartitionId) -> usize {
        let is_counted = |id: &PartitionId| !cx.metadata().is_internal(id);
        let Some(size) = self.disk.size.filter(|_| is_counted(id)) else { return usize::MAX };
        let logs = self.replicas.iter().filter(|(id, _)| is_counted(id));
        logs.map(|(_, replica)| replica.log.contents().bytes()).fold(size, usize::saturating_sub)
    }
}
