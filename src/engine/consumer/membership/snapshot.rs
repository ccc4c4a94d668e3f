//! What a classic group's leader knew when it assigned, and which changes to that make it rejoin.

use super::MemberState;
use crate::engine::consumer::Consumer;
use crate::engine::metadata::Image;
use crate::engine::runtime::{Cause, Context, Lean};
use crate::kafka::settings::Setting;
use crate::kafka::{Behaviour, BrokerId, Name, PartitionId};
use crate::small::SmallMap;
use crate::trace::event::MemberEvent;

pub struct MetadataSnapshot {
    /// Those of all members.
    topics: Vec<Name>,
    image: Image,
}

/// Each replica's rack. A client is not told that of a fenced broker.
type Racks = SmallMap<BrokerId, Option<&'static Name>>;

fn racks(image: &Image, id: &PartitionId) -> Racks {
    let replicas = image.partition(id).into_iter().flat_map(|partition| &partition.replicas);
    replicas.map(|it| (*it, it.rack().filter(|_| !image.fenced.contains(it)))).collect()
}

/// Whether every rack of `one` is also among those of `other`.
fn is_accounted_for(cx: &Context, one: &Racks, other: &Racks) -> bool {
    let overlooks_offline = cx.setup.cluster.release.has(Behaviour::OverlooksOfflineRacks);
    one.iter().all(|(broker, rack)| {
        other.values().any(|it| it == rack)
            || (overlooks_offline && (rack.is_none() || other.contains_key(broker)))
    })
}

impl MetadataSnapshot {
    /// Brokers that go or return together do so one by one, and a leader may assign in between.
    /// This is the next of them, if chance has it so.
    fn seen_late(&self, cx: &Context, now: &Image) -> Option<BrokerId> {
        let is_early = cx.chance.of(Cause::LastHeartbeat) == Some(Lean::Early);
        let differs = |it: &BrokerId| self.image.fenced.contains(it) != now.fenced.contains(it);
        cx.setup.brokers().filter(differs).nth(1).filter(|_| is_early)
    }
}

impl Consumer {
    pub(super) fn take_snapshot(&mut self, topics: Vec<Name>) {
        let mut image = self.process.metadata.image.clone();
        if let Some(broker) = self.process.membership.seen_late.take()
            && image.fenced.remove(&broker).is_none()
        {
            image.fenced.insert(broker);
        }
        self.process.membership.assigned_for = Some(MetadataSnapshot { topics, image });
    }

    pub(super) fn follow_metadata(&mut self, cx: &mut Context) {
        let watches_racks =
            !self.is_librdkafka() && self.app.settings.is_given(Setting::ClientRack);
        let (membership, now) = (&mut self.process.membership, &self.process.metadata.image);
        let is_stable = membership.state == MemberState::Stable;
        let Some(snapshot) = membership.assigned_for.as_ref().filter(|_| is_stable) else { return };
        let MetadataSnapshot { topics, image } = snapshot;
        let has_moved = |id: &PartitionId| {
            let (old, new) = (racks(image, id), racks(now, id));
            !is_accounted_for(cx, &old, &new) || !is_accounted_for(cx, &new, &old)
        };
        let event = match now.partitions_of(topics) {
            partitions if partitions != image.partitions_of(topics) => {
                MemberEvent::SeesPartitionsChange
            }
            partitions if watches_racks && partitions.iter().any(has_moved) => {
                membership.seen_late = snapshot.seen_late(cx, now);
                MemberEvent::SeesRacksChange
            }
            _ => return,
        };
        cx.tell(event);
        (membership.assigned_for, membership.state) = (None, MemberState::MustRejoin);
    }
}
