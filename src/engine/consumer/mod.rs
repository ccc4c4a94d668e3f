//! A consumer: it finds its positions, fetches in a poll, and commits.
//!
//! Follows `ClassicKafkaConsumer` and `CompletedFetch`, with librdkafka's defaults and way of
//! auto-committing where asked. Leaves out prefetching, byte limits and resets after an
//! out-of-range fetch.

mod commits;
mod inbox;
mod positions;

pub use inbox::Inbox;

use std::collections::BTreeSet;

use super::client::{Application, Client, Phase};
use super::runtime::{
    Actor, Address, Answer, Context, Exchange, Fetched, Halt, Offsets, Reply, Request, Timer,
};
use crate::kafka::settings::{Scope, Settings};
use crate::kafka::{Decision, Isolation, Name, PartitionId, Time, words};
use crate::scenario::Call;
use crate::trace::ConsumerView;

pub struct Consumer {
    app: Application,
    inbox: Inbox,
    process: Process,
}

#[derive(Default)]
struct Process {
    assigned_at: Option<Time>,
    /// Partitions whose position it has asked a broker for.
    looking_up: BTreeSet<PartitionId>,
    /// What librdkafka would auto-commit: the offsets after the records that it handed over.
    stored: Offsets,
    auto_commit_armed: bool,
    unanswered_commits: usize,
}

impl Consumer {
    pub fn new(settings: &Settings, subscription: Vec<PartitionId>) -> Consumer {
        Consumer {
            app: Application::new(settings),
            inbox: Inbox::new(subscription),
            process: Process::default(),
        }
    }

    pub fn view(&self) -> ConsumerView {
        self.inbox.view(&self.app)
    }

    fn group(&self) -> Option<Name> {
        self.app.settings.name("group.id")
    }

    fn isolation(&self) -> Isolation {
        inbox::isolation(&self.app.settings)
    }

    /// librdkafka hands over one record a call, so its `poll` line stands for reading them all.
    fn poll_limit(&self) -> usize {
        match self.app.settings.scope {
            Scope::RdkafkaConsumer => usize::MAX,
            _ => self.app.settings.limit("max.poll.records"),
        }
    }

    fn poll(&mut self, cx: &mut Context) {
        let fetches = cx.by_leader(self.inbox.view.positions.clone(), |(partition, _)| partition);
        self.inbox.await_fetches(cx, fetches.len());
        for (leader, positions) in fetches {
            let request = Request::Fetch {
                poll: self.inbox.poll_number(),
                isolation: self.isolation(),
                positions: positions.into_iter().collect(),
                max_records: self.poll_limit(),
            };
            cx.request(leader, request);
        }
    }

    /// Ends a poll. It is the client, not the broker, that drops markers and aborted records.
    fn finish_poll(&mut self, cx: &mut Context, fetched: Vec<Fetched>) {
        let (isolation, limit) = (self.isolation(), self.poll_limit());
        let mut records = Vec::new();
        let (mut markers, mut aborted) = (0, 0);
        for Fetched { partition, records: candidates, endings } in fetched {
            let mut position = None;
            for record in candidates {
                if records.len() == limit {
                    break;
                }
                position = Some(record.offset + 1);
                let ending = record.transaction.and_then(|transaction| endings.get(&transaction));
                let is_aborted = ending.is_some_and(|ending| ending.decision == Decision::Abort);
                if record.is_marker() {
                    markers += 1;
                } else if is_aborted && isolation == Isolation::ReadCommitted {
                    aborted += 1;
                } else {
                    records.push(record);
                }
            }
            if let Some(position) = position {
                self.process.stored.insert(partition.clone(), position);
                self.inbox.view.positions.insert(partition, position);
            }
        }
        let skipped = [(aborted, "aborted record"), (markers, "marker")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        let skipped: Vec<_> = skipped.map(|(count, noun)| words::count(count, noun)).collect();
        let aside = if skipped.is_empty() {
            String::new()
        } else {
            format!("; steps over {}", words::list(skipped))
        };
        self.inbox.deliver(cx, records, isolation, &aside);
    }
}

impl Client for Consumer {
    fn application(&self) -> &Application {
        &self.app
    }

    fn application_mut(&mut self) -> &mut Application {
        &mut self.app
    }

    fn start(&mut self, cx: &mut Context) {
        self.inbox.view.polled.clear();
        let partitions = self.inbox.view.subscription.clone();
        match self.group() {
            None => self.assign(cx, partitions),
            Some(group) => {
                let session_timeout = self.app.settings.duration("session.timeout.ms");
                cx.request(
                    Address::GroupCoordinator,
                    Request::JoinGroup { group, partitions, session_timeout },
                );
            }
        }
    }

    fn stop(&mut self, cx: &mut Context) {
        match self.group().filter(|_| self.process.assigned_at.is_some()) {
            None => self.app.phase = Phase::Stopped,
            Some(group) => {
                self.auto_commit(cx);
                cx.request(Address::GroupCoordinator, Request::LeaveGroup { group });
            }
        }
    }

    fn exit(&mut self, _cx: &mut Context) {
        self.inbox.clear();
        self.process = Process::default();
    }

    fn call(&mut self, cx: &mut Context, call: &Call) -> Result<(), Halt> {
        match call {
            Call::Process(count) => self.inbox.process(cx, *count)?,
            Call::Commit(offset) => self.commit(cx, offset.clone()),
            Call::Seek(partition, to) => self.seek(cx, partition, *to),
            _ => self.poll(cx),
        }
        Ok(())
    }

    fn is_busy(&self, call: &Call) -> bool {
        match call {
            Call::Start(_) => {
                self.process.assigned_at.is_none() || !self.process.looking_up.is_empty()
            }
            Call::Seek(partition, _) => self.process.looking_up.contains(partition),
            _ => self.inbox.is_polling() || self.app.blocked.is_some(),
        }
    }
}

impl Actor for Consumer {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, answer) {
            (Request::Fetch { poll, .. }, Ok(Reply::Fetched(parts))) => {
                if let Some(fetched) = self.inbox.gather(*poll, Some(parts)) {
                    self.finish_poll(cx, fetched);
                }
            }
            (_, Ok(Reply::Assigned(partitions))) => self.assign(cx, partitions),
            (Request::OffsetFetch { partitions, .. }, Ok(Reply::Offsets(committed))) => {
                self.on_committed_offsets(cx, partitions, &committed);
            }
            (Request::ListOffsets { partition, latest, .. }, Ok(Reply::Offset(offset))) => {
                self.on_listed_offset(cx, partition, *latest, offset);
            }
            (Request::OffsetCommit { .. }, _) => self.on_committed(cx),
            (Request::LeaveGroup { .. }, _) => self.app.phase = Phase::Stopped,
            _ => {}
        }
    }

    fn on_timer(&mut self, cx: &mut Context, timer: Timer) {
        if let Timer::PollTimeout(poll) = timer {
            if let Some(fetched) = self.inbox.gather(poll, None) {
                self.finish_poll(cx, fetched);
            }
        } else {
            self.process.auto_commit_armed = false;
            self.auto_commit(cx);
        }
    }
}
