//! A share consumer's poll: it fetches from the leaders, and hands over what they gave it.

use std::sync::Arc;

use super::consumer::{ShareConsumer, has_acquired};
use super::verdicts::Occasion;
use crate::engine::runtime::{Context, Fetched, Party, Request};
use crate::kafka::settings::Setting;
use crate::kafka::{Acknowledgement, BrokerId, Exception, Offset, PartitionId};
use crate::small::{SmallMap, SmallSet};
use crate::trace::Record;
use crate::trace::event::{PollAside, ShareConsumerEvent};

impl ShareConsumer {
    pub(super) fn poll(&mut self, cx: &mut Context) {
        if self.is_explicit() && self.process.held.values().any(|held| !held.records.is_empty()) {
            self.inbox.view.polled.clear();
            return self.app.throw(
                cx,
                ShareConsumerEvent::PollsBeforeAcknowledging,
                Exception::IllegalState,
            );
        }
        if let Err(code) = self.check_rights(cx) {
            return self.deny(cx, code);
        }
        self.process.waiting = None;
        self.accept_implicitly(cx);
        if self.throws_at_once() {
            self.drop_verdicts(cx);
        }
        self.send_verdicts(cx, Occasion::Poll);
        let renewed: Vec<_> = self
            .process
            .held
            .values_mut()
            .flat_map(|held| std::mem::take(&mut held.renewed))
            .collect();
        if !renewed.is_empty() {
            return self.hand_over(cx, renewed, Some(PollAside::RenewedLocks));
        }
        self.empty_buffer_or_fetch(cx);
    }

    /// Whether the first thing that a poll finds in its buffer is a record that it cannot read.
    fn throws_at_once(&self) -> bool {
        let mut parts = self.process.buffer.iter();
        let first = parts.find_map(|part| Some((part.records.first()?, &part.gaps)));
        self.process.held.values().all(|held| held.renewed.is_empty())
            && first.is_some_and(|(record, gaps)| {
                record.payload.poison && gaps.iter().all(|gap| *gap > record.offset)
            })
    }

    /// Asks each leader that it can reach, and tells how many those are. With `record_limit` only
    /// one is asked for records: the first of `among`, or else of all.
    pub(super) fn fetch(
        &mut self,
        cx: &mut Context,
        poll: Option<usize>,
        among: Option<&SmallSet<BrokerId>>,
    ) -> usize {
        let settings = &self.app.settings;
        let (max_records, is_exact) =
            (settings.limit(Setting::MaxPollRecords), settings.acquires_exactly());
        let can_ask = |leader: &BrokerId| {
            cx.reaches(*leader)
                && (poll.is_some() || !cx.network.is_isolated(*leader))
                && (!is_exact || among.is_none_or(|among| among.contains(leader)))
        };
        let mut fetches: SmallMap<BrokerId, Vec<PartitionId>> = SmallMap::new();
        for id in self.inbox.view.assignment.iter() {
            if let Some(leader) = cx.metadata().leader(id).filter(can_ask) {
                fetches.entry(leader).or_default().push(id.clone());
            }
        }
        let asked = fetches.len();
        let first = fetches.iter().min_by_key(|(_, ids)| &ids[0]).map(|(leader, _)| *leader);
        self.process.unasked =
            fetches.keys().copied().filter(|leader| is_exact && Some(*leader) != first).collect();
        for (leader, partitions) in fetches {
            let max_records = if self.process.unasked.contains(&leader) { 0 } else { max_records };
            self.process.sessions.insert(leader);
            for id in &partitions {
                let held = self.process.held.entry(id.clone()).or_default();
                (held.from, held.is_cut_off) = (Some(leader), false);
            }
            cx.request(
                Party::Broker(leader),
                Request::ShareFetch {
                    poll,
                    group: self.group(),
                    partitions,
                    max_records,
                    is_exact,
                },
            );
        }
        asked
    }

    pub(super) fn finish_poll(&mut self, cx: &mut Context, fetched: Vec<Fetched>) {
        let denial = fetched.iter().find_map(|part| part.error.filter(|code| code.is_denial()));
        self.process.buffer.extend(fetched.into_iter().filter(has_acquired));
        if self.process.buffer.is_empty() {
            if let Some(code) = denial {
                self.inbox.view.polls += 1;
                return self.deny(cx, code);
            }
            let unasked = std::mem::take(&mut self.process.unasked);
            if !unasked.is_empty() {
                let asked = self.fetch(cx, Some(self.inbox.poll_number()), Some(&unasked));
                return self.inbox.await_fetches(cx, asked);
            }
            self.process.waiting = Some(Vec::new());
            return self.hand_over(cx, Vec::new(), None);
        }
        self.empty_buffer_or_fetch(cx);
    }

    fn empty_buffer_or_fetch(&mut self, cx: &mut Context) {
        let (records, poison) = self.take_buffered();
        if let Some(record) = poison {
            let event = ShareConsumerEvent::ReleasesPoison(record.partition.clone(), record.offset);
            // With records of other partitions in hand, the client keeps the exception to itself.
            if records.is_empty() {
                self.inbox.view.polled.clear();
                return self.app.throw(cx, event, Exception::RecordDeserialization);
            }
            cx.tell(event);
        }
        if records.is_empty() {
            self.send_verdicts(cx, Occasion::Poll);
            let asked = self.fetch(cx, Some(self.inbox.poll_number()), None);
            return self.inbox.await_fetches(cx, asked);
        }
        let has_more = self.process.buffer.iter().any(|part| !part.records.is_empty());
        self.hand_over(cx, records, has_more.then_some(PollAside::KeepsRest));
    }

    /// Takes `max.poll.records`, and the rest of the last one's batch. Gaps on the way are judged.
    /// It stops before a record that it cannot deserialize, or at one that is a partition's first.
    fn take_buffered(&mut self) -> (Vec<Arc<Record>>, Option<Arc<Record>>) {
        let most = self.app.settings.limit(Setting::MaxPollRecords);
        let mut records = Vec::new();
        while records.len() < most
            && let Some(part) = self.process.buffer.front_mut()
        {
            let full = part.records.get(most - records.len() - 1).map(|last| last.batch_end);
            let poison = part.records.iter().find(|it| it.payload.poison).map(|it| it.offset);
            let poison = poison.filter(|offset| full.is_none_or(|end| *offset < end));
            let is_reached = |offset: Offset| poison.or(full).is_none_or(|end| offset < end);
            let before = records.len();
            records.extend(part.records.extract_if(.., |record| is_reached(record.offset)));
            let gaps = part.gaps.extract_if(.., |offset| is_reached(*offset));
            let held = self.process.held.entry(part.partition.clone()).or_default();
            held.verdicts.extend(gaps.map(|offset| (offset, Acknowledgement::Gap)));
            if let Some(offset) = poison {
                let unreadable = (records.len() == before).then(|| part.records.remove(0));
                held.unreadable = unreadable.as_ref().map(|_| offset);
                held.verdicts
                    .extend(held.unreadable.map(|offset| (offset, Acknowledgement::Release)));
                return (records, unreadable);
            }
            self.process.buffer.pop_front_if(|_| full.is_none());
        }
        (records, None)
    }

    fn hand_over(&mut self, cx: &mut Context, records: Vec<Arc<Record>>, aside: Option<PollAside>) {
        for record in &records {
            self.process
                .held
                .entry(record.partition.clone())
                .or_default()
                .records
                .insert(record.offset, record.clone());
        }
        let own = &cx.setup.group(&self.group()).expect("the parser knows every group").settings;
        let isolation = own.isolation(Setting::ShareIsolationLevel);
        self.inbox.deliver(cx, records, isolation, aside);
        self.on_steady_poll(cx);
    }
}
