//! Which lane, and what in it, stands for the target of a callout.

use super::lanes::marks::{Cue, Mark};
use super::lanes::{Lane, Theme};
use crate::kafka::{Api, Aspect, Field, Subject, Target};
use crate::stage::Scene;

/// How well a lane shows a target in this step: the more, the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// Otherwise it has only the subject, and not the timer or the message that is meant.
    pub is_exact: bool,
    closeness: i32,
}

/// The place of the lane that shows it best.
pub fn best(
    scene: Scene,
    lanes: &mut dyn Iterator<Item = &Lane>,
    target: &Target,
) -> Option<(usize, Fit)> {
    let fits = lanes.enumerate().filter_map(|(nth, lane)| Some((nth, fit(scene, lane, target)?)));
    fits.min_by_key(|(_, fit)| std::cmp::Reverse(*fit))
}

fn fit(scene: Scene, lane: &Lane, target: &Target) -> Option<Fit> {
    if lane.cluster != target.cluster {
        return None;
    }
    let (scene, end) = (scene.in_cluster(lane.cluster), scene.step.end());
    if let Aspect::Timer(_) = target.aspect {
        let begun = lane.timers.iter().take_while(|timer| timer.from.snapshot <= end);
        let named = begun.filter(|timer| timer.is_named_by(scene, target));
        let recency = named.map(|timer| match timer.end_by(end) {
            Some((at, _)) if at.snapshot <= scene.step.start => 0,
            Some(_) if !timer.fires() => 1,
            Some(_) | None => 2,
        });
        if let Some(closeness) = recency.max() {
            return Some(Fit { is_exact: true, closeness });
        }
    }
    let closeness = closeness(scene, lane, target).filter(|_| lane.only.is_none())?;
    let is_exact = match target.aspect {
        Aspect::Whole | Aspect::Field(_) | Aspect::Record(_) => true,
        Aspect::Timer(_) => false,
        Aspect::Message(api) => {
            lane.heartbeats.iter().any(|series| series.state.api == api)
                || begun_marks(lane, end).iter().any(|mark| shows(mark, target))
        }
    };
    Some(Fit { is_exact, closeness })
}

fn begun_marks(lane: &Lane, snapshot: usize) -> &[Mark] {
    &lane.marks[..lane.marks.partition_point(|mark| mark.at.snapshot <= snapshot)]
}

fn closeness(scene: Scene, lane: &Lane, target: &Target) -> Option<i32> {
    let is_about = |fields: &[Field]| fields.iter().any(|own| target.aspect == Aspect::Field(*own));
    let has_changed =
        || lane.span_at(scene.step.end()).is_some_and(|span| span.from.snapshot > scene.step.start);
    let if_so = |is_so: bool, closeness: i32| is_so.then_some(closeness);
    match (&lane.theme, &target.subject) {
        (Theme::Quorum, Subject::Quorum) | (Theme::Admin, Subject::Admin) => Some(5),
        (Theme::Broker(own), Subject::Broker(id) | Subject::Replica(_, id)) => if_so(own == id, 5),
        (Theme::Broker(own), Subject::Rack(rack)) => if_so(own.rack() == Some(rack), 4),
        (Theme::Broker(own), Subject::Partition(id)) => {
            let view = scene.after.partition(id);
            let leads = is_about(&[Field::Leader, Field::LeaderEpoch]) && view.leader == Some(*own);
            let moves = is_about(&[Field::Isr, Field::Elr, Field::Replicas]) && has_changed();
            if_so(moves && view.replica(*own).is_some(), 6).or(if_so(leads, 4))
        }
        (Theme::Producer(own), Subject::Producer(name))
        | (Theme::Consumer(own), Subject::Consumer(name) | Subject::Reader(name, _))
        | (Theme::Group(own), Subject::Group(name))
        | (
            Theme::Mirror(own),
            Subject::Mirror(name)
            | Subject::MirrorPartition(name, _)
            | Subject::Checkpoint(name, ..),
        ) => if_so(own == name, 5),
        (Theme::Transaction(own), Subject::Producer(name)) => {
            let id = scene.last().producers.get(name)?.transactional_id.as_ref();
            if_so(id == Some(own), if is_about(&[Field::Transaction]) { 6 } else { 1 })
        }
        (Theme::Partition(own), Subject::Partition(id) | Subject::Record(id, _)) => {
            if_so(own == id, 5)
        }
        (Theme::Readers(_, own), Subject::Partition(id) | Subject::Record(id, _)) => {
            if_so(own == id, 3)
        }
        (Theme::Partition(own) | Theme::Readers(_, own), Subject::Topic(topic)) => {
            if_so(own.topic == *topic, 3)
        }
        (Theme::Watermark(own), Subject::Partition(id)) => {
            if_so(own == id && is_about(&[Field::Hw]), 6)
        }
        (
            Theme::Readers(group, own),
            Subject::GroupPartition(name, id) | Subject::SharePartition(name, id),
        ) => if_so((group, own) == (name, id), 4),
        (Theme::Committed(group, own), Subject::GroupPartition(name, id)) => {
            if_so((group, own) == (name, id), if target.aspect == Aspect::Whole { 3 } else { 6 })
        }
        (Theme::ShareRecord(group, own, at), Subject::ShareRecord(name, id, offset)) => {
            if_so((group, own, at) == (name, id, offset), 6)
        }
        (
            Theme::Group(own),
            Subject::GroupPartition(name, _)
            | Subject::SharePartition(name, _)
            | Subject::ShareRecord(name, ..),
        ) => if_so(own == name, 1),
        _ => None,
    }
}

/// Whether a mark is the very thing that is meant.
pub fn shows(mark: &Mark, target: &Target) -> bool {
    if let (Subject::Record(_, offset), _) | (_, Aspect::Record(offset)) =
        (&target.subject, &target.aspect)
    {
        return mark.offsets.contains(offset);
    }
    match (target.aspect, mark.cue) {
        (Aspect::Message(api), Cue::Lost(own)) => api == own,
        (Aspect::Message(api), Cue::Hold(own)) => own.is_none_or(|own| own == api),
        (Aspect::Message(Api::Produce), Cue::Send)
        | (Aspect::Message(Api::Fetch | Api::ShareFetch), Cue::Poll)
        | (Aspect::Message(Api::OffsetCommit | Api::EndTxn | Api::ShareAcknowledge), Cue::Commit)
        | (
            Aspect::Field(Field::Leo | Field::Values | Field::Offsets),
            Cue::Arrival | Cue::Marker,
        )
        | (Aspect::Field(Field::Lso), Cue::Marker)
        | (Aspect::Field(Field::LogStart | Field::LocalStart | Field::Offsets), Cue::Cleaning)
        | (Aspect::Field(Field::Polled | Field::Received | Field::Position), Cue::Poll)
        | (Aspect::Field(Field::Processed), Cue::Process)
        | (Aspect::Field(Field::Acked), Cue::Answer)
        | (Aspect::Field(Field::Stored | Field::Checkpoint | Field::Outcome), Cue::Commit)
        | (
            Aspect::Field(
                Field::Error | Field::ErrorKind | Field::Response | Field::Failed | Field::Values,
            ),
            Cue::Error,
        ) => true,
        _ => false,
    }
}
