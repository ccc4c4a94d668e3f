//! A partition's leader and followers: fetches copy the log and move the high watermark.
//!
//! Follows `Partition` and `ReplicaFetcherThread`. Leaves out elections and truncation.
//! A follower hears of a new high watermark at once, where a real one waits out its parked fetch.

mod isr;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::log::PartitionLog;
use super::runtime::{Address, Context, Exchange, Reply, Request};
use crate::kafka::{BrokerId, Epoch, Offset, PartitionId, Time, words};
use crate::trace::Record;
use isr::Isr;

pub struct Replica {
    pub partition: PartitionId,
    pub broker: BrokerId,
    pub leader_epoch: Epoch,
    pub log: PartitionLog,
    pub isr: Isr,
    /// What a leader knows of the other replicas. Empty on a follower.
    followers: BTreeMap<BrokerId, Progress>,
}

#[derive(Default)]
struct Progress {
    /// The offset of its last fetch, which is all that the leader knows of its log.
    end: Offset,
    caught_up_at: Time,
    /// A fetch that is waiting for news.
    parked: Option<Rc<Exchange>>,
}

impl Replica {
    /// One of a partition's `replicas`, of which the first leads.
    pub fn new(
        partition: PartitionId,
        broker: BrokerId,
        replicas: &[BrokerId],
        min_isr: usize,
    ) -> Replica {
        let followers = if replicas[0] == broker { &replicas[1..] } else { &[] };
        Replica {
            partition,
            broker,
            leader_epoch: Epoch(0),
            log: PartitionLog::default(),
            isr: Isr::new(replicas, min_isr),
            followers: followers.iter().map(|follower| (*follower, Progress::default())).collect(),
        }
    }

    /// As a follower, asks the leader for whatever comes after its own log.
    pub fn fetch(&self, cx: &mut Context) {
        let (follower, partition) = (self.broker, self.partition.clone());
        let request =
            Request::Replicate { follower, partition, offset: self.log.end(), hw: self.log.hw() };
        cx.request(Address::Broker(cx.leader(&self.partition)), request);
    }

    /// As a follower, stores what the leader sent and asks again.
    pub fn copy(&mut self, cx: &mut Context, records: Vec<Arc<Record>>, leader_hw: Offset) {
        if !records.is_empty() {
            let offsets = words::offsets(records.iter().map(|record| record.offset));
            cx.tell(format!("Copies {offsets} of {} from the leader", self.partition));
        }
        records.into_iter().for_each(|record| self.log.append(record));
        self.log.set_hw(leader_hw);
        self.fetch(cx);
    }

    /// As the leader, learns from a fetch how far its follower has come.
    pub fn on_fetch(
        &mut self,
        cx: &mut Context,
        follower: BrokerId,
        offset: Offset,
        fetch: Rc<Exchange>,
    ) {
        let progress = self.followers.entry(follower).or_default();
        progress.end = offset;
        progress.caught_up_at = cx.now();
        progress.parked = Some(fetch);
        self.publish(cx);
    }

    /// As the leader, moves the high watermark and answers the fetches for which there is news.
    pub fn publish(&mut self, cx: &mut Context) {
        self.readmit_followers(cx);
        let awaited = self.followers.iter().filter(|(broker, _)| self.isr.waits_for(**broker));
        let hw = awaited.map(|(_, follower)| follower.end).fold(self.log.end(), Offset::min);
        if hw > self.log.hw() && !self.isr.is_too_small() {
            let (old_lso, old_hw) = (self.log.lso(), self.log.hw());
            self.log.set_hw(hw);
            let stable = match self.log.lso() {
                lso if lso == hw && old_lso == old_hw => String::new(),
                lso if lso == old_lso => format!("; the LSO stays at {lso}"),
                lso => format!(", and the LSO to {lso}"),
            };
            cx.tell(format!("Moves the high watermark of {} to {hw}{stable}", self.partition));
        }
        let (end, hw) = (self.log.end(), self.log.hw());
        self.answer_fetches(cx, |request| {
            matches!(request, Request::Replicate { offset, hw: known, .. } if *offset < end || *known < hw)
        });
        self.watch_laggards(cx);
    }

    /// As the leader, answers the parked fetches that are `due`, with or without records.
    pub fn answer_fetches(&mut self, cx: &mut Context, due: impl Fn(&Request) -> bool) {
        for follower in self.followers.values_mut() {
            let Some(fetch) = follower.parked.take_if(|fetch| due(&fetch.request)) else {
                continue;
            };
            follower.caught_up_at = cx.now();
            let records =
                self.log.contents().between(follower.end, self.log.end()).cloned().collect();
            cx.respond(fetch, Ok(Reply::Replicated { records, hw: self.log.hw() }));
        }
    }
}
