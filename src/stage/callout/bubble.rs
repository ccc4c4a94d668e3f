//! Draws a callout: its words in a box, a mark on its target, and a line between the two.

use super::Callout;
use crate::kafka::{limits, words};
use crate::stage::drawing::{Canvas, Place, Point, Rect, serif_overflow, serif_width};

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
        let (text, room) = (words::clip(&callout.text, limits::CALLOUT), most - 2 * PADDING);
        let fewest = wrap(&text, room);
        // Lines of like length leave no word alone on the last.
        let widest_word = text.split(' ').map(|word| serif_width(word, SIZE)).max().unwrap_or(0);
        let rooms = (room / 2..room).step_by(8).filter(|room| *room >= widest_word);
        let even = rooms.map(|room| wrap(&text, room)).find(|lines| lines.len() == fewest.len());
        let lines = Vec::from_iter(even.unwrap_or(fewest).into_iter().map(str::to_owned));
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
fn wrap(text: &str, room: i32) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::with_capacity(8), text);
    while let Some(over) = serif_overflow(rest, SIZE, room) {
        let space = rest.as_bytes()[..=over].iter().rposition(|byte| *byte == b' ');
        let Some(end) = space.or((over > 0).then_some(over)) else { break };
        lines.push(&rest[..end]);
        rest = rest[end..].trim_start_matches(' ');
    }
    lines.push(rest);
    lines
}
