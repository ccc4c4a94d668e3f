//! Where the boxes of a run's map stand. They are the same in every step.

use super::actor::Actor;
use super::board::Board;
use super::fold::Fold;
use super::pen::{Align, Font};
use crate::kafka::Name;
use crate::stage::drawing::{Point, Rect};

#[derive(Debug)]
pub struct Layout {
    pub is_wide: bool,
    pub fold: Fold,
    pub width: i32,
    /// Without any room for the key and the callout.
    pub height: i32,
    pub nodes: Vec<Node>,
    /// The ground on which each cluster's servers stand.
    pub plates: Vec<Rect>,
    pub zones: Vec<Zone>,
    /// Where each cluster that does so counts its partitions in trouble.
    pub healths: Vec<(usize, Rect)>,
    pub frames: Vec<Frame>,
    pub heads: Vec<Head>,
}

/// One actor's box, or a stack of several.
#[derive(Debug)]
pub struct Node {
    pub actors: Vec<Actor>,
    pub area: Rect,
}

/// Holds the brokers of a rack, beneath a line for its name and its controllers.
#[derive(Debug)]
pub struct Zone {
    pub cluster: usize,
    pub rack: Name,
    pub area: Rect,
    pub heading: Rect,
}

/// Holds the members of a group.
#[derive(Debug)]
pub struct Frame {
    pub cluster: usize,
    pub group: Name,
    pub area: Rect,
    pub head: Head,
}

#[derive(Debug)]
pub struct Head {
    pub text: String,
    pub font: Font,
    pub at: Point,
    pub align: Align,
}

impl Head {
    pub fn new(text: impl ToString, font: Font, at: Point) -> Head {
        Head { text: text.to_string(), font, at, align: Align::Start }
    }
}

impl Layout {
    pub fn new(width: i32, is_wide: bool, fold: Fold) -> Layout {
        let (nodes, plates, zones, healths, frames, heads) = Default::default();
        Layout { is_wide, fold, width, height: 0, nodes, plates, zones, healths, frames, heads }
    }

    pub fn area(&self, actor: &Actor) -> Option<Rect> {
        self.nodes.iter().find(|node| node.actors.contains(actor)).map(|node| node.area)
    }

    pub fn every_head(&self) -> impl Iterator<Item = &Head> {
        self.heads.iter().chain(self.frames.iter().map(|frame| &frame.head))
    }

    /// Its boxes and heads.
    pub fn board(&self) -> Board {
        let heads = self.every_head().map(|head| head.font.extent(&head.text, head.at, head.align));
        let solids = self.nodes.iter().map(|node| node.area).chain(heads);
        let solids = solids.chain(self.zones.iter().map(|zone| zone.heading));
        let solids = solids.chain(self.healths.iter().map(|(_, area)| *area)).collect();
        Board { width: self.width, height: self.height, solids, lines: Vec::new() }
    }
}

/// Splits a row or a column of boxes into runs, each with its group if it has several members.
pub fn by_group(
    scene: crate::stage::Scene,
    boxes: Vec<Vec<Actor>>,
) -> Vec<(Option<Name>, Vec<Vec<Actor>>)> {
    let group = |actors: &[Actor]| {
        let of = |actor: &Actor| Some((actor.cluster, actor.group(scene)?));
        of(&actors[0]).filter(|first| actors.iter().all(|actor| of(actor) == Some(*first)))
    };
    let runs = boxes.chunk_by(|one, other| group(one).is_some() && group(one) == group(other));
    let named = |run: &[Vec<Actor>]| {
        let name = group(&run[0]).filter(|_| run.len() > 1).map(|(_, name)| name.clone());
        (name, run.to_vec())
    };
    runs.map(named).collect()
}
