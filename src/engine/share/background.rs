//! After an empty poll a share consumer goes on fetching by itself, until it acquires something.
//!
//! Follows `fetchMoreRecords` in `ShareConsumeRequestManager`. Kafka's client asks again and again.
//! Here it asks only when the cluster is at rest and a leader has something for it, so that an idle
//! group makes no events. Which of several waiting members wins is chance in Kafka, and here the
//! first by name.

use super::ShareConsumer;
use super::consumer::has_acquired;
use super::window::{self, Rules};
use crate::engine::broker::Broker;
use crate::engine::client::Phase;
use crate::engine::runtime::{Context, Fetched, Party};
use crate::engine::world::{ClientHost, Program, World};
use crate::kafka::{Api, BrokerId, Name, Offset, PartitionId, Permission, Traffic};
use crate::small::{SmallMap, SmallSet};
use crate::trace::event::{OffsetRuns, ShareConsumerEvent};

/// A partition in which a fetch would acquire records, or have the group's state loaded.
#[derive(PartialEq)]
pub struct Offer {
    partition: PartitionId,
    leader: BrokerId,
    /// None while the state is not loaded.
    next: Option<Offset>,
    readable: Offset,
}

impl World<'_> {
    /// Lets one waiting share consumer fetch, and tells whether one did.
    pub fn fetch_in_background(&mut self) -> bool {
        let waits = |(name, host): &(&Name, &ClientHost)| {
            let Program::ShareConsumer(member) = &host.program else { return false };
            let is_free = member.app.phase == Phase::Running && member.app.blocked.is_none();
            member.process.waiting.is_some() && is_free && !is_held(&self.cx, name)
        };
        let waiting: Vec<_> =
            self.hosts.iter().filter(waits).map(|(name, _)| name.clone()).collect();
        for name in waiting {
            let Some(ClientHost { program: Program::ShareConsumer(member), party, .. }) =
                self.hosts.get_mut(&name)
            else {
                continue;
            };
            let offers = member.offers(&self.cx, party, &self.brokers);
            // An offer can turn out empty, as at the end of a compacted log.
            let is_new = !offers.is_empty() && member.process.waiting.as_ref() != Some(&offers);
            let leaders = SmallSet::from_iter(offers.iter().map(|offer| offer.leader));
            member.process.waiting = Some(offers);
            if is_new {
                self.cx.me = party.clone();
                member.inbox.view.background_fetches += 1;
                member.fetch(&mut self.cx, None, Some(&leaders));
                return true;
            }
        }
        false
    }
}

/// The real client's one fetch is then stuck, with nothing acquired.
fn is_held(cx: &Context, name: &Name) -> bool {
    let (client, api) = (Some(name.clone()), Some(Api::ShareFetch));
    let own =
        [Traffic::Requests { client: client.clone(), api }, Traffic::Responses { client, api }];
    cx.network.holds().iter().any(|(hold, _)| own.iter().any(|traffic| hold.covers(traffic)))
}

impl ShareConsumer {
    fn offers(&self, cx: &Context, me: &Party, brokers: &SmallMap<BrokerId, Broker>) -> Vec<Offer> {
        let group = self.group();
        let rules = Rules::of(cx.setup, &group);
        let offer = |partition: &PartitionId| {
            cx.rights(me).check_topic(Permission::Read, &partition.topic).ok()?;
            let leader = cx.metadata().leader(partition)?;
            let is_reachable = cx.network.connects(me, leader) && !cx.network.is_isolated(leader);
            let broker = brokers.get(&leader).filter(|_| is_reachable)?;
            let log = &broker.replicas.get(partition).filter(|replica| replica.leads())?.log;
            let readable = rules.readable(log);
            let next = match broker.shares.windows.get(&(group.clone(), partition.clone())) {
                Some(window) => Some(window::next_on_offer(window, &rules, readable)?),
                None => None,
            };
            Some(Offer { partition: partition.clone(), leader, next, readable })
        };
        self.inbox.view.assignment.iter().filter_map(offer).collect()
    }

    pub(super) fn keep_for_next_poll(&mut self, cx: &mut Context, parts: Vec<Fetched>) {
        for part in parts.into_iter().filter(has_acquired) {
            let mut offsets: Vec<_> = part.records.iter().map(|record| record.offset).collect();
            offsets.extend(&part.gaps);
            offsets.sort();
            cx.tell(ShareConsumerEvent::FetchesInBackground(
                part.partition.clone(),
                OffsetRuns::of(offsets),
            ));
            self.process.waiting = None;
            let buffer = &mut self.process.buffer;
            buffer.insert(buffer.partition_point(|kept| kept.partition <= part.partition), part);
        }
    }
}
