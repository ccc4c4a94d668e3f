//! The share coordinator: it stores what must outlive a leader's memory.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::runtime::{Actor, Context, Exchange, Reply, Request};
use crate::kafka::{Name, PartitionId};
use crate::trace::ShareWindow;

#[derive(Default)]
pub struct ShareCoordinator {
    pub stored: BTreeMap<(Name, PartitionId), ShareWindow>,
}

impl Actor for ShareCoordinator {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        let mut reply = Reply::Done;
        match &exchange.request {
            Request::InitializeShareGroupState { group, partition, offset } => {
                cx.tell(format!("Stores offset {offset} as the start of {group} in {partition}"));
                self.stored
                    .insert((group.clone(), partition.clone()), ShareWindow::empty_at(*offset));
            }
            // A member's locks are released before its partitions unload, so none is ever read back.
            Request::WriteShareGroupState { group, partition, window } => {
                self.stored.insert((group.clone(), partition.clone()), window.clone());
            }
            Request::ReadShareGroupState { group, partitions } => {
                let stored = |partition: &PartitionId| {
                    self.stored.get(&(group.clone(), partition.clone())).cloned()
                };
                reply = Reply::ShareStates(partitions.iter().map(stored).collect());
            }
            _ => {}
        }
        cx.respond(exchange, Ok(reply));
    }
}
