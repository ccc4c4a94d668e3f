//! A leader's in-sync replicas: who is dropped for lagging, and who comes back.

use std::collections::BTreeSet;

use super::Replica;
use crate::engine::runtime::{Address, Context, Request, Timer};
use crate::kafka::{BrokerId, Duration, Time, words};

#[derive(Default)]
pub struct Isr {
    /// What the controller has confirmed.
    pub members: BTreeSet<BrokerId>,
    /// One change at a time is on its way to the controller.
    proposed: Option<BTreeSet<BrokerId>>,
    /// The smallest size with which the high watermark moves and `acks=all` is accepted.
    pub minimum: usize,
    /// Whether a check for laggards is due.
    pub is_watched: bool,
}

impl Isr {
    pub fn new(replicas: &[BrokerId], minimum: usize) -> Isr {
        Isr { members: replicas.iter().copied().collect(), minimum, ..Isr::default() }
    }

    pub fn is_too_small(&self) -> bool {
        self.members.len() < self.minimum
    }

    /// The high watermark waits for members, and for a replica that is about to become one.
    pub fn waits_for(&self, broker: BrokerId) -> bool {
        self.members.iter().chain(self.proposed.iter().flatten()).any(|member| *member == broker)
    }
}

fn lag_limit(cx: &Context) -> Duration {
    cx.setup.cluster.settings.duration("replica.lag.time.max.ms")
}

impl Replica {
    /// The members that lack records, each with the moment at which its time runs out.
    fn laggards(&self, limit: Duration) -> impl Iterator<Item = (BrokerId, Time)> {
        let behind = self.followers.iter().filter(|(broker, follower)| {
            self.isr.members.contains(broker) && follower.end < self.log.end()
        });
        behind.map(move |(broker, follower)| (*broker, follower.caught_up_at + limit))
    }

    /// Sets a timer for the first of the leader's checks, every half limit, that can find one.
    pub(super) fn watch_laggards(&mut self, cx: &mut Context) {
        let limit = lag_limit(cx);
        let deadline = self.laggards(limit).map(|(_, deadline)| deadline).min();
        if let Some(deadline) = deadline.filter(|_| !self.isr.is_watched) {
            self.isr.is_watched = true;
            let check = deadline.max(cx.now()).next_tick(Time(0), Duration(limit.0 / 2));
            cx.after(check - cx.now(), Timer::IsrCheck(self.partition.clone()));
        }
    }

    pub fn drop_laggards(&mut self, cx: &mut Context) {
        self.isr.is_watched = false;
        let limit = lag_limit(cx);
        let late = self.laggards(limit).filter(|(_, deadline)| *deadline < cx.now());
        let late: BTreeSet<BrokerId> = late.map(|(broker, _)| broker).collect();
        if late.is_empty() || self.isr.proposed.is_some() {
            return self.watch_laggards(cx);
        }
        cx.tell(format!(
            "Finds {} not caught up with {} for over {limit}, and asks to shrink the ISR",
            words::list(&late),
            self.partition
        ));
        self.propose(cx, &self.isr.members - &late);
    }

    /// A follower comes back once it has all that the high watermark covers.
    pub(super) fn readmit_followers(&mut self, cx: &mut Context) {
        let is_back = |(broker, follower): &(&BrokerId, &super::Progress)| {
            !self.isr.members.contains(broker)
                && follower.parked.is_some()
                && follower.end >= self.log.hw()
        };
        let back: BTreeSet<BrokerId> =
            self.followers.iter().filter(is_back).map(|(broker, _)| *broker).collect();
        if !back.is_empty() && self.isr.proposed.is_none() {
            cx.tell(format!(
                "Finds {} up to the high watermark of {}, and asks to grow the ISR",
                words::list(&back),
                self.partition
            ));
            self.propose(cx, &self.isr.members | &back);
        }
    }

    fn propose(&mut self, cx: &mut Context, isr: BTreeSet<BrokerId>) {
        self.isr.proposed = Some(isr.clone());
        cx.request(
            Address::Controller,
            Request::AlterPartition { partition: self.partition.clone(), isr },
        );
    }

    pub fn on_isr_confirmed(&mut self, cx: &mut Context) {
        let was_too_small = self.isr.is_too_small();
        self.isr.members = self.isr.proposed.take().unwrap_or_default();
        if self.isr.is_too_small() && !was_too_small {
            cx.tell(format!(
                "Freezes the high watermark of {}: the ISR is below min.insync.replicas",
                self.partition
            ));
        }
        self.publish(cx);
    }
}
