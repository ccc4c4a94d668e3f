//! The drawings between two steps, for a film. They move as a page's scripts move them.
//!
//! The callout is in none of them, as it comes last.

use super::{Drawing, Form, Piece, Placement, Point, Rect, Shape};

/// How long each frame lasts, in milliseconds.
pub const FRAME: i32 = 50;
/// In frames.
const TRIP: i32 = 11;
const ALL_TRIPS: i32 = 50;
const SLIDE: i32 = 10;
const SWEEP: i32 = 20;

impl Shape {
    fn is(&self, class: &str) -> bool {
        self.class.split(' ').any(|own| own == class)
    }

    fn parts(&self) -> &[Shape] {
        if let Form::Group(_, parts) = &self.form { parts } else { &[] }
    }

    fn part(&self, class: &str) -> Option<&Shape> {
        self.parts().iter().find(|part| part.is(class))
    }

    /// Of its first box.
    fn area(&self) -> Option<Rect> {
        if let Form::Box { area, .. } = self.form {
            Some(area)
        } else {
            self.parts().iter().find_map(Shape::area)
        }
    }

    /// A point that moves with it.
    fn anchor(&self) -> Option<Point> {
        match &self.form {
            Form::Box { area, .. } => Some((area.x, area.y)),
            Form::Circle { centre: at, .. } | Form::Text(at, _) | Form::Glyph(at, _) => Some(*at),
            Form::Route(points) => points.first().copied(),
            Form::Group(_, parts) => parts.iter().find_map(Shape::anchor),
            Form::Path(_) => None,
        }
    }

    fn placed(self, placement: Placement) -> Shape {
        Shape { class: String::new(), piece: None, form: Form::Group(placement, vec![self]) }
    }

    fn with_parts(&self, parts: Vec<Shape>) -> Shape {
        let placement =
            if let Form::Group(placement, _) = self.form { placement } else { Placement::InPlace };
        Shape {
            class: self.class.clone(),
            piece: self.piece.clone(),
            form: Form::Group(placement, parts),
        }
    }
}

/// The shapes at every depth that pass a test.
fn find<'a>(shapes: &'a [Shape], test: &dyn Fn(&Shape) -> bool) -> Vec<&'a Shape> {
    shapes
        .iter()
        .flat_map(|shape| if test(shape) { vec![shape] } else { find(shape.parts(), test) })
        .collect()
}

/// The shapes, with those at any depth for which `change` has others replaced.
fn rewrite(shapes: &[Shape], change: &dyn Fn(&Shape) -> Option<Vec<Shape>>) -> Vec<Shape> {
    let one = |shape: &Shape| match change(shape) {
        _ if shape.is("callout") => Vec::new(),
        Some(others) => others,
        None if shape.parts().is_empty() => vec![shape.clone()],
        None => vec![shape.with_parts(rewrite(shape.parts(), change))],
    };
    shapes.iter().flat_map(one).collect()
}

fn frames(
    after: &Drawing,
    count: i32,
    change: impl Fn(&Shape, i32) -> Option<Vec<Shape>>,
) -> Vec<Drawing> {
    let frame = |now| Drawing {
        shapes: rewrite(&after.shapes, &|shape| change(shape, now)),
        description: String::new(),
        spots: Vec::new(),
        ..*after
    };
    (0..=count).map(frame).collect()
}

/// What is left of a way after `now` of its frames, slowing towards the end.
fn left_of(way: i32, now: i32, count: i32) -> i32 {
    let left = (count - now).clamp(0, count);
    way * left * left / (count * count)
}

/// Messages go in order, each with its records, and a box changes when one arrives.
pub fn of_map(before: Option<&Drawing>, after: &Drawing) -> Vec<Drawing> {
    let earlier = before.map_or(&[][..], |before| &before.shapes);
    let (old_trips, old_nodes) =
        (find(earlier, &|it| it.is("trip")), find(earlier, &|it| it.is("node")));
    let mut trips = find(&after.shapes, &|it| it.is("trip"));
    // One that waited before has not moved.
    trips.retain(|trip| {
        trip.part("gate").is_none()
            || old_trips.iter().all(|old| old.part("gate") != trip.part("gate"))
    });
    trips.sort_by_key(|trip| trip.part("gate").is_some());
    // One without a number goes with the one before it.
    let has_turn = |trip: &Shape| i32::from(trip.part("order").or(trip.part("gate")).is_some());
    let turns = Vec::from_iter(trips.iter().scan(0, |turn, trip| {
        *turn += has_turn(trip);
        Some((*turn).max(1))
    }));
    let count = turns.last().copied().unwrap_or(0);
    let length = TRIP.min(ALL_TRIPS / count.max(1));
    frames(after, count * length, |shape, now| {
        if let Some(nth) = trips.iter().position(|trip| std::ptr::eq(*trip, shape)) {
            let gone = now - (turns[nth] - 1) * length;
            return (gone < length).then(|| Vec::from_iter(under_way(shape, gone, length)));
        }
        let area = shape.area().filter(|_| shape.is("node"))?;
        let arrives = |trip: &&Shape| {
            let end =
                route_of(trip).and_then(<[Point]>::last).filter(|_| trip.part("head").is_some());
            end.is_some_and(|&(x, y)| area.grown(12).overlaps(Rect { x, y, width: 1, height: 1 }))
        };
        let first = trips.iter().position(arrives)?;
        let old =
            match old_nodes.iter().find(|old| old.area() == Some(area) && old.class == shape.class)
            {
                Some(old) => Shape::clone(old),
                None => without_news(shape, trips[first].part("rider").is_some()),
            };
        (now < turns[first] * length).then(|| vec![old])
    })
}

/// A box that no step has shown yet, before it is told of success or gets its last record.
fn without_news(node: &Shape, gets_record: bool) -> Shape {
    let last = node.parts().iter().rposition(|part| part.piece.is_some()).filter(|_| gets_record);
    let kept = node
        .parts()
        .iter()
        .enumerate()
        .filter(|(nth, part)| Some(*nth) != last && !part.is("done"));
    node.with_parts(kept.map(|(_, part)| part.clone()).collect())
}

fn route_of(trip: &Shape) -> Option<&[Point]> {
    if let Form::Route(points) = &trip.part("line")?.form { Some(points) } else { None }
}

/// A message after `gone` of the frames that it takes.
fn under_way(trip: &Shape, gone: i32, length: i32) -> Option<Shape> {
    let points = route_of(trip).filter(|_| gone > 0)?;
    let size = |ends: &[Point]| (ends[1].0 - ends[0].0).abs() + (ends[1].1 - ends[0].1).abs();
    let (mut far, mut drawn) =
        (points.windows(2).map(size).sum::<i32>() * gone / length, vec![points[0]]);
    for ends in points.windows(2) {
        let (whole, [(x, y), (to_x, to_y)]) = (size(ends).max(1), [ends[0], ends[1]]);
        let part = far.min(whole);
        drawn.extend(
            (part > 0).then_some((x + (to_x - x) * part / whole, y + (to_y - y) * part / whole)),
        );
        far -= part;
    }
    let (x, y) = drawn[drawn.len() - 1];
    let line = Shape { form: Form::Route(drawn), ..trip.part("line")?.clone() };
    let labels = trip.parts().iter().filter(|part| part.is("order") || part.is("api")).cloned();
    let rider = trip.part("rider").and_then(|rider| {
        let (rest_x, rest_y) = rider.area()?.centre();
        Some(rider.clone().placed(Placement::Moved((x - rest_x, y - rest_y))))
    });
    Some(trip.with_parts([line].into_iter().chain(labels).chain(rider).collect()))
}

/// New records arrive, and flags slide along the log.
pub fn of_log(before: Option<&Drawing>, after: &Drawing) -> Vec<Drawing> {
    let old = find(before.map_or(&[][..], |before| &before.shapes), &|it| it.piece.is_some());
    let new = find(&after.shapes, &|it| it.piece.is_some());
    // A pole has no anchor of its own, and goes by its flag's.
    let place = |among: &[&Shape], piece: &Piece, near: i32| {
        let same =
            among.iter().filter(|it| it.piece.as_ref().is_some_and(|own| own.is_same(piece)));
        same.filter_map(|it| it.anchor()).min_by_key(|(_, y)| (y - near).abs())
    };
    frames(after, SLIDE, |shape, now| {
        if shape.is("trail") {
            return (now < SLIDE).then(Vec::new);
        }
        let piece = shape.piece.as_ref()?;
        let (x, y) = shape.anchor().or_else(|| place(&new, piece, 0))?;
        let reach = if matches!(piece, Piece::Record(_)) { 2 } else { 50 };
        let way = match place(&old, piece, y).filter(|(_, old_y)| (old_y - y).abs() < reach) {
            Some((old_x, _)) => old_x - x,
            None if now == 0 => return Some(Vec::new()),
            None if matches!(piece, Piece::Record(_)) => 24,
            None => 0,
        };
        Some(vec![shape.clone().placed(Placement::Moved((left_of(way, now, SLIDE), 0)))])
    })
}

/// The now line sweeps on, and so grows the bars.
pub fn of_timeline(before: Option<&Drawing>, after: &Drawing) -> Vec<Drawing> {
    let present = |drawing: &Drawing| {
        Some(find(&drawing.shapes, &|it| it.is("present")).first()?.area()?.centre().0)
    };
    let (Some(from), Some(to)) = (before.and_then(present), present(after)) else {
        return Vec::new();
    };
    frames(after, if from < to { SWEEP } else { 0 }, |shape, now| {
        let way = left_of(from - to, now, SWEEP);
        match () {
            () if way == 0 => None,
            () if shape.is("past") => {
                Some(vec![shape.clone().placed(Placement::Within((to + way, after.height)))])
            }
            () if shape.is("present") => {
                let silent =
                    shape.parts().iter().filter(|part| !matches!(part.form, Form::Text(..)));
                Some(vec![
                    shape.with_parts(silent.cloned().collect()).placed(Placement::Moved((way, 0))),
                ])
            }
            () => shape.is("onward").then(Vec::new),
        }
    })
}
