//! Where in a drawing the things are that a callout can point at.

use super::{Point, Rect};
use crate::kafka::{Aspect, Subject, Target};

#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub target: Target,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// A box, which gets a ring.
    Around(Rect),
    /// A point of a bar or a line, which gets a dot.
    On(Point),
}

impl Place {
    /// What its ring or dot covers.
    pub fn outline(self) -> Rect {
        match self {
            Place::Around(area) => area.grown(3),
            Place::On((x, y)) => Rect { x, y, width: 0, height: 0 }.grown(4),
        }
    }

    pub(super) fn moved(self, (right, down): Point) -> Place {
        match self {
            Place::Around(area) => {
                Place::Around(Rect { x: area.x + right, y: area.y + down, ..area })
            }
            Place::On((x, y)) => Place::On((x + right, y + down)),
        }
    }
}

/// The first place of the target itself. A subject stands for those of its fields that have none.
pub fn find(spots: &[Spot], target: &Target) -> Option<Place> {
    let whole = matches!(target.aspect, Aspect::Field(_)).then_some(Aspect::Whole);
    let mut aspects = [Some(target.aspect), whole].into_iter().flatten();
    aspects.find_map(|aspect| place_of(spots, target.cluster, &target.subject, aspect))
}

/// The same or, in a picture that lacks the target, the place of what it is a part of.
pub fn nearest(spots: &[Spot], target: &Target) -> Option<Place> {
    let mut owners = [target.subject.clone()].into_iter().chain(owners(&target.subject));
    find(spots, target)
        .or_else(|| owners.find_map(|owner| place_of(spots, target.cluster, &owner, Aspect::Whole)))
}

fn place_of(spots: &[Spot], cluster: usize, subject: &Subject, aspect: Aspect) -> Option<Place> {
    let is_it = |spot: &&Spot| {
        (spot.target.cluster, &spot.target.subject, spot.target.aspect)
            == (cluster, subject, aspect)
    };
    spots.iter().find(is_it).map(|spot| spot.place)
}

/// The nearest first.
fn owners(subject: &Subject) -> Vec<Subject> {
    match subject.clone() {
        Subject::Replica(_, broker) => vec![Subject::Broker(broker)],
        Subject::Record(id, _) => vec![Subject::Partition(id)],
        Subject::Reader(consumer, _) => vec![Subject::Consumer(consumer)],
        Subject::GroupPartition(group, id) | Subject::SharePartition(group, id) => {
            vec![Subject::Group(group), Subject::Partition(id)]
        }
        Subject::ShareRecord(group, id, offset) => vec![
            Subject::Record(id.clone(), offset),
            Subject::SharePartition(group.clone(), id),
            Subject::Group(group),
        ],
        Subject::MirrorPartition(mirror, _) | Subject::Checkpoint(mirror, ..) => {
            vec![Subject::Mirror(mirror)]
        }
        Subject::Clock
        | Subject::Cluster
        | Subject::Rack(_)
        | Subject::Quorum
        | Subject::Broker(_)
        | Subject::Topic(_)
        | Subject::Partition(_)
        | Subject::Producer(_)
        | Subject::Consumer(_)
        | Subject::Admin
        | Subject::Group(_)
        | Subject::Mirror(_) => Vec::new(),
    }
}
