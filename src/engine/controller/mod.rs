//! The active controller: it alone changes the cluster's metadata, and only with a majority.
//!
//! Follows `QuorumController`, `ReplicationControlManager` and `ClusterControlManager`. Leaves out
//! the metadata log itself, dynamic quorums and log directories.

mod elections;
mod partitions;
mod quorum;
mod sessions;
mod topics;

use std::rc::Rc;

use imbl::OrdSet;

use super::metadata::Image;
use super::runtime::{Actor, Alarm, Context, Countdown, Exchange, Reply, Request};
use crate::kafka::{BrokerId, Election, Time};
use crate::scenario::Setup;
use crate::small::{SmallMap, SmallSet};
pub use quorum::Quorum;

pub struct Controller {
    pub quorum: Quorum,
    image: Image,
    topic_ids: u32,
    /// Brokers whose heartbeats have stopped, in that order.
    silent: Vec<sessions::Silence>,
    /// The brokers whose replicas it still places in a directory that they no longer have.
    pub new_disks: SmallSet<BrokerId>,
    /// Those of them that it has just unfenced, and when it hears of their new directory.
    pub unplaced: SmallMap<BrokerId, Time>,
    /// Requests that wait for a majority, or for a broker's session to end.
    waiting: Vec<Rc<Exchange>>,
    /// The periodic elections whose timer is set.
    scheduled: SmallMap<Election, Time>,
    /// The brokers that heartbeat although they are fenced.
    returning: SmallSet<BrokerId>,
}

impl Controller {
    pub fn new(setup: &Setup) -> Controller {
        let late = setup.cluster.brokers.iter().filter(|broker| !broker.starts);
        let unknown: OrdSet<_> = late.map(|broker| broker.id).collect();
        Controller {
            quorum: Quorum::new(setup),
            image: Image {
                version: u32::from(!unknown.is_empty()),
                fenced: unknown.clone(),
                unknown,
                ..Image::default()
            },
            topic_ids: 0,
            silent: Vec::new(),
            new_disks: SmallSet::new(),
            unplaced: SmallMap::new(),
            waiting: Vec::new(),
            scheduled: SmallMap::new(),
            returning: SmallSet::new(),
        }
    }

    /// Lets everyone hear of what has changed since the last time.
    pub fn publish(&mut self, cx: &mut Context) {
        if self.image.version != cx.metadata().version {
            cx.publish(self.image.clone());
        }
        self.schedule_elections(cx);
    }

    pub fn timers(&self, cx: &Context) -> impl Iterator<Item = Countdown> {
        let decisions = self.session_timers(cx).chain(self.election_timers(cx));
        let decisions = decisions.map(|timer| {
            let due = timer.due.filter(|_| self.quorum.can_decide());
            timer.checked_at(due)
        });
        decisions.chain(self.quorum.timer(cx))
    }

    /// Does what had to wait.
    pub fn catch_up(&mut self, cx: &mut Context) {
        if self.quorum.can_decide() {
            self.fence_expired(cx);
            self.unfence_returning(cx);
            self.publish(cx);
            for request in std::mem::take(&mut self.waiting) {
                self.on_request(cx, request);
            }
        }
    }
}

impl Actor for Controller {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        if !cx.network.is_open(&exchange) {
            return;
        }
        let answer = match &exchange.request {
            _ if !self.quorum.can_decide() => None,
            Request::AlterPartition { partition, topic_id, version, isr } => {
                Some(self.alter_isr(cx, partition, (*topic_id, *version), isr))
            }
            Request::BrokerRegistration { broker, was_clean } => {
                self.register(cx, *broker, *was_clean).then_some(Ok(()))
            }
            Request::ShutDown(broker) => self.shut_down(cx, *broker).then_some(Ok(())),
            Request::Administer(operation) => Some(self.administer(cx, operation)),
            Request::AutoCreateTopic(name) => Some(self.create_by_default(cx, name)),
            _ => return,
        };
        let Some(answer) = answer else { return self.waiting.push(exchange) };
        self.publish(cx);
        cx.respond(exchange, answer.map(|()| Reply::Done));
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        match alarm {
            Alarm::Quorum if self.quorum.on_alarm(cx) => self.restart_sessions(cx),
            Alarm::Elections(kind) => self.hold_elections(cx, kind),
            _ => {}
        }
        self.catch_up(cx);
    }
}
