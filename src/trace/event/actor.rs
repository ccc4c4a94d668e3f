//! Who an event is about.

use crate::kafka::{ControllerId, Name};
use crate::trace::Party;

#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// Absent where a scenario has just one. A mirror's is its source.
    pub cluster: Option<Name>,
    pub who: Who,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Who {
    Party(Party),
    /// One member of the quorum, where [`Party::Controller`] is whichever is active.
    Voter(ControllerId),
    Mirror(Name),
    Network,
}

impl Actor {
    /// The name of a producer, a consumer or a mirror.
    pub fn client(&self) -> Option<&Name> {
        match &self.who {
            Who::Party(party) => party.client(),
            Who::Mirror(name) => Some(name),
            Who::Voter(_) | Who::Network => None,
        }
    }

    /// Whether the two are the same, taking a client's successive processes as one.
    pub fn is(&self, other: &Actor) -> bool {
        self == other || self.client().is_some_and(|name| other.client() == Some(name))
    }
}
