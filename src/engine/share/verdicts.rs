//! A share consumer's acknowledgements, implicit or one by one.

use super::ShareConsumer;
use crate::engine::runtime::{Alarm, Context, Party, Request};
use crate::kafka::settings::Setting;
use crate::kafka::{Acknowledgement, Api, Behaviour, Exception, Method, Offset, PartitionId};
use crate::small::SmallSet;
use crate::trace::event::{ClientEvent, Insight, OffsetRuns, ShareConsumerEvent};

/// The call in which verdicts go out. The client reports a lost broker differently in each.
#[derive(Clone, Copy)]
pub enum Occasion {
    Poll,
    Commit,
    Close,
}

impl ShareConsumer {
    pub(super) fn is_explicit(&self) -> bool {
        self.app.settings.acknowledges_explicitly()
    }

    pub(super) fn accept_implicitly(&mut self, cx: &mut Context) {
        if !self.is_explicit() {
            self.accept_all(cx);
        }
    }

    pub(super) fn accept_all(&mut self, cx: &mut Context) {
        let held = self.process.held.iter();
        let held: Vec<(_, SmallSet<_>)> =
            held.map(|(id, held)| (id.clone(), held.records.keys().copied().collect())).collect();
        held.iter().for_each(|(id, offsets)| self.judge(cx, Acknowledgement::Accept, id, offsets));
    }

    pub(super) fn acknowledge(
        &mut self,
        cx: &mut Context,
        verdict: Acknowledgement,
        partition: &PartitionId,
        offsets: &[Offset],
    ) {
        let held = self.process.held.get(partition);
        let is_held = |offset: &&Offset| {
            held.is_some_and(|held| {
                held.records.contains_key(offset) || held.unreadable == Some(**offset)
            })
        };
        // Those before the first that throws stay marked, and go with its next poll or commit.
        let marked: Vec<_> = offsets.iter().take_while(is_held).copied().collect();
        if self.is_explicit() {
            self.judge(cx, verdict, partition, &marked.iter().copied().collect());
        }
        if !self.is_explicit() || marked.len() < offsets.len() {
            let event = match self.is_explicit() {
                true => ShareConsumerEvent::AcknowledgesUnheld,
                false => ShareConsumerEvent::AcknowledgesInImplicitMode,
            };
            return self.app.throw(cx, event, Exception::IllegalState);
        }
        self.commit(cx);
    }

    fn judge(
        &mut self,
        cx: &mut Context,
        verdict: Acknowledgement,
        partition: &PartitionId,
        offsets: &SmallSet<Offset>,
    ) {
        let Some(held) = self.process.held.get_mut(partition).filter(|_| !offsets.is_empty())
        else {
            return;
        };
        let runs = OffsetRuns::of(offsets.iter().copied());
        cx.tell(ShareConsumerEvent::Acknowledges(verdict, partition.clone(), runs));
        let judged: Vec<_> =
            offsets.iter().filter_map(|offset| held.records.remove(offset)).collect();
        if let Some(unreadable) = held.unreadable.take_if(|offset| offsets.contains(offset)) {
            held.verdicts.retain(|(offset, _)| *offset != unreadable);
            held.verdicts.push((unreadable, verdict));
        }
        held.verdicts.extend(judged.iter().map(|record| (record.offset, verdict)));
        held.renewed.extend(judged.into_iter().filter(|_| verdict == Acknowledgement::Renew));
        held.renewed.sort_by_key(|record| record.offset);
    }

    pub(super) fn commit(&mut self, cx: &mut Context) {
        self.send_verdicts(cx, Occasion::Commit);
        self.app.blocked = (self.process.unanswered > 0).then(|| (Method::CommitSync, cx.now()));
        if self.app.blocked.is_some() && cx.setup.cluster.hosts_coordinators() {
            cx.after(self.app.settings.duration(Setting::RequestTimeoutMs), Alarm::CallTimeout);
        }
    }

    /// Hangs up on the leaders that are still trying to store its verdicts.
    pub(super) fn on_commit_timeout(&mut self, cx: &mut Context) {
        let limit = self.app.settings.duration(Setting::RequestTimeoutMs);
        let is_overdue = self.app.blocked.is_some_and(|(_, since)| since + limit <= cx.now());
        if !is_overdue || cx.network.held_since(&cx.me, |_| true).is_some() {
            return;
        }
        let leaders = self.process.held.values().filter_map(|held| held.from);
        SmallSet::from_iter(leaders).into_iter().for_each(|it| cx.hang_up(Party::Broker(it)));
        self.process.unanswered = 0;
        self.answered();
        let event = ClientEvent::RequestTimesOut(Api::ShareAcknowledge, limit);
        self.app.throw(cx, event, Exception::UnknownServer);
    }

    /// A poll takes its verdicts in hand before it reads its buffer, and loses them if that throws.
    pub(super) fn drop_verdicts(&mut self, cx: &mut Context) {
        for (id, held) in self.process.held.iter_mut() {
            let offsets = SmallSet::from_iter(held.verdicts.drain(..).map(|(offset, _)| offset));
            if !offsets.is_empty() {
                cx.tell(ShareConsumerEvent::DropsVerdicts(id.clone(), OffsetRuns::of(offsets)));
            }
        }
    }

    /// Verdicts go to the broker that handed the records out, or nowhere.
    pub(super) fn send_verdicts(&mut self, cx: &mut Context, occasion: Occasion) {
        self.process.refused = None;
        self.process.held.values_mut().for_each(|held| held.unreadable = None);
        let waiting = self.process.held.iter_mut().filter(|(_, held)| !held.verdicts.is_empty());
        let waiting: Vec<_> = waiting
            .filter_map(|(id, held)| {
                Some((id.clone(), held.from?, held.is_cut_off, std::mem::take(&mut held.verdicts)))
            })
            .collect();
        for (partition, broker, is_cut_off, verdicts) in waiting {
            let is_fenced = cx.metadata().fenced.contains(&broker);
            if !is_cut_off && !is_fenced {
                self.process.unanswered += 1;
                let request =
                    Request::ShareAcknowledge { group: self.group(), partition, verdicts };
                cx.request(Party::Broker(broker), request);
                continue;
            }
            let has_crashed = !is_fenced && !cx.reaches(broker);
            let leads_again = cx.metadata().leader(&partition) == Some(broker);
            let has_successor = cx.metadata().leader(&partition).is_some() && !leads_again;
            let is_reported = cx.setup.cluster.release.has(Behaviour::ReportsLostShareSession);
            let exception = match occasion {
                Occasion::Commit if has_crashed => Exception::UnknownServer,
                Occasion::Commit if is_reported && !(is_fenced && has_successor) => {
                    Exception::Network
                }
                Occasion::Commit => Exception::NotLeaderOrFollower,
                // Nobody hears of these.
                Occasion::Close => continue,
                Occasion::Poll if self.is_explicit() => continue,
                Occasion::Poll if has_crashed => Exception::Disconnect,
                Occasion::Poll if is_reported => Exception::Network,
                Occasion::Poll if is_fenced => continue,
                Occasion::Poll if leads_again => Exception::ShareSessionNotFound,
                Occasion::Poll => Exception::NotLeaderOrFollower,
            };
            self.on_judged(cx, &partition, &verdicts, Some(exception));
        }
    }

    pub(super) fn on_judged(
        &mut self,
        cx: &mut Context,
        partition: &PartitionId,
        verdicts: &[(Offset, Acknowledgement)],
        error: Option<Exception>,
    ) {
        let offsets: SmallSet<_> = verdicts.iter().map(|(offset, _)| *offset).collect();
        let runs = OffsetRuns::of(offsets.iter().copied());
        let event = ShareConsumerEvent::GetsAnswer(partition.clone(), runs);
        let Some(exception) = error else {
            let renews = verdicts.iter().any(|(_, verdict)| *verdict == Acknowledgement::Renew);
            return cx.tell_caller(
                event,
                if renews { Insight::LockRenewed } else { Insight::AcknowledgementStored },
            );
        };
        self.process
            .held
            .entry(partition.clone())
            .or_default()
            .renewed
            .retain(|record| !offsets.contains(&record.offset));
        // Of several partitions' failures, the first one's stands for all.
        if self.process.refused.as_ref().is_none_or(|first| partition <= first) {
            (self.process.refused, self.app.caller.error) =
                (Some(partition.clone()), Some(exception));
        }
        cx.tell_caller(event, Insight::AcknowledgementFailed(exception));
    }
}
