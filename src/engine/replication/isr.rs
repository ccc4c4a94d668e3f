//! A leader's in-sync replicas: who is dropped for lagging, and who comes back.

use std::collections::BTreeSet;

use super::Replica;
use super::leader::Progress;
use crate::engine::runtime::{Address, Context, Request, Timer};
use crate::kafka::settings::Setting;
use crate::kafka::{BrokerId, Duration, Time};
use crate::trace::event::ReplicationEvent;

fn lag_limit(cx: &Context) -> Duration {
    cx.setup.cluster.settings.duration(Setting::ReplicaLagTimeMaxMs)
}

impl Replica {
    /// The smallest ISR with which the high watermark moves and `acks=all` is accepted.
    pub fn min_isr(&self) -> usize {
        self.log.config.min_isr.min(self.registration.replicas.len())
    }

    pub fn is_under_min_isr(&self) -> bool {
        self.registration.isr.len() < self.min_isr()
    }

    /// The high watermark waits for members, and for a replica that is about to become one.
    pub(super) fn waits_for(&self, broker: BrokerId) -> bool {
        self.registration
            .isr
            .iter()
            .chain(self.leadership.proposed.iter().flatten())
            .any(|member| *member == broker)
    }

    /// The members that lack records, each with the moment at which its time runs out.
    fn laggards(&self, limit: Duration) -> impl Iterator<Item = (BrokerId, Time)> {
        let behind = self.leadership.followers.iter().filter(|(broker, follower)| {
            self.registration.isr.contains(broker) && follower.end < self.log.end()
        });
        behind.map(move |(broker, follower)| (*broker, follower.caught_up_at + limit))
    }

    /// Sets a timer for the first of the leader's checks, every half limit, that can find one.
    pub(super) fn watch_laggards(&mut self, cx: &mut Context) {
        if self.leadership.is_watching || self.leadership.proposed.is_some() {
            return;
        }
        let limit = lag_limit(cx);
        if let Some(deadline) = self.laggards(limit).map(|(_, deadline)| deadline).min() {
            self.leadership.is_watching = true;
            let check = deadline.max(cx.now()).next_tick(Time(0), Duration(limit.0 / 2));
            cx.after(check - cx.now(), Timer::IsrCheck(self.partition().clone()));
        }
    }

    /// Forgets a timer that set-up left behind, because the clock starts anew.
    pub fn stop_watching(&mut self) {
        self.leadership.is_watching = false;
    }

    pub fn drop_laggards(&mut self, cx: &mut Context) {
        self.stop_watching();
        let limit = lag_limit(cx);
        let late = self.laggards(limit).filter(|(_, deadline)| *deadline < cx.now());
        let late: BTreeSet<BrokerId> = late.map(|(broker, _)| broker).collect();
        if late.is_empty() || self.leadership.proposed.is_some() {
            return self.watch_laggards(cx);
        }
        cx.tell(ReplicationEvent::AsksToShrinkIsr {
            partition: self.partition().clone(),
            laggards: late.iter().copied().collect(),
            limit,
        });
        self.propose(cx, &self.registration.isr - &late);
    }

    /// A follower comes back once it has all that the high watermark and earlier epochs cover.
    pub(super) fn readmit_followers(&mut self, cx: &mut Context) {
        let leadership = &self.leadership;
        let is_back = |(broker, follower): &(&BrokerId, &Progress)| {
            !self.registration.isr.contains(broker)
                && !leadership.fenced.contains(broker)
                && follower.parked.is_some()
                && follower.end >= self.log.hw().max(leadership.epoch_start)
        };
        let back: BTreeSet<BrokerId> =
            leadership.followers.iter().filter(is_back).map(|(broker, _)| *broker).collect();
        if !back.is_empty() && leadership.proposed.is_none() {
            cx.tell(ReplicationEvent::AsksToExpandIsr {
                partition: self.partition().clone(),
                caught_up: back.iter().copied().collect(),
            });
            self.propose(cx, &self.registration.isr | &back);
        }
    }

    fn propose(&mut self, cx: &mut Context, isr: BTreeSet<BrokerId>) {
        self.leadership.proposed = Some(isr.clone());
        let (partition, topic_id, version) =
            (self.partition().clone(), self.log.topic_id, self.registration.version);
        cx.request(
            Address::Controller,
            Request::AlterPartition { partition, topic_id, version, isr },
        );
    }
}
