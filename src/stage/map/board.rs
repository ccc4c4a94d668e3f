//! What already stands on the map, so that lines and words can keep clear of it.

use crate::stage::drawing::{Point, Rect};

#[derive(Clone, Debug, Default)]
pub struct Board {
    pub width: i32,
    pub height: i32,
    /// Boxes and words, which nothing may cross.
    pub solids: Vec<Rect>,
    /// The straight stretches of lines, each 1 px thick.
    pub lines: Vec<Rect>,
}

impl Board {
    pub fn contains(&self, area: Rect) -> bool {
        area.x >= 0 && area.y >= 0 && area.right() <= self.width && area.bottom() <= self.height
    }

    pub fn is_free(&self, area: Rect) -> bool {
        self.contains(area) && !hits(&self.solids, area) && !hits(&self.lines, area)
    }
}

pub fn hits(all: &[Rect], area: Rect) -> bool {
    all.iter().any(|other| other.overlaps(area))
}

pub fn rect(x: i32, y: i32, width: i32, height: i32) -> Rect {
    Rect { x, y, width, height }
}

pub fn around((x, y): Point, width: i32, height: i32) -> Rect {
    rect(x - width / 2, y - height / 2, width, height)
}

pub fn union(one: Rect, other: Rect) -> Rect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    rect(x, y, one.right().max(other.right()) - x, one.bottom().max(other.bottom()) - y)
}

/// With x and y swapped, so that what is worked out for rows also serves for columns.
pub fn turned(area: Rect) -> Rect {
    rect(area.y, area.x, area.height, area.width)
}

pub fn stretch((x, y): Point, (to_x, to_y): Point) -> Rect {
    rect(x.min(to_x), y.min(to_y), (to_x - x).abs() + 1, (to_y - y).abs() + 1)
}

pub fn stretches(points: &[Point]) -> impl Iterator<Item = Rect> {
    points.windows(2).map(|pair| stretch(pair[0], pair[1]))
}

pub fn distance(from: Point, to: Point) -> i32 {
    (to.0 - from.0).abs() + (to.1 - from.1).abs()
}

pub fn length(points: &[Point]) -> i32 {
    points.windows(2).map(|pair| distance(pair[0], pair[1])).sum()
}

/// The point this far from one end of a level or upright stretch.
pub fn towards(from: Point, to: Point, far: i32) -> Point {
    (from.0 + far * (to.0 - from.0).signum(), from.1 + far * (to.1 - from.1).signum())
}

/// Whether two stretches run side by side, no further apart than `gap`.
pub fn runs_along(one: Rect, other: Rect, gap: i32) -> bool {
    match (one.height == 1, other.height == 1) {
        (true, true) => rect(one.x, one.y - gap, one.width, 1 + 2 * gap).overlaps(other),
        (false, false) => rect(one.x - gap, one.y, 1 + 2 * gap, one.height).overlaps(other),
        _ => false,
    }
}
