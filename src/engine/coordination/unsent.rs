//! What a coordinator keeps back until its log's high watermark has reached an offset.

use std::collections::BTreeMap;

use crate::engine::runtime::Outgoing;
use crate::kafka::Offset;

/// In the order of their offsets, because a client that retries for days leaves very many.
#[derive(Default)]
pub struct Unsent {
    messages: BTreeMap<(Offset, u64), Outgoing>,
    count: u64,
}

impl Unsent {
    pub fn keep(&mut self, until: Offset, message: Outgoing) {
        self.messages.insert((until, self.count), message);
        self.count += 1;
    }

    /// Those that wait for no more than `hw` and can leave, in the order in which they came.
    pub fn take_due(&mut self, hw: Offset, can_leave: impl Fn(&Outgoing) -> bool) -> Vec<Outgoing> {
        let due = self.messages.extract_if(..=(hw, u64::MAX), |_, message| can_leave(message));
        let mut due: Vec<_> = due.collect();
        due.sort_by_key(|((_, nth), _)| *nth);
        due.into_iter().map(|(_, message)| message).collect()
    }

    /// Tells whether there was such a message.
    pub fn withdraw(&mut self, is_meant: impl Fn(&Outgoing) -> bool) -> bool {
        self.messages.extract_if(.., |_, message| is_meant(message)).count() > 0
    }
}
