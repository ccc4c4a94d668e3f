//! Draws one record. The outline shows durability; the glyph shows kind or outcome.

use std::ops::Range;

use crate::kafka::{Epoch, Name, Offset, RecordKind, ShareState, words};
use crate::stage::drawing::{Canvas, Glyph, Piece, Rect, fit, text_width};
use crate::trace::{Fate, Log, Payload, Record};

/// The least height at which a cell has two lines.
pub const TALL: i32 = 34;

#[derive(Clone, Default)]
pub struct Cell {
    pub offset: Offset,
    pub tone: &'static str,
    pub glyph: Option<Glyph>,
    pub key: Option<Name>,
    /// The leader epoch in which it was written, where that is worth showing.
    pub epoch: Option<Epoch>,
    /// The lower line.
    pub value: String,
    pub is_marker: bool,
    pub unreplicated: bool,
    pub is_duplicate: bool,
    pub is_lost: bool,
    /// Stays the same from step to step.
    pub id: Option<u32>,
}

impl Cell {
    pub fn new(kind: RecordKind, fate: Fate) -> Cell {
        let (tone, glyph) = match (kind, fate) {
            (RecordKind::Commit, _) | (_, Fate::Committed) => ("done", Some(Glyph::Tick)),
            (RecordKind::Abort, _) | (_, Fate::Aborted) => ("loss", Some(Glyph::Cross)),
            (_, Fate::Open) => ("open", Some(Glyph::Open)),
            (_, Fate::Plain) => ("", None),
        };
        let glyph = if kind == RecordKind::Tombstone { Some(Glyph::Tombstone) } else { glyph };
        let is_marker = matches!(kind, RecordKind::Commit | RecordKind::Abort);
        let value = if is_marker { kind.to_string() } else { "null".to_owned() };
        Cell { tone, glyph, is_marker, value, ..Cell::default() }
    }

    pub fn of(record: &Record, fate: Fate) -> Cell {
        let mut cell = Cell::new(record.kind, fate);
        cell.key.clone_from(&record.payload.key);
        if record.payload.poison {
            cell.glyph = Some(Glyph::Poison);
            cell.tone = if fate == Fate::Plain { "loss" } else { cell.tone };
        }
        record.payload.value.iter().for_each(|value| cell.value = value.to_string());
        Cell { offset: record.offset, id: Some(record.payload.id), ..cell }
    }

    /// A record as it stands in a log, marked if it repeats one shortly before it.
    pub fn in_log(record: &Record, log: &Log) -> Cell {
        const LOOK_BACK: i64 = 200;
        let counts =
            |record: &Record| record.payload.sender.is_some() && log.fate(record) != Fate::Aborted;
        let is_same = |other: &Payload| {
            (&other.value, &other.key) == (&record.payload.value, &record.payload.key)
        };
        let mut earlier = log.between(record.offset + -LOOK_BACK, record.offset);
        let cell = Cell::of(record, log.fate(record));
        match counts(record) && earlier.any(|earlier| is_same(&earlier.payload) && counts(earlier))
        {
            true => cell.duplicate(),
            false => cell,
        }
    }

    pub fn duplicate(self) -> Cell {
        Cell { is_duplicate: true, glyph: self.glyph.or(Some(Glyph::Equals)), ..self }
    }

    pub fn lost(self) -> Cell {
        Cell { is_lost: true, unreplicated: true, tone: "loss", glyph: None, id: None, ..self }
    }

    pub fn in_share_state(self, state: ShareState) -> Cell {
        let (tone, glyph) = match state {
            ShareState::Available => ("", Glyph::Ring),
            ShareState::Acquired => ("open locked", Glyph::Padlock),
            ShareState::Acknowledged => ("done", Glyph::Tick),
            ShareState::Archived => ("muted", Glyph::Archive),
        };
        Cell { tone, glyph: Some(glyph), ..self }
    }

    /// Draws as much as the area has room for: the shape, then offset and glyph, then a lower line.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        canvas.group(&self.class(), |canvas| self.draw_parts(canvas, area));
        self.id.into_iter().for_each(|id| canvas.identify(Piece::Record(id)));
    }

    /// Its shape and glyph alone.
    pub fn draw_bare(&self, canvas: &mut Canvas, area: Rect) {
        let (x, y) = area.centre();
        canvas.group(&self.class(), |canvas| {
            self.draw_shape(canvas, area);
            self.glyph.into_iter().for_each(|glyph| canvas.glyph(glyph, (x - 6, y - 6)));
        });
    }

    fn class(&self) -> String {
        let marker = if self.is_marker { " marker" } else { "" };
        format!(
            "cell {}{marker}{}",
            self.tone,
            if self.unreplicated { " unreplicated" } else { "" }
        )
    }

    fn draw_shape(&self, canvas: &mut Canvas, area: Rect) {
        let Rect { x, y, width, height } = area;
        if self.is_marker {
            let cut = (height / 3).min(7);
            canvas.path(
                "body",
                format!("M{x}.5 {y}.5h{}v{}l-{cut} {cut}H{x}.5z", width - 1, height - 1 - cut),
            );
        } else {
            canvas.rect("body", area);
        }
        if self.is_lost {
            // It stays clear of an epoch in the corner.
            let top = if self.epoch.is_some() { height / 2 } else { 2 };
            canvas.path(
                "slash",
                format!("M{} {}L{} {}", x + width / 2, y + height - 2, x + width - 2, y + top),
            );
        }
        if self.is_duplicate && height >= 20 {
            canvas.rect("inner", Rect { x: x + 2, y: y + 2, width: width - 4, height: height - 4 });
        }
    }

    fn draw_parts(&self, canvas: &mut Canvas, area: Rect) {
        let Rect { x, y, width, height } = area;
        self.draw_shape(canvas, area);
        let is_tall = height >= TALL;
        let pad = padding(area);
        let middle = match is_tall {
            true if self.key_place(area) == Some(KeyPlace::Between) => y + 9,
            true => baselines(area).0 - 4,
            false => y + height / 2,
        };
        if height < 20 {
            return;
        }
        if width < 30 {
            return self
                .glyph
                .into_iter()
                .for_each(|glyph| canvas.glyph(glyph, (x + width / 2 - 6, middle - 6)));
        }
        canvas.text(
            if height >= 44 && width >= 70 { "offset large" } else { "offset" },
            (x + pad, middle + 5),
            label(self.offset),
        );
        if let Some(glyph) = self.glyph {
            canvas.glyph(glyph, (x + width - 11 - pad, middle - 6));
        }
        if is_tall {
            self.label(canvas, area, pad);
        } else if self.glyph.is_none() && !self.is_marker {
            let room = width - 2 * pad - 4 - 8 * digits(self.offset);
            let stubs = || [3, 2].map(|most| words::clip(&self.value, most)).into_iter();
            let fitting = fit(&self.value, 11, room)
                .or_else(|| stubs().find(|stub| text_width(stub, 11) <= room + 3));
            if let Some(value) = fitting {
                canvas.text("small end", (x + width - pad, middle + 4), value);
            }
        }
    }

    /// Its key and value, faintly, in the place that it has left.
    pub fn draw_trace(&self, canvas: &mut Canvas, area: Rect, why: Absence) {
        let (Rect { x, width, .. }, pad, (upper, lower)) = (area, padding(area), baselines(area));
        let corner = self.key.as_deref().or((why == Absence::Deleted).then_some(&*self.value));
        if let Some(words) = corner.filter(|words| text_width(words, 11) <= self.corner(area)) {
            canvas.text("small aside end", (x + width - pad, upper), words);
        }
        if why == Absence::Compacted && text_width(&self.value, 11) < width - pad {
            canvas.text("small aside", (x + pad, lower), &self.value);
        }
    }

    /// The room to the right of the offset.
    fn corner(&self, area: Rect) -> i32 {
        area.width - 2 * padding(area) - 9 * digits(self.offset)
    }

    fn key_place(&self, area: Rect) -> Option<KeyPlace> {
        let (key, room) = (self.key.as_ref()?, area.width - padding(area) - 1);
        let is_corner_free = self.glyph.is_none() && self.epoch.is_none();
        match text_width(key, 11) {
            width if is_corner_free && width <= self.corner(area) => Some(KeyPlace::Corner),
            _ if text_width(&format!("{key}: {}", self.value), 11) <= room => {
                Some(KeyPlace::Before)
            }
            // The glyph already says that there is no value.
            _ if self.glyph == Some(Glyph::Tombstone) => Some(KeyPlace::Instead),
            width => (area.height >= 44 && width <= room).then_some(KeyPlace::Between),
        }
    }

    /// The value goes below, and the epoch in the glyph's corner.
    fn label(&self, canvas: &mut Canvas, area: Rect, pad: i32) {
        let (Rect { x, y, width, .. }, (upper, mut lower)) = (area, baselines(area));
        let (key, mut line) = (self.key.as_deref().unwrap_or_default(), self.value.clone());
        let mut epochs =
            self.epoch.iter().flat_map(|epoch| [format!("epoch {epoch}"), format!("e{epoch}")]);
        if let Some(epoch) =
            epochs.find(|form| self.glyph.is_none() && text_width(form, 11) <= self.corner(area))
        {
            canvas.text("small aside end", (x + width - pad, upper), epoch);
        }
        match self.key_place(area) {
            Some(KeyPlace::Corner) => canvas.text("small aside end", (x + width - pad, upper), key),
            Some(KeyPlace::Before) => line = format!("{key}: {line}"),
            Some(KeyPlace::Instead) => line = key.to_owned(),
            Some(KeyPlace::Between) => {
                canvas.text("small aside", (x + pad, y + 26), key);
                lower = y + 39;
            }
            None => {}
        }
        let room = width - pad - 1;
        // A part of a marker's name would read as a value.
        let stub = if self.is_marker { "mark".to_owned() } else { words::clip(&line, 3) };
        let fitting = fit(&line, 11, room)
            .filter(|cut| !self.is_marker || *cut == line)
            .or(Some(stub).filter(|stub| text_width(stub, 11) <= room + 2));
        fitting.into_iter().for_each(|line| canvas.text("small", (x + pad, lower), line));
    }
}

/// Where a tall cell has its key, in relation to its value.
#[derive(PartialEq)]
enum KeyPlace {
    Corner,
    Before,
    Instead,
    Between,
}

fn padding(area: Rect) -> i32 {
    match area.width {
        60.. => 7,
        40.. => 4,
        _ => 3,
    }
}

/// Those of a tall cell's two lines.
fn baselines(area: Rect) -> (i32, i32) {
    match area.height {
        44.. => (area.y + 18, area.bottom() - 8),
        _ => (area.y + 14, area.bottom() - 5),
    }
}

/// The flags have a long offset in full.
fn label(offset: Offset) -> String {
    crate::kafka::words::offset_within(offset, 6)
}

/// How many letters a cell has for an offset.
pub fn digits(offset: Offset) -> i32 {
    label(offset).chars().count() as i32
}

/// Why an offset has no record.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    Compacted,
    Deleted,
}

/// `3`, `3–25`.
fn span(offsets: &Range<Offset>) -> String {
    match offsets.end - offsets.start {
        1 => label(offsets.start),
        _ => format!("{}–{}", label(offsets.start), label(offsets.end + -1)),
    }
}

/// Offsets whose records are gone: dotted, and struck through or hatched.
pub fn absent(canvas: &mut Canvas, area: Rect, offsets: &Range<Offset>, why: Absence) {
    let Rect { x, y, width, height } = area;
    canvas.group("cell muted absent", |canvas| {
        let band = if height >= 20 { height * 2 / 5 } else { height };
        canvas.rect("body", area);
        match why {
            Absence::Compacted => {
                let level = if height >= TALL { baselines(area).1 - 4 } else { y + height / 2 };
                canvas.path("bar", format!("M{} {level}.5h{}", x + 2, width - 4))
            }
            Absence::Deleted => {
                canvas.hatch(Rect {
                    x: x + 1,
                    y: y + height - band,
                    width: width - 2,
                    height: band - 1,
                });
            }
        }
        let label = span(offsets);
        if height >= 32 && 8 * label.chars().count() as i32 + 6 <= width {
            canvas.text("offset", (x + padding(area), baselines(area).0 + 1), label);
        }
    });
}

/// A run of records that has no room for a cell each.
pub fn elided(canvas: &mut Canvas, area: Rect, offsets: &Range<Offset>) {
    let Rect { x, y, width, height } = area;
    let teeth = (height / 11).max(1);
    let drop = f64::from(height) / f64::from(teeth * 2);
    let edge = format!("l3 {drop:.1}l-3 {drop:.1}").repeat(teeth as usize);
    canvas.path("torn", format!("M{x}.5 {y}{edge}M{}.5 {y}{edge}", x + width - 4));
    let middle = x + width / 2;
    if (20..32).contains(&height) && text_width(&span(offsets), 11) <= width - 10 {
        return canvas.text("small middle", (middle, y + height / 2 + 4), span(offsets));
    }
    if height >= 20 && width >= 20 {
        canvas.path(
            "dots",
            format!(
                "M{} {}h.1m6 0h.1m6 0h.1",
                middle - 6,
                if height >= TALL { baselines(area).0 - 4 } else { y + height / 2 }
            ),
        );
    }
    let labels = [span(offsets), format!("×{}", offsets.end - offsets.start)];
    if let Some(label) =
        labels.iter().find(|label| height >= TALL && text_width(label, 11) <= width - 8)
    {
        canvas.text("small middle", (middle, baselines(area).1), label);
    }
}
