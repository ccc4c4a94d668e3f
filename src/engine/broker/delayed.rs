//! Answers that wait for followers, as in `DelayedProduce` and `DelayedDeleteRecords`.

use std::rc::Rc;

use super::Broker;
use crate::engine::replication::Replica;
use crate::engine::runtime::{Alarm, Context, Exchange, Reply, Request};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Duration, ErrorCode, Offset, PartitionId, Time};
use crate::trace::event::BrokerEvent;

pub struct Delayed {
    pub exchange: Rc<Exchange>,
    pub parts: Vec<Part>,
    pub since: Time,
}

/// What a request did in one partition.
pub struct Part {
    pub result: Result<Offset, ErrorCode>,
    /// The offset that the partition has yet to reach.
    pub awaits: Option<(PartitionId, Offset)>,
    /// The ids of the records for which a batch was refused.
    pub invalid: Vec<u32>,
}

impl Broker {
    pub(super) fn delay(&mut self, cx: &mut Context, exchange: Rc<Exchange>, parts: Vec<Part>) {
        let timeout = match exchange.request {
            Request::Produce { timeout, .. } => timeout,
            Request::WriteTxnMarkers { .. } => {
                Some(cx.setup.cluster.settings.duration(Setting::RequestTimeoutMs))
            }
            _ => None,
        };
        if let Some(timeout) = timeout.filter(|_| parts.iter().any(|part| part.awaits.is_some())) {
            cx.after(timeout.max(Duration(1)), Alarm::RequestTimeout(exchange.clone()));
        }
        self.delayed.push(Delayed { exchange, parts, since: cx.now() });
        self.complete_delayed(cx);
    }

    /// What it has appended stays in the log.
    pub(super) fn time_out(&mut self, cx: &mut Context, exchange: &Exchange) {
        let Some(delayed) = self.delayed.iter_mut().find(|it| it.exchange.id == exchange.id) else {
            return;
        };
        for part in delayed.parts.iter_mut().filter(|part| part.awaits.is_some()) {
            (part.result, part.awaits) = (Err(ErrorCode::RequestTimedOut), None);
        }
        cx.tell(BrokerEvent::TimesOutWrite(cx.now() - delayed.since));
        self.complete_delayed(cx);
    }

    pub(super) fn complete_delayed(&mut self, cx: &mut Context) {
        let is_done = |delayed: &mut Delayed| {
            let is_deletion = delayed.exchange.request.api() == Api::DeleteRecords;
            let reached = |replica: &Replica| {
                if is_deletion { replica.low_watermark() } else { replica.log.hw() }
            };
            for part in &mut delayed.parts {
                let Some((partition, end)) = &part.awaits else { continue };
                match self.replicas.get(partition).filter(|replica| replica.leads()) {
                    Some(replica) if reached(replica) < *end => continue,
                    Some(_) => {}
                    // The loss of a partition wakes its waiting writes, but not its deletions.
                    None if is_deletion => continue,
                    None => part.result = Err(ErrorCode::NotLeaderOrFollower),
                }
                part.awaits = None;
            }
            delayed.parts.iter().all(|part| part.awaits.is_none())
        };
        for Delayed { exchange, parts, .. } in self.delayed.extract_if(.., is_done) {
            let answer = match exchange.request {
                Request::Produce { .. } => {
                    let invalid = parts.iter().flat_map(|part| part.invalid.iter().copied());
                    Ok(Reply::Produced(
                        parts.iter().map(|part| part.result).collect(),
                        invalid.collect(),
                    ))
                }
                _ => parts[0].result.map(|_| Reply::Done),
            };
            // With no answer to put an error in, a broker hangs up.
            if !exchange.request.is_answered() && parts.iter().any(|part| part.result.is_err()) {
                cx.drop_connection(&exchange);
            }
            cx.respond(exchange, answer);
        }
        if self.oldest_marker().is_none() {
            for marker in std::mem::take(&mut self.queued_markers) {
                self.write_marker(cx, marker);
            }
        }
    }
}
