//! A network cut: the cluster's plate tears around the broker that is cut off.

use std::fmt::Write;

use super::board::{distance, stretches, towards};
use super::layout::{Layout, Node};
use super::pen::{Align, Font, Pen};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Point, Rect};

const WORDS: &str = "network cut";

struct Tear {
    /// The corners of the edge by the broker, and of the edge by the rest.
    edges: [Vec<Point>; 2],
    label: Option<Point>,
}

pub fn draw(pen: &mut Pen, scene: Scene, layout: &Layout) {
    for Tear { edges, label } in tears(scene, layout) {
        pen.group("cut loss", |pen| {
            gap(&mut pen.canvas, &edges[0], &edges[1]);
            label.into_iter().for_each(|at| _ = pen.text(Font::Api, at, Align::Middle, WORDS));
        });
    }
}

pub fn label_areas(scene: Scene, layout: &Layout) -> Vec<Rect> {
    let labels = tears(scene, layout).into_iter().filter_map(|tear| tear.label);
    labels.map(|at| Font::Api.extent(WORDS, at, Align::Middle)).collect()
}

pub fn edges(scene: Scene, layout: &Layout) -> Vec<Rect> {
    let edges = tears(scene, layout).into_iter().flat_map(|tear| tear.edges);
    edges.flat_map(|edge| Vec::from_iter(stretches(&edge))).collect()
}

/// Blanks what lies between two ragged edges.
pub fn gap(canvas: &mut Canvas, one: &[Point], other: &[Point]) {
    let (one, other) = (ragged(one), ragged(other));
    let back = Vec::from_iter(other.iter().rev().copied());
    canvas.path("backing", format!("{}z", path(&[&one[..], &back].concat())));
    canvas.path("edge", path(&one) + &path(&other));
}

fn path(points: &[Point]) -> String {
    let mut path = format!("M{} {}l", points[0].0, points[0].1);
    for pair in points.windows(2) {
        _ = write!(path, "{} {} ", pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
    }
    path.trim_end().replace(" -", "-")
}

fn ragged(corners: &[Point]) -> Vec<Point> {
    let mut points = Vec::new();
    for pair in corners.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        for (far, nth) in (0..distance(from, to) - 3).step_by(7).zip(0..) {
            let ((x, y), shift) = (towards(from, to, far), if nth % 2 == 0 { -2 } else { 2 });
            points.push(if from.1 == to.1 { (x, y + shift) } else { (x + shift, y) });
        }
    }
    points.extend(corners.last());
    points
}

fn tears(scene: Scene, layout: &Layout) -> Vec<Tear> {
    let is_cut = |node: &&Node| match &node.actors[..] {
        // A rack that is cut off as a whole shows that in its zone.
        [only] => only.broker().is_some_and(|id| {
            let scene = scene.in_cluster(only.cluster);
            scene.after.brokers[&id].isolated
                && !id.rack().is_some_and(|rack| super::zones::is_lost(scene, rack))
        }),
        _ => false,
    };
    let tear = |node: &Node| {
        let plate = layout.plates[node.actors[0].cluster];
        let others = layout.nodes.iter().map(|other| other.area);
        let others: Vec<Rect> =
            others.filter(|area| *area != node.area && area.overlaps(plate)).collect();
        match layout.is_wide {
            true => between_rows(node.area, plate, &others),
            false => between_columns(node.area, plate, &others),
        }
    };
    layout.nodes.iter().filter(is_cut).filter_map(tear).collect()
}

fn between_rows(area: Rect, plate: Rect, others: &[Rect]) -> Option<Tear> {
    let above = others.iter().map(|other| other.bottom()).filter(|y| *y <= area.y).max();
    let below = others.iter().map(|other| other.y).filter(|y| *y >= area.bottom()).min();
    let inset = |gap: i32| ((gap - 22) / 2).max(4);
    // Each has the near edge, then the far one.
    let above = above.map(|y| [area.y - inset(area.y - y), y + inset(area.y - y)]);
    let below =
        below.map(|y| [area.bottom() + inset(y - area.bottom()), y - inset(y - area.bottom())]);
    let edges = [0, 1].map(|nth| match (above, below) {
        // The piece is torn out, and the rail goes round it.
        (Some(above), Some(below)) => {
            let x = (area.right() + 10 + 14 * nth as i32).min(plate.right());
            vec![(plate.x, above[nth]), (x, above[nth]), (x, below[nth]), (plate.x, below[nth])]
        }
        (Some(ys), None) | (None, Some(ys)) => vec![(plate.x, ys[nth]), (plate.right(), ys[nth])],
        (None, None) => Vec::new(),
    });
    let [near, far] = below.or(above)?;
    Some(Tear { edges, label: Some((area.centre().0, (near + far) / 2 + 4)) })
}

fn between_columns(area: Rect, plate: Rect, others: &[Rect]) -> Option<Tear> {
    let level = others.iter().filter(|other| other.y == area.y);
    let left = level.clone().map(|other| other.right()).filter(|x| *x <= area.x).max();
    let right = level.map(|other| other.x).filter(|x| *x >= area.right()).min();
    let inset = |gap: i32| (gap / 4).max(3);
    let left = left.map(|x| [area.x - inset(area.x - x), x + inset(area.x - x)]);
    let right =
        right.map(|x| [area.right() + inset(x - area.right()), x - inset(x - area.right())]);
    let is_clear = |[_, x]: [i32; 2]| others.iter().all(|other| other.x > x);
    let edges = [0, 1].map(|nth| {
        if let Some(xs) = right.filter(|xs| is_clear(*xs)) {
            return vec![(xs[nth], plate.y), (xs[nth], plate.bottom())];
        }
        let y = area.bottom() + 6 + 10 * nth as i32;
        let arm = |xs: Option<[i32; 2]>, edge: i32| match xs {
            Some(xs) => vec![(xs[nth], plate.y), (xs[nth], y)],
            None => vec![(edge, y)],
        };
        arm(left, plate.x).into_iter().chain(arm(right, plate.right()).into_iter().rev()).collect()
    });
    (!others.is_empty()).then_some(Tear { edges, label: None })
}
