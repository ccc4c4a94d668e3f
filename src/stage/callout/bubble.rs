//! Draws a callout: its words in a box, a mark on its target, and a line between the two.

use super::Callout;
use crate::kafka::words;
use crate::stage::drawing::{Canvas, Place, Point, Rect, serif_width};

const SIZE: i32 = 15;
const LINE: i32 = 20;
const PADDING: i32 = 10;

/// A callout's words, set in a box.
pub struct Bubble {
    lines: Vec<String>,
    pub width: i32,
    pub height: i32,
}

impl Bubble {
    /// In as few lines as `most` pixels allow, and no wider than those need.
    pub fn new(callout: &Callout, most: i32) -> Bubble {
        let room = most - 2 * PADDING;
        let count = wrap(&callout.text, room).len();
        // Lines of like length leave no word alone on the last.
        let mut rooms = (room / 2..room).step_by(8).map(|room| wrap(&callout.text, room));
        let is_whole =
            |lines: &Vec<String>| lines.len() == count && lines.join(" ") == callout.text;
        let lines = rooms.find(is_whole).unwrap_or_else(|| wrap(&callout.text, room));
        let width = lines.iter().map(|line| serif_width(line, SIZE)).max().unwrap_or(0);
        Bubble { width: width + 2 * PADDING, height: 12 + LINE * lines.len() as i32, lines }
    }

    pub fn at(&self, (x, y): Point) -> Rect {
        Rect { x, y, width: self.width, height: self.height }
    }

    /// `route` has the corners of the line, from the target's outline to the box.
    pub fn draw(&self, canvas: &mut Canvas, (x, y): Point, place: Option<Place>, route: &[Point]) {
        canvas.group("callout", |canvas| {
            canvas.route("leader", route);
            match place {
                Some(place @ Place::Around(_)) => canvas.rounded("ring", place.outline(), 5),
                Some(Place::On(point)) => canvas.circle("dot", point, 4.0),
                None => {}
            }
            canvas.rect("body", self.at((x, y)));
            for (line, nth) in self.lines.iter().zip(0..) {
                canvas.text("", (x + PADDING, y + 21 + LINE * nth), line);
            }
        });
    }
}

/// A word that is longer than a line is broken, as a callout leaves nothing out.
fn wrap(text: &str, room: i32) -> Vec<String> {
    let fits = |line: &str| serif_width(line, SIZE) <= room;
    let mut lines: Vec<String> = Vec::new();
    for word in words::clip(text, crate::kafka::limits::CALLOUT).split(' ') {
        if let Some(line) = lines.last_mut().filter(|line| fits(&format!("{line} {word}"))) {
            line.extend([" ", word]);
            continue;
        }
        let mut line = String::new();
        for letter in word.chars() {
            if !line.is_empty() && !fits(&format!("{line}{letter}")) {
                lines.push(std::mem::take(&mut line));
            }
            line.push(letter);
        }
        lines.push(line);
    }
    lines
}
