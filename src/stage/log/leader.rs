//! Places the callout, and finds its line a way between the bands.

use super::columns::MARGIN;
use super::plan::{GAP, Plan};
use super::sheet::Sheet;
use crate::stage::callout::{Bubble, Callout};
use crate::stage::drawing::{Corners, Drawing, Point, Rect, cheapest_first};
use crate::stage::lead::Room;

/// What a bend, and a pixel that is in the way, count for against a pixel of length.
const BEND: i32 = 30;
const CROSSING: i32 = 60;
/// The same for each thing that it passes closely on its way down.
const BRUSH: i32 = 30;
/// And for each pixel that it runs along the edge of something, where it would read as a bracket.
const GRAZE: i32 = 3;
const CLEARANCE: i32 = 5;

pub fn finish(mut sheet: Sheet, plan: &Plan, room: Room, callout: &Callout) -> Drawing {
    sheet.fallbacks.drain(..).for_each(|(target, place)| sheet.canvas.spot(target, place));
    let has_side = plan.columns.side.is_some();
    let bubble = Bubble::new(callout, plan.columns.side.unwrap_or(room.width));
    let (place, side) = (callout.place(&sheet.canvas), room.width - bubble.width);
    let route = place.map_or(Corners::default(), |place| {
        let ring = place.outline();
        sheet.taken.retain(|area| !area.overlaps(ring.grown(-3)));
        let ways = if has_side {
            sideways(ring, plan, side)
        } else {
            downwards(ring, plan, room, &sheet.taken)
        };
        best(ways, &sheet.taken)
    });
    let (x, y) = route.last().copied().unwrap_or((0, plan.height / 2));
    let corner = match has_side {
        true => (side, (y - bubble.height / 2).min(plan.height - bubble.height).max(0)),
        false => ((x - bubble.width / 2).min(side).max(0), plan.foot),
    };
    bubble.draw(&mut sheet.canvas, corner, place, &route);
    sheet.canvas.finish(room.width, plan.height, &sheet.sentences.join(" "))
}

/// The ways from a ring to a height at which a line may run to the left or to the right.
fn exits(ring: Rect, plan: &Plan, is_rightwards: bool) -> Vec<Corners> {
    let (x, y) = ring.centre();
    let (edge, corner) =
        if is_rightwards { (ring.right() - 1, ring.right() - 5) } else { (ring.x, ring.x + 4) };
    let mut exits = vec![Corners::of(&[(edge, y)])];
    let gaps = plan.slots.iter().map(|slot| slot.y + slot.height + GAP / 2 - 1);
    let near = [7, 14, 21, 30, 44].into_iter().flat_map(|off| [ring.y - off, ring.bottom() + off]);
    let near = near.filter(|level| (CLEARANCE..plan.foot - 8).contains(level));
    for gap in gaps.filter(|gap| (gap - y).abs() < 90).chain(near) {
        match gap {
            _ if gap > ring.bottom() + 2 => {
                exits.push(Corners::of(&[(x, ring.bottom()), (x, gap)]))
            }
            _ if gap < ring.y - 3 => exits.push(Corners::of(&[(x, ring.y), (x, gap)])),
            _ => {}
        }
    }
    // Between close neighbours, a line leaves along the ring's own edge.
    if ring.height > 10 {
        exits.extend([ring.bottom() - 1, ring.y].map(|y| Corners::of(&[(corner, y)])));
    }
    exits
}

fn sideways(ring: Rect, plan: &Plan, side: i32) -> Vec<Corners> {
    let finish = |way: Corners| way.then((side, way[way.len() - 1].1));
    exits(ring, plan, true).into_iter().map(finish).collect()
}

fn downwards(ring: Rect, plan: &Plan, room: Room, taken: &[Rect]) -> Vec<Corners> {
    let inside = [ring.centre().0, ring.x + 6, ring.right() - 7]
        .into_iter()
        .filter(|x| (ring.x + 3..ring.right() - 3).contains(x));
    let mut ways: Vec<_> =
        inside.map(|x| Corners::of(&[(x, ring.bottom()), (x, plan.foot)])).collect();
    let below = taken.iter().filter(|area| area.bottom() > ring.y);
    let mut lanes: Vec<i32> = below
        .flat_map(|area| [area.right() + 1, area.right() + 8, area.x - 8])
        .chain([ring.right() + 10])
        .filter(|x| (6..room.width - MARGIN).contains(x))
        .collect();
    lanes.push(room.width - 3);
    lanes.sort_unstable();
    lanes.dedup();
    for is_rightwards in [true, false] {
        let is_clear = |x: &&i32| {
            if is_rightwards {
                **x > ring.right() + 2 || **x == room.width - 3
            } else {
                **x < ring.x - 3
            }
        };
        for exit in exits(ring, plan, is_rightwards) {
            let (_, y) = exit[exit.len() - 1];
            ways.extend(
                lanes.iter().filter(is_clear).map(|x| exit.then((*x, y)).then((*x, plan.foot))),
            );
        }
    }
    ways
}

fn best(ways: Vec<Corners>, taken: &[Rect]) -> Corners {
    let leg = |ends: &[Point]| {
        let ((x, y), (to_x, to_y)) = (ends[0], ends[1]);
        Rect {
            x: x.min(to_x),
            y: y.min(to_y),
            width: (x - to_x).abs().max(1),
            height: (y - to_y).abs().max(1),
        }
    };
    let length = |way: &[Point]| {
        way.windows(2)
            .map(|ends| (ends[0].0 - ends[1].0).abs() + (ends[0].1 - ends[1].1).abs() + BEND)
            .sum::<i32>()
    };
    let crossed = |leg: Rect| {
        let shared = |area: &Rect| {
            (leg.right().min(area.right()) - leg.x.max(area.x))
                * (leg.bottom().min(area.bottom()) - leg.y.max(area.y))
        };
        let hit = taken.iter().filter(|area| area.overlaps(leg)).map(shared).sum::<i32>();
        let near = Rect { x: leg.x - 3, width: leg.width + 6, ..leg };
        let beside = Rect { y: leg.y - CLEARANCE, height: 2 * CLEARANCE + 1, ..leg };
        let grazed = taken.iter().filter(|area| leg.height == 1 && area.overlaps(beside));
        let grazed = grazed.map(|area| leg.right().min(area.right()) - leg.x.max(area.x));
        CROSSING * hit
            + GRAZE * grazed.sum::<i32>()
            + BRUSH
                * taken.iter().filter(|area| leg.width == 1 && area.overlaps(near)).count() as i32
    };
    let mut best = (i32::MAX, Corners::default());
    for (length, way) in cheapest_first(ways.into_iter().map(|way| (length(&way), way)).collect()) {
        if length >= best.0 {
            break;
        }
        let cost = way.windows(2).try_fold(length, |sum, ends| {
            Some(sum + crossed(leg(ends))).filter(|sum| *sum < best.0)
        });
        best = cost.map_or(best, |cost| (cost, way));
    }
    best.1
}
