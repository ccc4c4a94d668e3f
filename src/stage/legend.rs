//! The key to the diagrams, drawn by the code that draws them.

use super::Paint;
use super::drawing::{Canvas, Drawing, Glyph, Rect};
use super::markup::{element, text};
use super::tape::cells::{self, Absence, Cell};
use crate::kafka::{Offset, RecordKind, ShareState};
use crate::trace::Fate;

pub const NAMES: [&str; 5] = ["records", "share-states", "map", "log", "timeline"];

const SWATCH: Rect = Rect { x: 0, y: 0, width: 60, height: 44 };

pub(super) struct Entry {
    swatch: Drawing,
    name: &'static str,
    look: &'static str,
}

/// The HTML of the legend with this name. With `paint`, its drawings need no style sheet.
pub fn render(name: &str, paint: Option<&Paint>) -> Option<String> {
    let entries = match name {
        "records" => records(),
        "share-states" => share_states(),
        "log" => super::log::legend::entries(),
        "map" => super::map::legend::entries(),
        "timeline" => super::timeline::legend::entries(),
        _ => return None,
    };
    let item = |Entry { swatch, name, look }: &Entry| {
        let swatch =
            paint.map_or_else(|| swatch.svg(), |paint| swatch.styled_svg(&mut paint.painter()));
        let words = format!("{} {}", text("b", "", name), text("small", "", look));
        element("li", "", swatch + &element("span", "", words))
    };
    Some(element("ul", "legend", entries.iter().map(item).collect::<String>()))
}

pub(super) fn entry(
    name: &'static str,
    look: &'static str,
    draw: impl FnOnce(&mut Canvas),
) -> Entry {
    let mut canvas = Canvas::default();
    draw(&mut canvas);
    Entry { swatch: canvas.finish(SWATCH.width, SWATCH.height, ""), name, look }
}

fn sample(name: &'static str, look: &'static str, mut cell: Cell) -> Entry {
    cell.offset = Offset(7);
    if !cell.is_marker && cell.glyph != Some(Glyph::Tombstone) {
        cell.value = "value".to_owned();
    }
    entry(name, look, |canvas| cell.draw(canvas, SWATCH))
}

fn records() -> Vec<Entry> {
    let data = |fate| Cell::new(RecordKind::Data, fate);
    let tombstone = Cell::new(RecordKind::Tombstone, Fate::Plain);
    vec![
        sample(
            "Not yet replicated",
            "dashed, unfilled",
            Cell { unreplicated: true, ..data(Fate::Plain) },
        ),
        sample("Replicated", "solid, filled", data(Fate::Plain)),
        entry("Elided run", "torn edges, a range", |canvas| {
            cells::elided(canvas, SWATCH, &(Offset(12)..Offset(98)))
        }),
        sample("Transaction open", "half circle", data(Fate::Open)),
        sample("Transaction committed", "tick", data(Fate::Committed)),
        sample("Transaction aborted", "cross", data(Fate::Aborted)),
        sample(
            "Commit marker",
            "solid, cut corner, tick",
            Cell::new(RecordKind::Commit, Fate::Plain),
        ),
        sample(
            "Abort marker",
            "solid, cut corner, cross",
            Cell::new(RecordKind::Abort, Fate::Plain),
        ),
        sample("Tombstone", "empty-set sign", tombstone),
        sample(
            "Cannot be deserialized",
            "warning sign",
            Cell { glyph: Some(Glyph::Poison), tone: "loss", ..data(Fate::Plain) },
        ),
        sample("Duplicate", "double outline, equals", data(Fate::Plain).duplicate()),
        sample("Lost by truncation", "dashed and slashed", data(Fate::Plain).lost()),
        entry("Compacted away", "dotted and struck through", |canvas| {
            cells::absent(canvas, SWATCH, &(Offset(7)..Offset(8)), Absence::Compacted)
        }),
        entry("Deleted", "dotted and hatched", |canvas| {
            cells::absent(canvas, SWATCH, &(Offset(7)..Offset(8)), Absence::Deleted)
        }),
    ]
}

fn share_states() -> Vec<Entry> {
    let state = |name, look, state| sample(name, look, Cell::default().in_share_state(state));
    vec![
        state("Available", "ring", ShareState::Available),
        state("Acquired", "padlock", ShareState::Acquired),
        state("Acknowledged", "tick", ShareState::Acknowledged),
        state("Archived", "box", ShareState::Archived),
    ]
}
