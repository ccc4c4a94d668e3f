//! What a leader tells consumers and admins about its log, and what an admin may cut from it.

use std::rc::Rc;

use super::Broker;
use super::delayed::Part;
use crate::engine::log::PartitionLog;
use crate::engine::runtime::{Answer, Context, Exchange, Fetched, PartitionFetch, Reply};
use crate::kafka::{Epoch, ErrorCode, Isolation, Offset, PartitionId};
use crate::trace::event::BrokerEvent;
use crate::trace::{Fate, Record};

fn readable_end(log: &PartitionLog, isolation: Isolation) -> Offset {
    if isolation == Isolation::ReadCommitted { log.lso() } else { log.hw() }
}

impl Broker {
    pub(super) fn fetch(
        &mut self,
        wanted: &PartitionFetch,
        isolation: Isolation,
        max_records: usize,
    ) -> Fetched {
        let nothing = Fetched::of(wanted.partition.clone(), Vec::new());
        let log = match self.led_in(&wanted.partition, wanted.topic_id, Some(wanted.leader_epoch)) {
            Ok(replica) if (replica.log.start()..=replica.log.end()).contains(&wanted.offset) => {
                &replica.log
            }
            refused => {
                return Fetched {
                    error: refused.err().or(Some(ErrorCode::OffsetOutOfRange)),
                    ..nothing
                };
            }
        };
        let end = readable_end(log, isolation);
        // The client stops at its limit, so records past that would only be copied in vain.
        let mut room = max_records;
        let is_dropped = |record: &Record| {
            record.is_marker()
                || (isolation == Isolation::ReadCommitted
                    && log.contents().fate(record) == Fate::Aborted)
        };
        let records = log.contents().between(wanted.offset, end).take_while(|record| {
            let fits = room > 0;
            room -= usize::from(fits && !is_dropped(record));
            fits
        });
        let records = records.cloned().collect();
        let last = log.batches(wanted.offset, end).next_back().filter(|_| room > 0);
        Fetched {
            records,
            endings: log.contents().endings.clone(),
            next: last.map(|batch| (batch.end, batch.leader_epoch)),
            ..nothing
        }
    }

    /// The latest offset that a reader with this isolation may have or, without one, the earliest.
    pub(super) fn list_offset(
        &mut self,
        partition: &PartitionId,
        epoch: Epoch,
        latest: Option<Isolation>,
    ) -> Answer {
        let replica = self.led(partition, Some(epoch))?;
        match latest {
            Some(_) if replica.hides_latest_offset() => Err(ErrorCode::OffsetNotAvailable),
            Some(isolation) => Ok(Reply::Offset(readable_end(&replica.log, isolation))),
            None => Ok(Reply::Offset(replica.log.start())),
        }
    }

    pub(super) fn delete_records(
        &mut self,
        cx: &mut Context,
        partition: &PartitionId,
        before: Offset,
        exchange: Rc<Exchange>,
    ) {
        let result = self.led(partition, None).and_then(|replica| {
            if replica.log.config.compacts && !replica.log.config.deletes {
                return Err(ErrorCode::PolicyViolation);
            }
            if before > replica.log.hw() {
                return Err(ErrorCode::OffsetOutOfRange);
            }
            replica.log.advance_start(before);
            cx.tell(BrokerEvent::MovesLogStart(partition.clone(), replica.log.start()));
            replica.attend(cx);
            Ok(before)
        });
        let awaits = result.ok().map(|start| (partition.clone(), start));
        self.delay(cx, exchange, vec![Part { result, awaits, invalid: Vec::new() }]);
    }
}
