//! What coordinators do for being on brokers, and what their clients make of that.

use super::lists::list;
use crate::trace::CoordinatorState;
use crate::trace::event::CoordinatorEvent::{self, *};

pub fn action(event: &CoordinatorEvent) -> String {
    match event {
        Loads { partition, coordinated } => {
            format!("Reads {partition}, and takes over as the coordinator of {}", list(coordinated))
        }
        KeepsAsking { api, coordinated, partition, why } => {
            let why = match why {
                CoordinatorState::NoTopic => {
                    format!("the cluster has too few brokers to create {}", partition.topic)
                }
                CoordinatorState::UnderMinIsr => format!("{partition} is below its minimum ISR"),
                _ => format!("{partition} has no leader that answers"),
            };
            format!(
                "Finds no coordinator that takes {api} for {coordinated}, because {why}, and keeps asking"
            )
        }
        GivesUpLeave(api) => {
            format!(
                "Has no coordinator confirm the {api} by which it leaves, and does not try again"
            )
        }
        AsksFormer { api, broker } => {
            format!("Sends {api} to {broker}, which no longer coordinates")
        }
        AwaitsFollowers { api, partition } => {
            format!("Cannot answer {api} until every in-sync replica of {partition} has its record")
        }
    }
}
