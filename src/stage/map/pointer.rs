//! Finds the callout a free place near its target, and a line to it that crosses no words.

use super::board::{self, Board, distance, rect, stretches, turned};
use super::layout::Layout;
use crate::stage::callout::{Bubble, Callout};
use crate::stage::drawing::{Canvas, Corners, Place, Point, Rect, cheapest_first};

pub const MARGIN: i32 = 8;
/// The widths that a bubble tries in a wide map, each with its cost.
const WIDTHS: [(i32, i32); 4] = [(184, 0), (158, 10), (136, 50), (672, 90)];
/// What it costs a line to cross a word. Nothing else comes near it.
pub const THROUGH_WORDS: i32 = 10_000;

pub struct Placement {
    pub cost: i32,
    bubble: Bubble,
    corner: Point,
    leader: Corners,
}

/// What a line to a target has to find its way through.
pub struct Ground<'a> {
    pub layout: &'a Layout,
    pub lines: &'a [Rect],
    pub ink: &'a [Rect],
    pub place: Option<Place>,
}

impl Placement {
    pub fn draw(&self, canvas: &mut Canvas, place: Option<Place>) {
        // Better no line than one that strikes a word out.
        let leader: &[Point] = if self.cost < THROUGH_WORDS { &self.leader } else { &[] };
        self.bubble.draw(canvas, self.corner, place, leader);
    }
}

/// The free places at the left and the right edge, and at `x`.
fn vacancies(board: &Board, bubble: &Bubble, x: Option<i32>) -> Vec<Rect> {
    let (right, lowest) = (board.width - bubble.width, board.height - bubble.height);
    let xs = [0, right].into_iter().chain(x.map(|x| (x - bubble.width / 2).clamp(0, right.max(0))));
    let places = xs.flat_map(|x| (0..=lowest).step_by(4).chain([lowest]).map(move |y| (x, y)));
    let is_free = |area: &Rect| {
        let grown = area.grown(6);
        board.contains(*area)
            && !board::hits(&board.solids, grown)
            && !board::hits(&board.lines, grown)
    };
    places.map(|corner| bubble.at(corner)).filter(is_free).collect()
}

/// How high a wide map must be to have a place for this callout, if possible close to a box.
pub fn least_height(board: &Board, callout: &Callout, near: Option<Rect>) -> Option<i32> {
    let bubbles = WIDTHS.iter().map(|(width, _)| Bubble::new(callout, *width));
    let free = Vec::from_iter(bubbles.flat_map(|bubble| vacancies(board, &bubble, None)));
    let close = free.iter().filter(|area| near.is_none_or(|near| gap(near, **area) < 160));
    close.map(|area| area.bottom()).min().or(free.iter().map(|area| area.bottom()).min())
}

impl Ground<'_> {
    /// In a wide map.
    pub fn beside(&self, board: &Board, callout: &Callout) -> Placement {
        let target = self.place.map(Place::outline);
        let aim = target.map_or((0, board.height), Rect::centre);
        let mut options = Vec::new();
        for (width, cost) in WIDTHS {
            for area in vacancies(board, &Bubble::new(callout, width), target.map(|_| aim.0)) {
                let gap = target
                    .map_or(distance((area.x, area.bottom()), aim), |target| gap(target, area));
                let cost = cost + 30 * i32::from(gap < 12);
                options.push((cost + gap + (area.centre().1 - aim.1).abs() / 4, gap, width, area));
            }
        }
        options.sort_by_key(|(least, ..)| *least);
        let mut best: Option<(i32, i32, Rect, Corners)> = None;
        let mut tried: Vec<Rect> = Vec::new();
        for (least, gap, width, area) in options {
            if best.as_ref().is_some_and(|(cost, ..)| *cost <= least) || tried.len() == 16 {
                break;
            }
            if tried.iter().any(|other| distance(other.centre(), area.centre()) < 26) {
                continue;
            }
            tried.push(area);
            let (cost, leader) = self.leader(area);
            let cost = least + (cost - gap).max(0);
            if best.as_ref().is_none_or(|(known, ..)| cost < *known) {
                best = Some((cost, width, area, leader));
            }
        }
        match best {
            Some((cost, width, area, leader)) => Placement {
                cost,
                bubble: Bubble::new(callout, width),
                corner: (area.x, area.y),
                leader,
            },
            None => self.below(callout, board.height - Bubble::new(callout, board.width).height),
        }
    }

    /// Across the whole width, from `y` down.
    pub fn below(&self, callout: &Callout, y: i32) -> Placement {
        let mut bubble = Bubble::new(callout, self.layout.width);
        bubble.width = self.layout.width;
        let (cost, leader) = self.leader(bubble.at((0, y)));
        Placement { cost, bubble, corner: (0, y), leader }
    }

    fn leader(&self, bubble: Rect) -> (i32, Corners) {
        let Some(target) = self.place.map(Place::outline) else { return Default::default() };
        let others = leaders(turned(target), turned(bubble)).into_iter().map(Corners::turned);
        let ways = leaders(target, bubble).into_iter().chain(others);
        let ways = ways.map(|way| (board::length(&way) + 16 * (way.len() as i32 - 2), way));
        let mut best = (i32::MAX / 2, Corners::default());
        for (plain, way) in cheapest_first(ways.collect()) {
            if plain >= best.0 {
                break;
            }
            let cost = stretches(&way).try_fold(plain, |sum, line| {
                Some(sum + self.cost(line, target)).filter(|sum| *sum < best.0)
            });
            best = cost.map_or(best, |cost| (cost, way));
        }
        best
    }

    fn cost(&self, line: Rect, target: Rect) -> i32 {
        let is_outside = line.x < 0 || line.y < 0 || line.right() > self.layout.width;
        let is_struck = |ink: &Rect| ink.overlaps(line) && !ink.overlaps(target.grown(-4));
        if is_outside || line.overlaps(target.grown(-2)) || self.ink.iter().any(is_struck) {
            return THROUGH_WORDS;
        }
        let mut cost = 0;
        for other in self.lines {
            cost += 300 * i32::from(board::runs_along(line, *other, 4))
                + 80 * i32::from(line.overlaps(*other));
        }
        for area in self
            .layout
            .nodes
            .iter()
            .map(|node| node.area)
            .filter(|area| area.grown(3).overlaps(line))
        {
            let edges = [
                rect(area.x, area.y, area.width, 1),
                rect(area.x, area.bottom() - 1, area.width, 1),
                rect(area.x, area.y, 1, area.height),
                rect(area.right() - 1, area.y, 1, area.height),
            ];
            cost += 150 * i32::from(edges.iter().any(|edge| board::runs_along(line, *edge, 3)));
            // A long way through the target's own box is hard to follow.
            let inside = (line.right().min(area.right()) - line.x.max(area.x))
                .max(line.bottom().min(area.bottom()) - line.y.max(area.y));
            cost += (inside - 90).max(0) * i32::from(area.overlaps(line));
            cost += 350 * i32::from(area.overlaps(line) && !area.overlaps(target));
        }
        cost
    }
}

fn gap(one: Rect, other: Rect) -> i32 {
    (one.x - other.right()).max(other.x - one.right()).max(0)
        + (one.y - other.bottom()).max(other.y - one.bottom()).max(0)
}

/// The lines that leave a target by one of its sides.
fn leaders(target: Rect, bubble: Rect) -> Vec<Corners> {
    let (middle, mut ways) = (target.centre().1, Vec::with_capacity(128));
    let level = bubble.y + 6..bubble.bottom() - 6;
    let ys = [middle, target.y + 9, target.bottom() - 9];
    for &y in &ys[..if target.height > 40 { 3 } else { 1 }] {
        for (edge, sign) in [(target.right(), 1), (target.x, -1)] {
            let side = if sign > 0 { bubble.x } else { bubble.right() };
            if level.contains(&y) && (side - edge) * sign > 0 {
                ways.push(Corners::of(&[(edge, y), (side, y)]));
            }
            let fars = (5..41).step_by(3).chain((44..240).step_by(9));
            for x in fars.map(|far| edge + sign * far) {
                if (bubble.x + 3..bubble.right() - 3).contains(&x) {
                    let end = if y < bubble.y { bubble.y } else { bubble.bottom() };
                    ways.push(Corners::of(&[(edge, y), (x, y), (x, end)]));
                } else if (x - edge).abs() < 44 {
                    let (end, to) =
                        (if x < bubble.x { bubble.x } else { bubble.right() }, bubble.centre().1);
                    ways.extend(
                        (to != y).then(|| Corners::of(&[(edge, y), (x, y), (x, to), (end, to)])),
                    );
                }
            }
        }
    }
    ways
}
