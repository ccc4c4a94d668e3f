//! Turns what is due into tasks for actors, and lets faults meet messages on the way.

use super::{Context, Due, Task};
use crate::engine::runtime::past_limit;
use crate::engine::runtime::{Packet, Reply, Request};
use crate::kafka::{Duration, ErrorCode, Fault, Time, limits};
use crate::trace::event::{ScriptEvent, Values, Who};
use crate::trace::message::{Failure, MessageFate};

impl Context<'_> {
    /// Works through one entry of the queue, which may or may not give an actor a task.
    /// Returns nothing once no entry is due by `deadline`.
    pub fn advance(&mut self, deadline: Time) -> Option<Option<Task>> {
        let due = self.scheduler.next(deadline)?;
        self.travelling -= usize::from(!matches!(due, Due::Alarm(..)));
        let link = match due {
            Due::Alarm(address, alarm) => return Some(self.count(Task::Wake(address, alarm))),
            Due::Notice(task) => return Some(self.count(task)),
            Due::Arrival(message) if !self.network.is_open(message.exchange()) => {
                return Some(None);
            }
            Due::Arrival(message) => {
                let leg = message.leg();
                let (link, obstacle) = self.network.arrive(message);
                if obstacle.is_some() {
                    let now = self.moment();
                    self.journal.messages.obstruct(now, leg, obstacle);
                }
                link
            }
            Due::Connection(link) => link,
        };
        Some(self.network.take(&link).and_then(|message| {
            self.travel(Duration::ZERO, Due::Connection(link));
            self.pass_on(message).and_then(|task| self.count(task))
        }))
    }

    /// Delivers a message, unless a fault is waiting for it.
    fn pass_on(&mut self, message: Packet) -> Option<Task> {
        let Some(fault) = self.network.fault_for(&message) else {
            return Some(Task::Deliver(message));
        };
        let fate = match fault {
            Fault::RefuseRequest => MessageFate::Refused,
            Fault::LoseRequest | Fault::LoseResponse => MessageFate::Lost,
        };
        self.note_fate(&message, fate);
        let exchange = message.exchange().clone();
        let (event, refusal) = match &exchange.request {
            Request::Produce { batches, .. } => {
                let values = Values::of(batches.iter().flat_map(|batch| &batch.payloads));
                let refusals = vec![Err(ErrorCode::NotEnoughReplicas); batches.len()];
                (
                    ScriptEvent::FaultStrikesProduce(fault, values),
                    Ok(Reply::Produced(refusals, Vec::new())),
                )
            }
            request => (
                ScriptEvent::FaultStrikes(fault, request.api()),
                Err(ErrorCode::CoordinatorLoadInProgress),
            ),
        };
        self.tell_as(Who::Network, event);
        if fault == Fault::RefuseRequest {
            self.respond(exchange, refusal);
            return None;
        }
        self.close(&exchange.from, &exchange.to, Failure::ConnectionClosed);
        Some(Task::Disconnect { client: exchange.from.clone(), server: exchange.to.clone() })
    }

    fn count(&mut self, task: Task) -> Option<Task> {
        self.events += 1;
        if self.events > limits::EVENTS {
            self.halt(past_limit(limits::EVENTS, "events"));
            return None;
        }
        Some(task)
    }
}
