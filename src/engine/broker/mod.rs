//! A broker: it hands each request to the replica or share partition that it concerns.
//!
//! Follows `KafkaApis` and `ReplicaManager`. Leaves out crashes, quotas and fetch sessions.

mod produce;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::replication::Replica;
use super::runtime::{
    Actor, Address, Answer, Context, Exchange, Fetched, Offsets, Reply, Request, Timer, unmodelled,
};
use super::share::ShareLeader;
use crate::kafka::{Isolation, Offset, PartitionId};

#[derive(Default)]
pub struct Broker {
    pub replicas: BTreeMap<PartitionId, Replica>,
    pub shares: ShareLeader,
    delayed: Vec<produce::Delayed>,
    /// The coordinator has one marker request in flight to a broker, so these wait for that one.
    queued_markers: Vec<Rc<Exchange>>,
}

impl Broker {
    fn replica(&mut self, partition: &PartitionId) -> &mut Replica {
        self.replicas.get_mut(partition).expect("requests go to a broker that holds the partition")
    }

    fn readable_end(&self, partition: &PartitionId, isolation: Isolation) -> Offset {
        let log = &self.replicas[partition].log;
        if isolation == Isolation::ReadCommitted { log.lso() } else { log.hw() }
    }

    fn fetch(
        &self,
        cx: &mut Context,
        positions: &Offsets,
        isolation: Isolation,
        max_records: usize,
    ) -> Reply {
        let fetch = |(partition, position): (&PartitionId, &Offset)| {
            let log = self.replicas[partition].log.contents();
            if *position > log.end() {
                cx.halt(unmodelled(format!("a fetch beyond the end of {partition}")));
            }
            // The client stops at its limit, so records past that would only be copied in vain.
            let mut room = max_records;
            let readable = log.between(*position, self.readable_end(partition, isolation));
            let records = readable.take_while(|record| {
                let fits = room > 0;
                room -= usize::from(fits && record.transaction.is_none());
                fits
            });
            Fetched {
                partition: partition.clone(),
                records: records.cloned().collect(),
                endings: log.endings.clone(),
            }
        };
        Reply::Fetched(positions.iter().map(fetch).collect())
    }

    /// Answers every parked follower, as `replica.fetch.wait.max.ms` soon would.
    pub fn release_parked_fetches(&mut self, cx: &mut Context) {
        self.replicas.values_mut().for_each(|replica| replica.answer_fetches(cx, |_| true));
    }

    pub fn connection_closed(&mut self, cx: &mut Context, client: &Address) {
        self.shares.close_session(cx, client);
    }
}

impl Actor for Broker {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        match &exchange.request {
            Request::Produce { .. } => self.produce(cx, exchange),
            Request::InitProducerId { .. } => {
                let stamp = cx.new_producer();
                cx.respond(exchange, Ok(Reply::Stamp(stamp)));
            }
            Request::WriteTxnMarkers { .. } => self.write_marker(cx, exchange),
            Request::Replicate { follower, partition, offset, .. } => {
                self.replica(partition).on_fetch(cx, *follower, *offset, exchange.clone());
                self.complete_delayed(cx);
            }
            Request::Fetch { positions, isolation, max_records, .. } => {
                let reply = self.fetch(cx, positions, *isolation, *max_records);
                cx.respond(exchange, Ok(reply));
            }
            Request::ListOffsets { partition, latest, isolation } => {
                let start = self.replicas[partition].log.contents().start;
                let offset = if *latest { self.readable_end(partition, *isolation) } else { start };
                cx.respond(exchange, Ok(Reply::Offset(offset)));
            }
            _ => self.shares.on_request(cx, exchange, &self.replicas),
        }
    }

    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, &exchange.cause, answer) {
            (Request::Replicate { partition, .. }, _, Ok(Reply::Replicated { records, hw })) => {
                self.replica(partition).copy(cx, records, hw);
            }
            (Request::AlterPartition { partition, .. }, ..) => {
                self.replica(partition).on_isr_confirmed(cx);
                self.complete_delayed(cx);
            }
            (Request::AddPartitionsToTxn { .. }, Some(produce), answer) => {
                self.append(cx, produce.clone(), answer.is_ok());
            }
            (_, _, answer) => self.shares.on_response(cx, exchange, answer, &self.replicas),
        }
    }

    fn on_timer(&mut self, cx: &mut Context, timer: Timer) {
        match timer {
            Timer::LockTimeout(group, partition) => self.shares.expire_locks(cx, group, partition),
            Timer::IsrCheck(partition) => self.replica(&partition).drop_laggards(cx),
            _ => {}
        }
    }
}
