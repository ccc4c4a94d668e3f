//! The records that were forwarded in vain: all that came of them is aborted, or was never stored.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::live::{Place, Turnover, place};
use crate::kafka::{Name, Offset, PartitionId};
use crate::trace::{Edit, Record, Sent, Snapshot, Status};

/// A group, and the place and id of a record that a member polled.
type Input<'a> = (&'a Name, Place<'a>, u32);

struct Output<'a> {
    input: Input<'a>,
    has_failed: bool,
    /// How often the logs hold it, and how often without its being aborted.
    stored: isize,
    live: isize,
}

impl Output<'_> {
    /// A send that failed may have been stored all the same, so the log has the last word.
    fn is_void(&self) -> bool {
        if self.stored > 0 { self.live == 0 } else { self.has_failed }
    }
}

#[derive(Default)]
pub struct Forwards<'a> {
    seen: Option<&'a Snapshot>,
    /// By serial.
    outputs: BTreeMap<u32, Output<'a>>,
    /// How many of each input's outputs are not void.
    fruits: BTreeMap<Input<'a>, usize>,
    /// The inputs of which that is none, by group and partition.
    in_vain: BTreeMap<(&'a Name, &'a PartitionId), BTreeSet<(Offset, u32)>>,
}

impl<'a> Forwards<'a> {
    /// `live` is the change in the records that are not aborted, since the last call.
    pub fn follow(&mut self, now: &'a Snapshot, live: &Turnover) {
        let (seen, nothing) = (self.seen.replace(now), Default::default());
        for (name, view) in &now.producers {
            let old = seen.map_or(&nothing, |seen| &seen.producers[name].sent);
            for sent in Edit::of(old, &view.sent, Sent::is_as).added(&view.sent) {
                self.note_send(sent, now);
            }
        }
        if self.outputs.is_empty() {
            return;
        }
        for (record, change) in Turnover::between(seen, now).changes() {
            self.change(record.payload.serial, |output| output.stored += change);
        }
        for (record, change) in live.changes() {
            self.change(record.payload.serial, |output| output.live += change);
        }
    }

    fn note_send(&mut self, sent: &'a Sent, now: &'a Snapshot) {
        let Some((consumer, record)) = &sent.input else { return };
        let Some(group) = &now.consumers[consumer].group else { return };
        let (input, serial) = ((group, place(record), record.payload.id), sent.payload.serial);
        if let Entry::Vacant(entry) = self.outputs.entry(serial) {
            entry.insert(Output { input, has_failed: false, stored: 0, live: 0 });
            self.count(input, 1);
        }
        let has_failed = matches!(sent.status, Status::Failed | Status::Abandoned);
        self.change(serial, |output| output.has_failed = has_failed);
    }

    fn change(&mut self, serial: u32, change: impl FnOnce(&mut Output)) {
        let Some(output) = self.outputs.get_mut(&serial) else { return };
        let (input, was_void) = (output.input, output.is_void());
        change(output);
        if output.is_void() != was_void {
            self.count(input, if was_void { 1 } else { -1 });
        }
    }

    fn count(&mut self, input @ (group, (partition, offset), id): Input<'a>, change: isize) {
        let fruits = self.fruits.entry(input).or_default();
        *fruits = fruits.strict_add_signed(change);
        let in_vain = self.in_vain.entry((group, partition)).or_default();
        _ = if *fruits == 0 { in_vain.insert((offset, id)) } else { in_vain.remove(&(offset, id)) };
    }

    /// Those of a group that a partition still has at these offsets, in their order.
    pub fn in_vain(
        &self,
        group: &'a Name,
        (now, id): (&'a Snapshot, &'a PartitionId),
        offsets: Range<Offset>,
    ) -> impl Iterator<Item = &'a Record> {
        let own = self.in_vain.get(&(group, id)).into_iter();
        let inputs = own.flat_map(move |own| own.range((offsets.start, 0)..(offsets.end, 0)));
        inputs.filter_map(|(offset, input)| {
            let record = now.partition(id).log.at(*offset)?;
            (record.payload.id == *input).then_some(&**record)
        })
    }
}
