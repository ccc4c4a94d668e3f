//! Where a consumer reads from: a committed offset, its reset policy, or a seek.

use std::sync::Arc;

use super::Consumer;
use crate::engine::runtime::{Address, Context, Offsets, Request, unmodelled};
use crate::kafka::{Exception, Offset, PartitionId};
use crate::scenario::Position;

impl Consumer {
    pub(super) fn assign(&mut self, cx: &mut Context, partitions: Arc<[PartitionId]>) {
        self.process.assigned_at = Some(cx.now());
        self.inbox.view.assignment = partitions.clone();
        match self.group() {
            None => partitions.iter().for_each(|partition| self.reset(cx, partition)),
            Some(group) => {
                self.process.looking_up.extend(partitions.iter().cloned());
                cx.request(Address::GroupCoordinator, Request::OffsetFetch { group, partitions });
            }
        }
    }

    pub(super) fn seek(&mut self, cx: &mut Context, partition: &PartitionId, to: Position) {
        if !self.inbox.view.assignment.contains(partition) {
            return self.app.throw(
                cx,
                format!("Seeks in {partition}, which it does not own"),
                Exception::IllegalState,
            );
        }
        match (to, self.group()) {
            (Position::At(offset), _) => self.place(cx, partition, offset, "as it was told"),
            (Position::Beginning | Position::End, _) => {
                self.list_offset(cx, partition, to == Position::End)
            }
            (Position::Committed, None) => {
                self.app.throw(
                    cx,
                    "Asks for its committed offset without a group",
                    Exception::InvalidGroupId,
                );
            }
            (Position::Committed, Some(group)) => {
                self.process.looking_up.insert(partition.clone());
                cx.request(
                    Address::GroupCoordinator,
                    Request::OffsetFetch { group, partitions: [partition.clone()].into() },
                );
            }
        }
    }

    fn reset(&mut self, cx: &mut Context, partition: &PartitionId) {
        match self.app.settings.text("auto.offset.reset") {
            "latest" | "largest" | "end" => self.list_offset(cx, partition, true),
            "earliest" | "smallest" | "beginning" => self.list_offset(cx, partition, false),
            policy => cx.halt(unmodelled(format!(
                "`auto.offset.reset={policy}` without a committed offset"
            ))),
        }
    }

    fn list_offset(&mut self, cx: &mut Context, partition: &PartitionId, latest: bool) {
        self.inbox.view.positions.remove(partition);
        self.process.looking_up.insert(partition.clone());
        let request = Request::ListOffsets {
            partition: partition.clone(),
            latest,
            isolation: self.isolation(),
        };
        cx.request(Address::Broker(cx.leader(partition)), request);
    }

    pub(super) fn on_committed_offsets(
        &mut self,
        cx: &mut Context,
        partitions: &[PartitionId],
        committed: &Offsets,
    ) {
        for partition in partitions {
            if !self.process.looking_up.remove(partition) {
                continue;
            }
            match committed.get(partition) {
                Some(offset) => self.place(cx, partition, *offset, "the group's committed offset"),
                None if !self.inbox.view.positions.contains_key(partition) => {
                    self.reset(cx, partition)
                }
                None => cx.tell_caller(
                    format!("Finds no committed offset for {partition}"),
                    "There is nowhere to seek to.",
                ),
            }
        }
    }

    pub(super) fn on_listed_offset(
        &mut self,
        cx: &mut Context,
        partition: &PartitionId,
        latest: bool,
        offset: Offset,
    ) {
        if self.process.looking_up.contains(partition) {
            self.place(
                cx,
                partition,
                offset,
                if latest { "the end of what it may read" } else { "the start of the log" },
            );
        }
    }

    fn place(&mut self, cx: &mut Context, partition: &PartitionId, offset: Offset, why: &str) {
        self.process.looking_up.remove(partition);
        self.process.stored.remove(partition);
        self.inbox.view.positions.insert(partition.clone(), offset);
        cx.tell_caller(
            format!("Sets its position in {partition} to {offset}, {why}"),
            format!("The next poll reads {partition} from offset {offset}."),
        );
        self.arm_auto_commit(cx);
    }
}
