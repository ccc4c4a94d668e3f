//! The key to the diagrams, drawn by the code that draws them.

use super::cells::{self, Absence, Cell};
use super::markup::{element, text};
use super::svg::{Glyph, Rect, Svg};
use crate::kafka::{Offset, RecordKind, ShareState};
use crate::trace::Fate;

pub const NAMES: [&str; 2] = ["records", "share-states"];

const SWATCH: Rect = Rect { x: 0, y: 0, width: 60, height: 44 };

/// The HTML of the legend with this name.
pub fn render(name: &str) -> Option<String> {
    let entries = match name {
        "records" => records(),
        "share-states" => share_states(),
        _ => return None,
    };
    Some(element("ul", "legend", entries.concat()))
}

fn entry(name: &str, look: &str, draw: impl FnOnce(&mut Svg)) -> String {
    let mut svg = Svg::default();
    draw(&mut svg);
    let words = element("span", "", format!("{} {}", text("b", "", name), text("small", "", look)));
    element("li", "", svg.finish(SWATCH.width, SWATCH.height, "") + &words)
}

fn sample(name: &str, look: &str, mut cell: Cell) -> String {
    cell.offset = Offset(7);
    if !cell.is_marker && cell.glyph != Some(Glyph::Tombstone) {
        cell.value = "value".to_owned();
    }
    entry(name, look, |svg| cell.draw(svg, SWATCH))
}

fn records() -> Vec<String> {
    let data = |fate| Cell::new(RecordKind::Data, fate);
    let tombstone = Cell::new(RecordKind::Tombstone, Fate::Plain);
    vec![
        sample(
            "Not yet replicated",
            "dashed, unfilled",
            Cell { unreplicated: true, ..data(Fate::Plain) },
        ),
        sample("Replicated", "solid, filled", data(Fate::Plain)),
        entry("Elided run", "torn edges, a range", |svg| {
            cells::elided(svg, SWATCH, &(Offset(12)..Offset(98)))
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
            Cell { glyph: Some(Glyph::Poison), ..data(Fate::Plain) },
        ),
        sample("Duplicate", "double outline, equals", data(Fate::Plain).duplicate()),
        sample("Lost by truncation", "dashed and slashed", data(Fate::Plain).lost()),
        entry("Compacted away", "flattened to a bar", |svg| {
            cells::absent(svg, SWATCH, &(Offset(7)..Offset(8)), Absence::Compacted)
        }),
        entry("Deleted", "dotted and hatched", |svg| {
            cells::absent(svg, SWATCH, &(Offset(7)..Offset(8)), Absence::Deleted)
        }),
    ]
}

fn share_states() -> Vec<String> {
    let state = |name, look, state| sample(name, look, Cell::default().in_share_state(state));
    vec![
        state("Available", "ring", ShareState::Available),
        state("Acquired", "padlock", ShareState::Acquired),
        state("Acknowledged", "tick", ShareState::Acknowledged),
        state("Archived", "box", ShareState::Archived),
    ]
}
