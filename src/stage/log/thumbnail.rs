//! The log reduced to its lesson: up to three rows of cells, and the poles that stand apart.

use std::ops::Range;

use super::band::{Band, Row};
use super::chip::Chip;
use super::receipts::Reading;
use super::{Along, View, lay_out};
use crate::kafka::Offset;
use crate::stage::Scene;
use crate::stage::drawing::{Boundary, Canvas, Drawing, Glyph, Rect};
use crate::stage::lead::Room;
use crate::stage::tape::cells::{self, Absence, Cell};
use crate::trace::{Log, SendResult};

const WIDTH: i32 = 192;
const HEIGHT: i32 = 52;
const MOST_ROWS: usize = 3;

pub fn thumbnail(scene: Scene) -> Drawing {
    if scene.run.has_traffic() {
        return super::flow::thumbnail(scene, WIDTH, HEIGHT);
    }
    let (cast, plan) = lay_out(scene, Room::WIDE);
    let view = View::new(scene, &cast, plan.columns, &plan.slots);
    let mut rows: Vec<(Along, &Row)> = Vec::new();
    for slot in &plan.slots {
        if let Band::Along(
            track,
            row @ (Row::Tape | Row::Replica(_) | Row::Remote | Row::Receipts(_)),
        ) = &slot.band
        {
            rows.push((view.along(*track), row));
        }
    }
    while rows.len() > MOST_ROWS {
        let dullest = (0..rows.len()).rev().min_by_key(|nth| interest(&rows[*nth].0, rows[*nth].1));
        rows.remove(dullest.unwrap_or_default());
    }
    let has_error = scene.every_cluster().any(|scene| {
        let faults = [SendResult::Lost, SendResult::Failed, SendResult::Abandoned];
        scene.after.callers().any(|(_, caller)| caller.error.is_some())
            || scene
                .after
                .producers
                .values()
                .any(|view| faults.iter().any(|fault| view.sent_with(*fault).len() > 0))
    });
    let used = |(along, _): &(Along, &Row)| {
        let ends = along.partition.replicas.iter().map(|replica| replica.end());
        along.grid.columns_until(ends.max().unwrap_or_default()).count() as i32
    };
    let columns = rows.iter().map(used).max().unwrap_or(0).max(1);
    let pitch = ((WIDTH - if has_error { 26 } else { 8 }) / columns).min(44);
    let (height, gap) = if rows.len() == MOST_ROWS { (14, 3) } else { (20, 6) };
    let top = (HEIGHT + gap - rows.len() as i32 * (height + gap)) / 2;
    let mut canvas = Canvas::default();
    for ((along, row), y) in rows.iter().zip((top..).step_by((height + gap) as usize)) {
        Strip { along, pitch, y, height }.draw(&mut canvas, row);
    }
    if has_error {
        canvas.toned_glyph("loss", Glyph::Cross, (columns * pitch + 12, HEIGHT / 2 - 6));
    }
    canvas.finish(WIDTH, HEIGHT, "")
}

fn interest(along: &Along, row: &Row) -> i32 {
    match row {
        Row::Receipts(reader) => {
            let reading = Reading::of(along, reader);
            let is_odd = reading
                .receipts()
                .iter()
                .any(|(.., chip)| !matches!(chip.tone, "" | "now" | "done"));
            if is_odd || !reading.ahead(Offset(0))[1].is_empty() { 4 } else { 2 }
        }
        Row::Replica(broker) if along.partition.leader == Some(*broker) => 5,
        Row::Replica(broker) => {
            let is_behind = along
                .partition
                .replica(*broker)
                .is_none_or(|own| own.end() != along.partition.log.end);
            if is_behind { 3 } else { 0 }
        }
        _ if along.partition.log.end == Offset(0) => 1,
        _ => 5,
    }
}

/// A record's shape with its sign or, failing that, the first letter of its value.
fn cell(canvas: &mut Canvas, cell: Cell, area: Rect) {
    if cell.is_marker {
        return Cell { id: None, ..cell }.draw_bare(canvas, area);
    }
    let forms =
        vec![(cell.glyph, cell.value.chars().take(usize::from(cell.glyph.is_none())).collect())];
    Chip { tone: cell.tone, forms, is_dashed: cell.unreplicated, ..Chip::default() }
        .draw(canvas, area);
}

struct Strip<'a> {
    along: &'a Along<'a>,
    pitch: i32,
    y: i32,
    height: i32,
}

impl Strip<'_> {
    fn x(&self, boundary: Offset) -> i32 {
        4 + self.pitch
            * self.along.grid.columns.iter().filter(|column| column.start < boundary).count() as i32
    }

    fn area(&self, offsets: &Range<Offset>) -> Rect {
        let x = self.x(offsets.start);
        Rect {
            x: x + 2,
            y: self.y,
            width: (self.x(offsets.end) - x - 4).max(3),
            height: self.height,
        }
    }

    fn draw(&self, canvas: &mut Canvas, row: &Row) {
        let along = self.along;
        let (leaders, mut flags) = (&along.partition.log, along.flags(&Row::Flags));
        let log = match row {
            Row::Receipts(reader) => {
                let reading = Reading::of(along, reader);
                let receipts = reading.receipts();
                let [unread, held] =
                    reading.ahead(receipts.last().map_or(Offset(0), |(column, ..)| column.end));
                for (column, _, mut chip) in receipts {
                    if column.end - column.start > 1 {
                        cells::elided(canvas, self.area(&column), &column);
                        continue;
                    }
                    let initial = chip.words().chars().take(1).collect();
                    chip.forms.retain(|(_, words)| words.is_empty() || words.starts_with('×'));
                    chip.forms.push((None, initial));
                    chip.is_double &= self.height > 14;
                    Chip { id: None, ..chip }.draw(canvas, self.area(&column));
                }
                if !unread.is_empty() {
                    canvas.rect("readable", self.area(&unread));
                }
                if !held.is_empty() {
                    canvas.group("open", |canvas| canvas.hatch(self.area(&held)));
                }
                flags = along.flags(&Row::Marks(reader.clone()));
                None
            }
            Row::Remote => {
                for column in along.grid.columns_until(leaders.copied_end) {
                    match column.end <= leaders.start {
                        true => {
                            cells::absent(canvas, self.area(&column), &column, Absence::Deleted)
                        }
                        false => Chip::new("", Some(Glyph::Archive), String::new())
                            .draw(canvas, self.area(&column)),
                    }
                }
                None
            }
            Row::Replica(broker) => {
                along.partition.replica(*broker).and_then(|own| own.log.as_ref())
            }
            _ => Some(leaders),
        };
        if let Some(log) = log {
            along
                .grid
                .columns_until(log.end)
                .for_each(|column| along.draw_small(canvas, log, &column, self.area(&column)));
            if log.end == Offset(0) {
                canvas.path("passed", format!("M6 {}.5h{}", self.y + self.height / 2, self.pitch));
            }
        }
        // Every log has an end, so only what stands elsewhere gets a pole.
        flags.retain(|flag| {
            flag.offset != leaders.end
                || matches!(flag.boundaries[..], [Boundary::Committed(_) | Boundary::Position(_)])
        });
        for flag in flags.iter().filter(|flag| self.x(flag.offset) <= WIDTH - 3) {
            let (x, y) = (self.x(flag.offset), self.y - 2);
            canvas.path(
                if flag.pinned { "pole thin open" } else { "pole thin" },
                format!("M{x} {y}v{}", self.height + 4),
            );
            if matches!(flag.boundaries[..], [Boundary::Committed(_)]) {
                canvas.path("tip", format!("M{} {}h6v6h-6z", x - 3, y + self.height - 2));
            }
        }
    }
}

impl Along<'_> {
    /// Draws a column for a picture that has no room for words.
    fn draw_small(&self, canvas: &mut Canvas, log: &Log, column: &Range<Offset>, area: Rect) {
        match log.at(column.start) {
            _ if column.end <= log.local_start => {
                cells::absent(canvas, area, column, Absence::Deleted)
            }
            _ if column.end - column.start > 1 => cells::elided(canvas, area, column),
            Some(record) => cell(canvas, self.cell(log, record, true), area),
            None => cells::absent(canvas, area, column, Absence::Compacted),
        }
    }
}
