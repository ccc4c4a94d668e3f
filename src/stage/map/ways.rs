//! The lines that could join two boxes, the best-looking first.

use super::board::{length, turned};
use crate::stage::drawing::{Corners, Rect, cheapest_first};

const BEND: i32 = 24;
/// How far from the boxes a line runs that leaves and comes back on the same side.
const WIDE_RAILS: [i32; 6] = [56, 66, 46, 78, 96, 116];
const NARROW_RAILS: [i32; 5] = [24, 16, 34, 11, 44];
/// How far from a box a line bends on its way to another row.
const NARROW_LANES: [i32; 4] = [21, 13, 29, 37];
const FALLING_LANES: [i32; 4] = [28, 14, 21, 42];
/// The first of two lines that rise bends sooner, so that the second need not cross it.
const RISING_LANES: [i32; 4] = [14, 28, 21, 42];

#[derive(Clone, Copy)]
pub struct Search {
    pub is_wide: bool,
    /// Whether it has to leave room for a later arrow between the same boxes.
    pub is_first_of_two: bool,
    /// Whether it runs up or down, rather than from side to side.
    pub is_upright: bool,
    /// With x and y swapped, it finds the lines that leave by the top or the bottom.
    pub is_turned: bool,
}

impl Search {
    /// Each with its cost, and from the client to the server.
    pub fn between(self, client: Rect, server: Rect) -> impl Iterator<Item = (i32, Corners)> {
        let mut ways = Vec::with_capacity(512);
        let turns = [
            self.is_wide.then_some(false),
            (self.is_upright || server.height < 40).then_some(true),
        ];
        for is_turned in turns.into_iter().flatten() {
            let turn = |area| if is_turned { turned(area) } else { area };
            let search = Search { is_turned, ..self };
            search.add_ways(turn(client), turn(server), &mut |cost, points| {
                let (points, bends) =
                    (if is_turned { points.turned() } else { points }, points.len() as i32 - 2);
                ways.push((cost + length(&points) + BEND * bends, points));
            });
        }
        cheapest_first(ways)
    }

    /// Where a line may meet a side, each with its cost. Earlier messages so come to lie higher.
    fn ports(self, area: Rect, step: usize) -> Vec<(i32, i32)> {
        let best = match (self.is_turned, self.is_wide) {
            (false, _) if area.height < 40 && self.is_first_of_two => 6,
            (false, _) if area.height < 40 => area.height / 2,
            (false, _) => 16,
            (true, true) if self.is_first_of_two => (area.height / 2).min(104),
            (true, true) => (area.height / 2).min(128),
            (true, false) => 24.min(area.height / 2),
        };
        let margin = if self.is_turned { 8 } else { 5 };
        let step = if area.height < 40 { step.min(8) } else { step };
        let below = (best..=area.height - margin).step_by(step).map(|at| (at, 2 * (at - best)));
        let above = (margin..=best).rev().step_by(step).skip(1).map(|at| (at, 70 + best - at));
        below.chain(above).map(|(at, cost)| (area.y + at, cost)).collect()
    }

    /// The same on the rail, where the first lines keep to the ends that face each other.
    fn rail_ports(self, area: Rect, other: Rect) -> Vec<(i32, i32)> {
        if area.y > other.y || area.height < 40 {
            return Search { is_first_of_two: false, ..self }.ports(area, 10);
        }
        let last = area.bottom() - if self.is_turned { 14 } else { 10 };
        (area.y + 6..=last).rev().step_by(10).take(9).map(|at| (at, last - at)).collect()
    }

    fn add_ways(self, from: Rect, to: Rect, add: &mut impl FnMut(i32, Corners)) {
        let step =
            |area: Rect| if self.is_turned { (area.height / 9).max(12) as usize } else { 10 };
        let (starts, ends) = match from.right() < to.x || to.right() < from.x {
            true => (self.ports(from, step(from)), self.ports(to, step(to))),
            false => (self.rail_ports(from, to), self.rail_ports(to, from)),
        };
        if self.is_turned {
            one_bend(&starts, from, to, add);
        }
        if self.is_turned && !self.is_upright {
            return;
        }
        let mut bent = |start_x: i32, end_x: i32, lanes: &[i32]| {
            for (lane, nth) in lanes.iter().zip(0..) {
                for (&(start, one), &(end, other)) in
                    starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)))
                {
                    if (end - start).abs() >= 10 {
                        let points = [(start_x, start), (*lane, start), (*lane, end), (end_x, end)];
                        add(
                            one + other + nth * if self.is_turned { 18 } else { 10 },
                            Corners::of(&points),
                        );
                    }
                }
            }
        };
        let (start_x, end_x) = match () {
            () if from.right() < to.x => (from.right(), to.x - 1),
            () if to.right() < from.x => (from.x - 1, to.right()),
            () => {
                let rails: &[i32] = if self.is_wide { &WIDE_RAILS } else { &NARROW_RAILS };
                let edge = from.right().max(to.right());
                let lanes = Vec::from_iter(rails.iter().map(|far| edge + far));
                return bent(from.right(), to.right(), &lanes);
            }
        };
        let (sign, gap) = ((end_x - start_x).signum(), (end_x - start_x).abs());
        let lanes = match () {
            () if self.is_turned => NARROW_LANES,
            () if self.is_first_of_two && to.y < from.y => RISING_LANES,
            () => FALLING_LANES,
        };
        let lanes = lanes.iter().filter(|far| **far < gap - 9);
        let lanes = lanes
            .clone()
            .map(|far| start_x + sign * far)
            .chain(lanes.map(|far| end_x - sign * far));
        bent(start_x, end_x, &Vec::from_iter(lanes));

        let top = from.y.max(to.y);
        let shared = Rect { y: top, height: from.bottom().min(to.bottom()) - top, ..from };
        if shared.height >= 14 {
            for (y, cost) in self.ports(shared, 4) {
                add(cost, Corners::of(&[(start_x, y), (end_x, y)]));
            }
        }
    }
}

/// Out by a side of one box, and in by the top or the bottom of the other.
fn one_bend(starts: &[(i32, i32)], from: Rect, to: Rect, add: &mut impl FnMut(i32, Corners)) {
    let start_x = match () {
        () if from.right() + 10 < to.centre().0 => from.right(),
        () if to.centre().0 + 10 < from.x => from.x - 1,
        () => return,
    };
    for &(y, cost) in starts {
        let end = match () {
            () if y < to.y - 14 => to.y - 1,
            () if y > to.bottom() + 14 => to.bottom(),
            () => continue,
        };
        let far = (to.width / 2 - 5).min(16);
        for (shift, extra) in [(0, 0), (-far, 16), (far, 16)] {
            let x = to.centre().0 + shift;
            if (x - start_x) * (to.centre().0 - start_x).signum() >= 8 {
                add(cost / 2 + extra, Corners::of(&[(start_x, y), (x, y), (x, end)]));
            }
        }
    }
}
