//! Numbers a step's arrows, and lays as many of them between the boxes as find room.

use super::board::around;
use super::label::Label;
use super::layout::Layout;
use super::router::Router;
use super::traffic::Transfer;
use crate::stage::Scene;
use crate::stage::drawing::{Point, Rect};

pub const DISC: i32 = 16;

#[derive(Clone, Debug)]
pub struct Arrow {
    pub transfer: Transfer,
    pub label: Label,
    /// One that waits has none. Those that are alike share theirs.
    pub number: Option<usize>,
    /// From its sender to its receiver.
    pub points: Vec<Point>,
    pub marks: Marks,
}

/// Where the parts of a label stand.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub disc: Option<Point>,
    pub rider: Option<Rect>,
    /// With the stretch that it lies on.
    pub stop: Option<(usize, Point)>,
    pub title: Option<Rect>,
    pub note: Option<Rect>,
}

impl Marks {
    pub fn areas(&self) -> impl Iterator<Item = Rect> + use<> {
        let disc = self.disc.map(|at| around(at, DISC, DISC));
        let stop = self.stop.map(|(_, at)| around(at, 18, 18));
        [self.rider, stop, self.title, self.note, disc].into_iter().flatten()
    }
}

impl Arrow {
    /// Whether it is a held fetch, whose dotted rest can lie along another follower's line.
    pub fn may_follow(&self, other: &Arrow) -> bool {
        let [own, others] = [self, other].map(|arrow| arrow.transfer.client_and_server());
        self.number.is_none()
            && own.1 == others.1
            && own.0 != others.0
            && own.0.broker().and(others.0.broker()).is_some()
    }

    /// Whether it is the same message as another, to or from somebody else.
    pub fn is_like(&self, other: &Arrow) -> bool {
        let (own, others) = (&self.transfer, &other.transfer);
        own.look == others.look
            && own.client_and_server().1 == others.client_and_server().1
            && own.client_and_server().0.broker().is_some()
            && self.label.phrase(true) == other.label.phrase(true)
    }
}

/// The transfers between different boxes, with those merged that the boxes no longer tell apart.
pub fn between_boxes(layout: &Layout, transfers: &[Transfer]) -> Vec<Transfer> {
    let ends = |transfer: &Transfer| layout.area(&transfer.from).zip(layout.area(&transfer.to));
    let mut merged: Vec<Transfer> = Vec::new();
    for transfer in transfers.iter().filter(|one| ends(one).is_some_and(|(from, to)| from != to)) {
        let is_same =
            |known: &&mut Transfer| known.look == transfer.look && ends(known) == ends(transfer);
        match merged.iter_mut().find(is_same) {
            // Several followers fetch the same records.
            Some(known) if known.to.broker().and(known.from.broker()).is_some() => {}
            Some(known) => known.absorb(transfer),
            None => merged.push(transfer.clone()),
        }
    }
    merged
}

/// If they do not all find room, the weightiest that do.
pub fn arrows(scene: Scene, layout: &Layout, transfers: &[Transfer]) -> Vec<Arrow> {
    lay(scene, layout, transfers).unwrap_or_else(|| {
        let mut by_weight: Vec<usize> = (0..transfers.len()).collect();
        by_weight.sort_by_key(|nth| std::cmp::Reverse(transfers[*nth].weight));
        let (mut kept, mut arrows) = (Vec::new(), Vec::new());
        for nth in by_weight {
            let mut more = [&kept[..], &[nth]].concat();
            more.sort_unstable();
            let chosen = Vec::from_iter(more.iter().map(|nth| transfers[*nth].clone()));
            if let Some(laid) = lay(scene, layout, &chosen) {
                (kept, arrows) = (more, laid);
            }
        }
        arrows
    })
}

/// Nothing if one of them finds no room.
fn lay(scene: Scene, layout: &Layout, transfers: &[Transfer]) -> Option<Vec<Arrow>> {
    let mut arrows: Vec<Arrow> = Vec::new();
    let mut numbers = 1..;
    for transfer in transfers {
        let label = Label::of(scene, transfer, transfers);
        let (points, marks) = Default::default();
        let mut arrow = Arrow { transfer: transfer.clone(), label, number: None, points, marks };
        if !transfer.look.passage.waits() {
            let twin = arrows.last().filter(|last| last.is_like(&arrow));
            arrow.number = twin.map_or_else(|| numbers.next(), |twin| twin.number);
        }
        arrows.push(arrow);
    }
    let ends = |transfer: &Transfer| {
        let (client, server) = transfer.client_and_server();
        layout.area(client).zip(layout.area(server))
    };
    // Straight lines have the first choice, and the rail the last.
    let mut order: Vec<usize> = (0..arrows.len()).collect();
    order.sort_by_key(|nth| {
        let is_rail = transfers[*nth].client_and_server().0.broker().is_some();
        let offset = |(one, other): (Rect, Rect)| match layout.is_wide {
            true => (one.y - other.y).abs(),
            false => (one.x - other.x).abs(),
        };
        let is_outer = is_rail && arrows[*nth].label.rider.is_none();
        (is_rail, is_outer, ends(&transfers[*nth]).map(offset))
    });
    let board = layout.board();
    for nth in order {
        let (client, server) = ends(&transfers[nth])?;
        let router = Router::new(&board, &arrows, nth, layout.is_wide);
        (arrows[nth].points, arrows[nth].marks) = router.best(client, server)?;
    }
    Some(arrows)
}
