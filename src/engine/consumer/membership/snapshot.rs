//! What a classic group's leader knew when it assigned, and which changes to that make it rejoin.

use super::MemberState;
use crate::engine::consumer::Consumer;
use crate::engine::metadata::Image;
use crate::engine::runtime::{Alarm, Cause, Context, Lean};
use crate::kafka::settings::Setting;
use crate::kafka::{Behaviour, BrokerId, Duration, Name, PartitionId, Time};
use crate::small::SmallMap;
use crate::trace::event::MemberEvent;

pub struct MetadataSnapshot {
    /// Those of all members.
    topics: Vec<Name>,
    image: Image,
}

/// Java renews its snapshot only with new metadata. So one that it assigns with can still have a
/// topic that the group has given up, and then differs from the next.
#[derive(Clone, Copy)]
pub struct Surplus {
    since: Time,
    /// When its metadata is too old.
    due: Time,
}

/// How soon a pattern's member asks for metadata again while it joins.
const REFRESH_BACKOFF: Duration = Duration(100);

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
    fn has_refreshed_since(&self, cx: &Context, since: Time) -> bool {
        let age = self.app.settings.duration(Setting::MetadataMaxAgeMs);
        self.process.metadata.last_refresh(cx.now(), age) > since
    }

    fn has_renewed(&self, cx: &Context, surplus: Surplus) -> bool {
        surplus.due <= cx.now() || self.has_refreshed_since(cx, surplus.since)
    }

    /// Whether it gets new metadata between its join and its assignment for these topics.
    fn refreshes_in_join(&self, cx: &Context, topics: &[Name], is_alone: bool) -> bool {
        let (membership, metadata) = (&self.process.membership, &self.process.metadata);
        let own = self.subscribed_topics();
        let is_asked = |it: &&Name| !self.matches_pattern() || metadata.image.topic_id(it) > 0;
        // How long others take to join depends on their heartbeats.
        let is_quick = match is_alone {
            true => cx.now() - membership.joins_since < REFRESH_BACKOFF,
            false => cx.chance.of(Cause::Connections) == Some(Lean::Early),
        };
        topics.iter().any(|topic| !own.contains(topic))
            || metadata.is_unsatisfied(membership.watched.iter().chain(&own).filter(is_asked))
            || (self.matches_pattern() && !is_quick)
            || self.has_refreshed_since(cx, membership.joins_since)
    }

    fn surplus(&self, cx: &mut Context, topics: &[Name], is_alone: bool) -> Option<Surplus> {
        if self.is_librdkafka() || self.refreshes_in_join(cx, topics, is_alone) {
            return None;
        }
        let membership = &self.process.membership;
        if membership.watched.iter().all(|topic| topics.contains(topic)) {
            return membership.surplus.filter(|it| !self.has_renewed(cx, *it));
        }
        let (setting, now) = (Setting::MetadataMaxAgeMs, cx.now());
        let age = self.app.settings.duration(setting);
        let start = self.process.metadata.last_refresh(now, age);
        let due = cx.chance.turn_after(setting, now, start, age);
        cx.after(due - now, Alarm::Backoff);
        Some(Surplus { since: now, due })
    }

    pub(super) fn take_snapshot(&mut self, cx: &mut Context, topics: Vec<Name>, is_alone: bool) {
        self.process.membership.surplus = self.surplus(cx, &topics, is_alone);
        self.process.membership.watched = topics.clone();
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
        let has_renewed =
            self.process.membership.surplus.is_some_and(|it| self.has_renewed(cx, it));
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
            _ if has_renewed => MemberEvent::SeesFewerTopics,
            _ => return,
        };
        cx.tell(event);
        membership.surplus = None;
        (membership.assigned_for, membership.state) = (None, MemberState::MustRejoin);
    }
}
