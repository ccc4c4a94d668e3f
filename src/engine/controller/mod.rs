//! The active controller: a change to a partition's ISR counts only once it has agreed.
//!
//! Follows `ReplicationControlManager`. Leaves out the quorum, broker sessions, elections and
//! eligible leader replicas.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::runtime::{Actor, Context, Exchange, Reply, Request};
use crate::kafka::{BrokerId, PartitionId, words};

#[derive(Default)]
pub struct Controller {
    pub isrs: BTreeMap<PartitionId, BTreeSet<BrokerId>>,
}

impl Actor for Controller {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        if let Request::AlterPartition { partition, isr } = &exchange.request {
            cx.tell(format!("Stores the ISR of {partition}: {}", words::list(isr)));
            self.isrs.insert(partition.clone(), isr.clone());
        }
        cx.respond(exchange, Ok(Reply::Done));
    }
}
