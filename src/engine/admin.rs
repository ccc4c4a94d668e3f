//! The admin client, after `KafkaAdminClient`. It can reset a group's offsets.

use super::runtime::{Actor, Address, Answer, Context, Exchange, Reply, Request};
use crate::kafka::{Isolation, Name, Offset, PartitionId};
use crate::scenario::Position;
use crate::trace::Caller;

#[derive(Default)]
pub struct Admin {
    pub caller: Caller,
    /// The group whose new offset is being looked up.
    resetting: Option<Name>,
}

impl Admin {
    pub fn reset_offsets(
        &mut self,
        cx: &mut Context,
        group: &Name,
        partition: &PartitionId,
        to: Position,
    ) {
        self.caller.error = None;
        if let Position::At(offset) = to {
            return alter(cx, group.clone(), partition.clone(), offset);
        }
        self.resetting = Some(group.clone());
        let (latest, isolation) = (to == Position::End, Isolation::ReadUncommitted);
        let request = Request::ListOffsets { partition: partition.clone(), latest, isolation };
        cx.request(Address::Broker(cx.leader(partition)), request);
    }
}

fn alter(cx: &mut Context, group: Name, partition: PartitionId, offset: Offset) {
    cx.tell(format!("Asks to reset {group} to offset {offset} of {partition}"));
    let request = match cx.setup.group(&group).is_some_and(|group| group.share) {
        true => Request::AlterShareGroupOffsets { group, partition, offset },
        false => {
            Request::OffsetCommit { group, offsets: [(partition, offset)].into_iter().collect() }
        }
    };
    cx.request(Address::GroupCoordinator, request);
}

impl Actor for Admin {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, answer, self.resetting.take()) {
            (Request::ListOffsets { partition, .. }, Ok(Reply::Offset(offset)), Some(group)) => {
                alter(cx, group, partition.clone(), offset);
            }
            (_, Ok(_), _) => cx.tell_caller("Gets the answer", "The reset succeeded."),
            (_, Err(code), _) => {
                self.caller = Caller { error: Some(code.exception()), response: Some(code) };
                let action = format!("Gets {code}, because the group has a member");
                cx.tell_caller(action, format!("The reset fails with {}.", code.exception()));
            }
        }
    }
}
