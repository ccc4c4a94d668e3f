//! Turns what is due into tasks for actors, and lets faults meet messages on the way.

use super::{Context, Due, Task};
use crate::engine::runtime::past_limit;
use crate::engine::runtime::{Message, Reply, Request};
use crate::kafka::{Duration, ErrorCode, Fault, Time, limits};
use crate::trace::Passage;
use crate::trace::event::{ScriptEvent, Values, Who};

impl Context<'_> {
    /// Works through one entry of the queue, which may or may not give an actor a task.
    /// Returns nothing once no entry is due by `deadline`.
    pub fn advance(&mut self, deadline: Time) -> Option<Option<Task>> {
        let due = self.scheduler.next(deadline)?;
        self.travelling -= usize::from(!matches!(due, Due::Timer(..)));
        let link = match due {
            Due::Timer(address, timer) => return Some(self.count(Task::Wake(address, timer))),
            Due::Notice(task) => return Some(self.count(task)),
            Due::Arrival(message) if !self.network.is_open(message.exchange()) => {
                return Some(None);
            }
            Due::Arrival(message) => {
                if self.network.is_held(&message) {
                    self.journal.note_message(self.now(), &message, Passage::Held);
                }
                self.network.arrive(message)
            }
            Due::Connection(link) => link,
        };
        Some(self.network.take(&link).and_then(|message| {
            self.travel(Duration::ZERO, Due::Connection(link));
            self.pass_on(message).and_then(|task| self.count(task))
        }))
    }

    /// Delivers a message, unless a fault is waiting for it.
    fn pass_on(&mut self, message: Message) -> Option<Task> {
        let fault = self.network.fault_for(&message);
        let passage = match fault {
            None => Passage::Delivered,
            Some(Fault::RefuseRequest) => Passage::Refused,
            Some(Fault::LoseRequest | Fault::LoseResponse) => Passage::Lost,
        };
        self.journal.note_message(self.now(), &message, passage);
        let exchange = message.exchange().clone();
        let Some(fault) = fault else { return Some(Task::Deliver(message)) };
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
        self.network.close(&exchange.from, &exchange.to);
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
