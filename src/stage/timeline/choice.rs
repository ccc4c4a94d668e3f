//! Ranks a run's lanes by how much a reader needs each.

use std::mem::discriminant;

use super::aim;
use super::lanes::marks::Cue;
use super::lanes::spans::Style;
use super::lanes::{self, Lane, Theme, timers};
use crate::scenario::Lead;
use crate::stage::Scene;

/// No more can be shown, but for those that `point` lines name.
pub const MOST_LANES: usize = 6;
/// A lane that is worth less is shown only so that the picture is not bare.
const WORTH_SHOWING: i32 = 10;
const FEWEST_LANES: usize = 3;

#[derive(Debug)]
pub struct Candidate {
    pub lane: Lane,
    /// Whether a `point` line names it.
    pub is_named: bool,
}

/// The most needed first.
pub fn rank(scene: Scene) -> Vec<Candidate> {
    let (lanes, key) = (lanes::of_run(scene), scene.run.key_step());
    let mut worths: Vec<i32> = lanes.iter().map(|lane| worth(scene, lane)).collect();
    // What goes on undisturbed is the measure of what does not.
    let stirred = lanes.iter().zip(&worths).filter(|(_, worth)| **worth >= 34);
    let mut stirred: Vec<_> = stirred.map(|(lane, _)| kind(lane)).collect();
    stirred.dedup();
    for (lane, worth) in lanes.iter().zip(&mut worths) {
        if matches!(lane.theme, Theme::Broker(_) | Theme::Readers(..) | Theme::Consumer(_))
            && stirred.contains(&kind(lane))
        {
            *worth += WORTH_SHOWING;
        }
    }
    let (mut named, mut bonuses) = (vec![false; lanes.len()], vec![0; lanes.len()]);
    for step in scene.every_step() {
        let Some(pointer) = &step.step.pointer else { continue };
        let Some((nth, _)) = aim::best(step, &mut lanes.iter(), &pointer.target) else { continue };
        let bonus = match (step.lead() == Lead::Timeline, step.index() == key) {
            (true, true) => 200,
            (true, false) => 45,
            (false, true) => 40,
            (false, false) => 15,
        };
        (named[nth], bonuses[nth]) = (true, bonus.max(bonuses[nth]));
    }
    let mut order = Vec::from_iter(0..lanes.len());
    order.sort_by_key(|&nth| -(worths[nth] + bonuses[nth]));
    let is_kept = |&(place, nth): &(usize, usize)| {
        let least = if place < FEWEST_LANES { i32::from(place > 0) } else { WORTH_SHOWING };
        named[nth] || (place < 2 * MOST_LANES && worths[nth] >= least)
    };
    let kept = order.into_iter().enumerate().filter(is_kept);
    kept.map(|(_, nth)| Candidate { lane: lanes[nth].clone(), is_named: named[nth] }).collect()
}

fn kind(lane: &Lane) -> (usize, std::mem::Discriminant<Theme>) {
    (lane.cluster, discriminant(&lane.theme))
}

fn worth(scene: Scene, lane: &Lane) -> i32 {
    let last = scene.last().time;
    let timers = lane.timers.iter().map(|timer| timers::weight(timer, last)).max().unwrap_or(0);
    let has_bars = lane.spans.iter().any(|span| span.look.style != Style::Line);
    let later = || lane.spans.iter().filter(|span| span.from.snapshot > 0);
    let has_trouble = later().any(|span| span.look.style.is_trouble());
    let states = match lane.theme {
        _ if !has_bars => 0,
        Theme::Readers(..) | Theme::Partition(_) if !lane.changes() => 2,
        Theme::Broker(_) if !lane.changes() => 1,
        _ if !lane.changes() => 0,
        Theme::Quorum => 34,
        Theme::Transaction(_) | Theme::ShareRecord(..) => 30,
        Theme::Readers(ref group, _)
            if scene.in_cluster(lane.cluster).last().is_share_group(group) =>
        {
            4
        }
        Theme::Readers(..) | Theme::Broker(_) => 24,
        Theme::Partition(_) | Theme::Mirror(_) | Theme::Consumer(_) => 16,
        Theme::Group(_) if later().any(|span| span.look.style == Style::Passing) => 26,
        Theme::Committed(..) => 15,
        Theme::Group(_) | Theme::Producer(_) | Theme::Admin => 8,
        Theme::Watermark(_) => 3,
    };
    let mark = |cue: Cue| match cue {
        Cue::Error => 26,
        Cue::Exit | Cue::Lost(_) | Cue::Cleaning => 22,
        Cue::Poll | Cue::Process => 13,
        Cue::Arrival | Cue::Marker => 12,
        Cue::Deed | Cue::Hold(_) | Cue::Commit => 10,
        Cue::Send | Cue::Answer => 5,
    };
    let marks = lane.marks.iter().map(|own| mark(own.cue)).max().unwrap_or(0);
    timers + states + marks + if has_trouble && states > 4 { 10 } else { 0 }
}
