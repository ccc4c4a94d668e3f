//! The model of Kafka: a [`Run`] goes in, a [`Trace`] comes out.
//!
//! Brokers, coordinators and clients are actors. Each owns its state and sends the others messages
//! on its cluster's network, but all read the metadata from the controller's one committed image.
//! No file, real clock or random number is involved.

mod admin;
mod assignors;
mod broker;
mod calls;
mod client;
mod consumer;
mod controller;
mod frontier;
mod groups;
mod history;
mod housekeeping;
mod log;
mod metadata;
mod mirror;
mod nodes;
mod producer;
mod replication;
mod runtime;
mod script;
mod set_up;
mod share;
mod simulation;
mod transactions;
mod view;
mod world;

use crate::diagnostic::Diagnostic;
use crate::scenario::Run;
use crate::trace::{Trace, audit};
use simulation::Simulation;

/// Plays a run, or stops at the line that the model cannot follow.
pub fn run(run: &Run) -> Result<Trace, Diagnostic> {
    let mut simulation = Simulation::new(&run.setups);
    simulation.set_up()?;
    let mut clusters: Vec<_> = simulation.end_line().into_iter().map(|first| vec![first]).collect();
    for line in run.actions() {
        simulation.play(line).map_err(|error| Diagnostic { span: line.span, ..error })?;
        clusters.iter_mut().zip(simulation.end_line()).for_each(|(states, now)| states.push(now));
    }
    clusters.iter_mut().for_each(|states| audit(states));
    let mut trace = Trace { clusters, events: Vec::new(), histories: Vec::new() };
    for (world, writer) in simulation.worlds.into_iter().zip(simulation.writers) {
        trace.events.extend(world.cx.journal.events);
        trace.histories.push(writer.finish(world.cx.journal.messages.finish()));
    }
    trace.events.sort_by_key(|event| (event.snapshot, event.time));
    Ok(trace)
}
