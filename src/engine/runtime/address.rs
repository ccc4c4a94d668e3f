//! Who an actor is.

use std::fmt;

use crate::kafka::{BrokerId, Name};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    /// Whoever plays the script.
    Script,
    Admin,
    Broker(BrokerId),
    Controller,
    TransactionCoordinator,
    GroupCoordinator,
    ShareCoordinator,
    /// One process of a client. What is meant for an earlier one is dropped.
    Client(Name, u32),
}

impl Address {
    pub fn is_server(&self) -> bool {
        !matches!(self, Address::Client(..) | Address::Admin)
    }

    pub fn client(&self) -> Option<&Name> {
        match self {
            Address::Client(name, _) => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Address::Broker(broker) => return broker.fmt(formatter),
            Address::Client(name, _) => name,
            Address::Script => "script",
            Address::Admin => "admin",
            Address::Controller => "controller",
            Address::TransactionCoordinator => "transaction coordinator",
            Address::GroupCoordinator => "group coordinator",
            Address::ShareCoordinator => "share coordinator",
        })
    }
}
