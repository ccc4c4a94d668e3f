//! The timeline's vocabulary, each shape at a given place.

use std::fmt::Write;
use std::ops::Range;

use super::lanes::marks::Cue;
use super::lanes::spans::Style;
use crate::stage::drawing::{Canvas, Point, Rect, mono_width, text_width};

/// A label in a bar begins this far from its left edge.
const INSET: i32 = 7;

/// Words in a bar.
pub struct Label {
    words: String,
    class: &'static str,
    x: i32,
    pub area: Rect,
}

impl Label {
    /// The fullest that fits at the left or, failing that, in smaller letters in the middle.
    pub fn inside(words: &[String], bar: Rect) -> Option<Label> {
        let Some(words) = fitting(words, 12, bar.width - INSET - 2) else {
            return Label::in_middle(fitting(words, 11, bar.width - 3)?, 11, "small middle", bar);
        };
        let (x, y, width) = (bar.x + INSET, bar.centre().1 - 8, text_width(words, 12));
        Some(Label { words: words.clone(), class: "", x, area: Rect { x, y, width, height: 16 } })
    }

    /// On hatching, of which some stays in sight on each side.
    pub fn centred(words: &[String], bar: Rect) -> Option<Label> {
        Label::in_middle(fitting(words, 12, bar.width - 18)?, 12, "held middle", bar)
    }

    fn in_middle(words: &str, size: i32, class: &'static str, bar: Rect) -> Option<Label> {
        let ((x, y), width) = (bar.centre(), text_width(words, size));
        let area = Rect { x: x - width / 2, y: y - 8, width, height: 16 };
        Some(Label { words: words.to_owned(), class, x, area })
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.text(self.class, (self.x, self.area.y + 12), &self.words);
    }
}

/// The fullest wording that fits.
pub fn fitting(words: &[String], size: i32, width: i32) -> Option<&String> {
    words.iter().find(|one| text_width(one, size) <= width)
}

pub fn bar(canvas: &mut Canvas, style: Style, area: Rect, label: Option<&Label>) {
    let class = match style {
        Style::Line => {
            return canvas
                .path("track", format!("M{} {}.5h{}", area.x, area.centre().1, area.width));
        }
        Style::Nobody => {
            canvas.path("hatch open", hatching(area));
            if let Some(label @ Label { area, .. }) = label {
                canvas.rect("backing", Rect { x: area.x - 4, width: area.width + 8, ..*area });
                label.draw(canvas);
            }
            return;
        }
        Style::Filled => "span",
        Style::Darker => "span other",
        Style::Plain => "span blank",
        Style::Passing => "span blank passing",
        Style::Open => "span open",
        Style::Lagging => "span blank passing open",
        Style::Done => "span done",
        Style::Loss => "span loss",
        Style::Mistaken => "span passing loss",
    };
    labelled(canvas, class, area, label);
}

pub fn labelled(canvas: &mut Canvas, class: &str, area: Rect, label: Option<&Label>) {
    canvas.group(class, |canvas| {
        canvas.rounded("body", Rect { width: area.width.max(2), ..area }, 3.min(area.width / 3));
        if let Some(label) = label {
            label.draw(canvas);
        }
    });
}

/// Each stroke starts from the end of the last, so that the path repeats itself and packs well.
fn hatching(Rect { x, y, width, height }: Rect) -> String {
    let (mut path, mut pen) = (String::new(), (0, 0));
    for start in (4 - height..width).step_by(6) {
        let (from, to) = (start.max(0), (start + height).min(width));
        let (left, bottom, run) = (x + from, y + height - (from - start), to - from);
        _ = write!(path, "m{} {}l{run}-{run}", left - pen.0, bottom - pen.1);
        pen = (left + run, bottom - run);
    }
    path
}

/// The part of a timer that has yet to pass.
pub fn remainder(canvas: &mut Canvas, area: Rect) {
    canvas.rect("remainder", area);
}

pub fn pole(canvas: &mut Canvas, x: i32, heights: Range<i32>) {
    canvas.path("pole", format!("M{x} {}V{}", heights.start, heights.end));
}

/// A tick at each of these places.
pub fn beats(canvas: &mut Canvas, places: &[i32], middle: i32) {
    let Some(first) = places.first() else { return };
    let later = places.windows(2).map(|pair| format!("m{}-10v10", pair[1] - pair[0]));
    canvas.path("beat", format!("M{first} {}v10{}", middle - 5, later.collect::<String>()));
}

/// The class and the outline of a mark that points down at a place.
pub fn sign(cue: Cue, (x, y): Point) -> (&'static str, String) {
    match cue {
        Cue::Arrival | Cue::Marker => ("sign solid", format!("M{x} {y}l4-6h-8z")),
        Cue::Lost(_) | Cue::Exit | Cue::Error => {
            ("sign cross loss", format!("M{} {y}l8-8m0 8l-8-8", x - 4))
        }
        Cue::Cleaning => ("sign cross", format!("M{} {y}l8-8m0 8l-8-8", x - 4)),
        Cue::Hold(_) => ("sign cross open", format!("M{} {y}v-8m4 0v8", x - 2)),
        Cue::Answer | Cue::Send | Cue::Deed | Cue::Commit | Cue::Poll | Cue::Process => {
            ("sign", format!("M{x} {y}l3-6h-6z"))
        }
    }
}

/// The two torn edges of a fold, and the gap between them.
pub fn tear(canvas: &mut Canvas, gap: &Range<i32>, heights: Range<i32>) {
    let teeth = (heights.len() / 12).max(1);
    let (down, up) = ("l4 6l-4 6".repeat(teeth), "l4-6l-4-6".repeat(teeth));
    let (left, right, top) = (gap.start + 1, gap.end - 5, heights.start);
    canvas.path("backing", format!("M{left} {top}{down}H{right}{up}z"));
    canvas.path("torn", format!("M{left} {top}{down}M{right} {top}{down}"));
}

/// The line of the present, with the time on it. Returns what the time covers.
pub fn now(canvas: &mut Canvas, x: i32, heights: Range<i32>, time: &str, edge: i32) -> Rect {
    let width = mono_width(time, 12) + 12;
    let area =
        Rect { x: (x - width / 2).clamp(0, edge - width), y: heights.end, width, height: 19 };
    canvas.group("present", |canvas| {
        canvas.path("line", format!("M{x} {}V{}", heights.start, heights.end));
        canvas.rect("body", area);
        canvas.text("middle", (area.centre().0, area.y + 14), time);
    });
    area
}
