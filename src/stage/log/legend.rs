//! The log's own shapes, for the key to the diagrams.

use super::chip::Chip;
use super::lines;
use super::receipts::Receipt;
use crate::kafka::{Epoch, Offset, RecordKind};
use crate::stage::drawing::{Boundary, Canvas, Rect};
use crate::stage::legend::{Entry, entry};
use crate::stage::tape::cells::Cell;
use crate::stage::tape::flags::{Flag, Flags};
use crate::stage::tape::grid::{Frame, Grid};
use crate::stage::tape::readers;
use crate::trace::Fate;

const CHIP: Rect = Rect { x: 0, y: 8, width: 60, height: 28 };

pub fn entries() -> Vec<Entry> {
    let receipt = |name, look, receipt: Receipt, tone| {
        entry(name, look, |canvas| {
            receipt.chip(Chip::new(tone, None, "value".to_owned())).draw(canvas, CHIP)
        })
    };
    vec![
        receipt(
            "Received",
            "the value; blue in the step that brought it",
            Receipt::Received(1),
            "now",
        ),
        receipt("Received again", "double outline, a count", Receipt::Received(2), ""),
        receipt("Not yet processed", "dashed", Receipt::Waiting, ""),
        receipt("Processed", "tick", Receipt::Processed(1), ""),
        receipt("Processed twice", "double outline", Receipt::Processed(2), ""),
        receipt("Never processed", "dashed; its group has moved on", Receipt::Dropped, ""),
        receipt("Output aborted", "dashed; its group has moved on", Receipt::Undone, ""),
        receipt("Skipped", "dashed; no poll returned it", Receipt::Skipped, ""),
        receipt("Stuck", "at a record that cannot be deserialized", Receipt::Blocking, ""),
        receipt("Locked", "padlock, in the row of a share consumer", Receipt::Locked, ""),
        entry("Unread", "faint outline", |canvas| readers::unread(canvas, CHIP)),
        entry("Held back", "hatched, beyond the last stable offset", |canvas| {
            readers::held_back(canvas, CHIP)
        }),
        entry("Leader epoch", "in the corner: the term in which it was written", |canvas| {
            let cell = Cell {
                offset: Offset(7),
                epoch: Some(Epoch(1)),
                value: "value".to_owned(),
                ..Cell::new(RecordKind::Data, Fate::Plain)
            };
            cell.draw(canvas, Rect { y: 0, height: 44, ..CHIP })
        }),
        entry("Pending offset", "dashed flag; its transaction is open", pending),
        entry("Retention limit", "a bar that fills towards a post", |canvas| {
            lines::meter(canvas, Rect { x: 0, y: 17, width: 58, height: 10 }, 70)
        }),
    ]
}

fn pending(canvas: &mut Canvas) {
    let flag = Flag::new(Boundary::Pending("group".into()), None, Offset(7)).named(String::new());
    let grid = Grid::of(Frame::bare(CHIP.width), vec![Offset(7)..Offset(8)], CHIP.width);
    Flags::place(vec![Flag { pinned: true, committed: true, ..flag }], &grid).hang(canvas, 6, 18);
}
