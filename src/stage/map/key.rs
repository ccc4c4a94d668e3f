//! The names of a narrow map's arrows, which have no room beside their lines.

use super::arrows;
use super::board::rect;
use super::pen::{Align, Font, Pen, Sign};
use super::route::Arrow;
use crate::stage::drawing::{Glyph, Rect, fit};

const WIDTH: i32 = 296;
const ROW: i32 = 19;
const INDENT: i32 = 21;

pub struct Entry<'a> {
    arrow: &'a Arrow,
    words: String,
    /// From the key's top left corner.
    pub area: Rect,
}

pub fn entries(arrows: &[Arrow]) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut x, mut y) = (0, 6);
    let mut sorted = Vec::from_iter(arrows);
    sorted.sort_by_key(|arrow| arrow.number.is_none());
    for arrow in sorted {
        let words = arrow.label.phrase(arrow.marks.rider.is_none());
        let words = fit(&words, 11, WIDTH - 2 * INDENT).unwrap_or_default();
        let is_known = |known: &Entry| {
            known.arrow.number == arrow.number && (arrow.number.is_some() || known.words == words)
        };
        if entries.iter().any(is_known) {
            continue;
        }
        let width = INDENT + Font::Small.width(&words) + if arrow.label.is_ticked { 15 } else { 0 };
        if x + width > WIDTH {
            (x, y) = (0, y + ROW);
        }
        entries.push(Entry { arrow, words, area: rect(x, y, width, 17) });
        x += width + 10;
    }
    entries
}

pub fn height(arrows: &[Arrow]) -> i32 {
    entries(arrows).last().map_or(0, |last| last.area.bottom())
}

pub fn draw(pen: &mut Pen, entries: &[Entry], top: i32) {
    for Entry { arrow, words, area } in entries {
        let (label, centre) = (&arrow.label, (area.x + 9, top + area.y + 8));
        let at = (area.x + INDENT, centre.1 + 4);
        pen.group(&format!("hop named {}", label.tone), |pen| {
            match arrow.number {
                Some(number) => arrows::disc(&mut pen.canvas, centre, number),
                None => arrows::stop(&mut pen.canvas, centre, Glyph::Paused),
            }
            match () {
                () if label.is_ticked => {
                    pen.sign(&Sign::new(Glyph::Tick, "done", words), at, Align::Start)
                }
                () if label.title.is_empty() => pen.text(Font::Small, at, Align::Start, words),
                () => pen.text(Font::Api, at, Align::Start, words),
            };
        });
    }
}
