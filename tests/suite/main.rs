//! Stepmark as its users meet it: scenario files, the library and the command line.
//!
//! The modules share one binary, so the suite links once.

mod authoring;
mod commands;
mod consumers;
mod events;
mod exactly_once;
mod exports;
mod figures;
mod folders;
mod html;
mod imports;
mod in_sync;
mod interruptions;
mod invariants;
mod isolation;
mod limits;
mod markdown;
mod mirrors;
mod mistakes;
mod pages;
mod pointing;
mod preview;
mod producers;
mod random;
mod random_faults;
mod random_mirrors;
mod random_shares;
mod replication;
mod retries;
mod secrets;
mod share_background;
mod share_groups;
mod site;
mod spellings;
mod stage;
mod strays;
mod strictness;
mod support;
mod time_and_holds;
mod transactional_offsets;
mod transactions;
mod tutorial;
mod unmodelled;
mod variants;
mod wayfinding;
