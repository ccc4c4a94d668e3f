//! Turns a run's moments into places from left to right.
//!
//! Time is linear. What would be too narrow to see is stretched, and a long silence is folded.

use std::ops::Range;

use super::lanes::countdown::Countdown;
use super::lanes::timers::weight;
use super::lanes::{Lane, When};
use crate::kafka::{Duration, Time};
use crate::stage::Scene;

const FOLD: f64 = 16.0;
/// From one step's end to the next, so that their numbers do not touch.
const NARROWEST_STEP: f64 = 23.0;
const INSTANT: f64 = super::lanes::INSTANT.0 as f64;

#[derive(Debug)]
pub struct Scale {
    knots: Vec<(When, i32)>,
    /// Where each step ends.
    pub steps: Vec<i32>,
    pub stretches: Vec<Range<i32>>,
    /// Each with the time that it leaves out.
    pub folds: Vec<(Range<i32>, Duration)>,
    /// The furthest deadline, which stands at the right edge.
    horizon: (Time, i32),
    /// Whether the time between the run's end and that is squeezed.
    pub is_horizon_far: bool,
}

/// The way from one thing that happens to the next.
#[derive(Clone, Copy)]
struct Leg {
    to: When,
    step: usize,
    /// Whether a bar begins or ends where it starts.
    follows_change: Option<bool>,
    millis: f64,
    is_fold: bool,
    /// Whether its two ends are as one, and need no room between them.
    is_void: bool,
    /// Pixels beyond those of its time.
    stretch: f64,
    width: f64,
}

impl Scale {
    /// For the steps up to `last`, between two edges.
    pub fn new(scene: Scene, lanes: &[&Lane], last: usize, edges: Range<i32>) -> Scale {
        let mut legs = legs(scene, lanes, last);
        // A chart's slopes mean something only where time is in proportion.
        let is_linear = !scene.trace.series.is_empty();
        if !is_linear {
            fold_silences(&mut legs, lanes);
        }
        let total: f64 = legs.iter().map(|leg| leg.millis).sum();
        for step in legs.chunk_by_mut(|one, next| one.step == next.step).filter(|_| !is_linear) {
            stretch_instants(step, total);
        }
        // The state in which the run begins needs room for its name.
        if let [first, Leg { follows_change: Some(true), .. }, ..] = &mut legs[..] {
            first.stretch *= 4.4;
        }
        let (end, room) = (scene.run.steps[last].end(), f64::from(edges.end - edges.start));
        let (deadline, is_awaited) = furthest_deadline(scene, lanes, last);
        let beyond = (deadline - scene.trace.time(end)).0 as f64;
        let is_horizon_far = beyond > 0.0
            && (total < INSTANT || beyond > total * if is_awaited { 1.2 } else { 0.4 });
        let (beyond, reserved) = match (is_horizon_far, is_awaited) {
            (false, _) => (beyond, 0.0),
            (true, true) => (0.0, room * 0.3),
            (true, false) => (0.0, room * 0.12),
        };
        let has_timers = lanes.iter().any(|lane| !lane.timers.is_empty());
        let rate = share_out(&mut legs, (total, beyond), room - reserved, has_timers);
        let mut scale = Scale {
            knots: vec![(When { snapshot: 0, time: Time(0) }, edges.start)],
            steps: vec![edges.start; last + 1],
            stretches: Vec::new(),
            folds: Vec::new(),
            horizon: (deadline, edges.end),
            is_horizon_far,
        };
        scale.place(&legs, rate);
        scale
    }

    fn place(&mut self, legs: &[Leg], rate: f64) {
        let mut exact = f64::from(self.knots[0].1);
        for leg in legs {
            let (from, left) = self.knots[self.knots.len() - 1];
            exact += leg.width;
            let right = exact.round() as i32;
            if leg.is_fold {
                self.folds.push((left..right, leg.to.time - from.time));
            } else if leg.width > 2.0 * leg.millis * rate || leg.is_void {
                match self.stretches.last_mut().filter(|last| last.end + 2 >= left) {
                    Some(last) => last.end = right,
                    None => self.stretches.push(left..right),
                }
            }
            self.knots.push((leg.to, right));
            self.steps[leg.step] = right;
        }
        self.stretches.retain(|stretch| stretch.len() >= 6);
    }

    /// Of something that happens in one of the lanes.
    pub fn x(&self, when: When) -> i32 {
        match when.snapshot {
            0 => self.knots[0].1,
            _ => self
                .knots
                .get(self.knots.partition_point(|(at, _)| *at < when))
                .map_or(i32::MAX, |knot| knot.1),
        }
    }

    /// Of a moment that no lane has. It stays within its step.
    pub fn x_in(&self, step: usize, time: Time) -> i32 {
        let start = step.checked_sub(1).map_or(self.knots[0].1, |before| self.steps[before]);
        self.x_at(time).clamp(start, self.steps[step].max(start))
    }

    /// Of the last moment at this time, which may lie beyond the run's end.
    pub fn x_at(&self, time: Time) -> i32 {
        let passed = self.knots.partition_point(|(at, _)| at.time <= time);
        let (from, left) = self.knots[passed.saturating_sub(1)];
        let (until, right) = self.knots.get(passed).map_or(self.horizon, |(at, x)| (at.time, *x));
        let part = (time - from.time).0 as f64 / (until - from.time).0.max(1) as f64;
        left + (f64::from(right - left) * part.min(1.0)).round() as i32
    }
}

fn legs(scene: Scene, lanes: &[&Lane], last: usize) -> Vec<Leg> {
    let mut moments: Vec<(When, bool)> = Vec::new();
    for lane in lanes {
        let spans = lane.spans.iter().flat_map(|span| [Some(span.from), span.until]);
        let ends = lane.timers.iter().flat_map(|one| [Some(one.from), one.end.map(|end| end.0)]);
        moments.extend(spans.flatten().map(|when| (when, true)));
        moments.extend(ends.flatten().map(|when| (when, false)));
        moments.extend(lane.marks.iter().map(|mark| (mark.at, false)));
    }
    moments.sort_unstable_by_key(|(when, is_change)| (*when, !is_change));
    moments.dedup_by_key(|(when, _)| *when);
    let mut moments = moments.into_iter().skip_while(|(when, _)| when.snapshot == 0).peekable();
    let spans = lanes.iter().flat_map(|lane| &lane.spans);
    let brief =
        spans.filter(|span| span.until.is_some_and(|until| span.from.is_just_before(until)));
    let mut brief: Vec<When> = brief.map(|span| span.from).collect();
    let timers = lanes.iter().flat_map(|lane| &lane.timers);
    let quick =
        timers.filter(|timer| timer.end.is_some_and(|(at, _)| timer.from.is_just_before(at)));
    brief.extend(quick.map(|timer| timer.from));
    brief.sort_unstable();
    let (mut legs, mut last_moment) = (Vec::new(), When { snapshot: 0, time: Time(0) });
    for (step, own) in scene.run.steps[..=last].iter().enumerate() {
        let end = When { snapshot: own.end(), time: scene.trace.time(own.end()) };
        let mut follows_change = None;
        loop {
            let next = moments.next_if(|(when, _)| when.snapshot <= end.snapshot);
            let to = next.map_or(end, |(when, _)| when);
            let from = std::mem::replace(&mut last_moment, to);
            let millis = (to.time - from.time).0 as f64;
            let is_void =
                next.is_some() && from.is_just_before(to) && brief.binary_search(&from).is_err();
            legs.push(Leg {
                to,
                step,
                follows_change,
                millis,
                is_fold: false,
                is_void,
                stretch: 0.0,
                width: 0.0,
            });
            follows_change =
                next.map(|(_, is_change)| is_change || (is_void && follows_change == Some(true)));
            if next.is_none() {
                break;
            }
        }
    }
    legs
}

/// Folds what takes most of the run and has nothing in it, not even a timer.
fn fold_silences(legs: &mut Vec<Leg>, lanes: &[&Lane]) {
    for share in [0.62, 0.85] {
        let total: f64 = legs.iter().map(|leg| leg.millis).sum();
        let Some(nth) = legs.iter().position(|leg| leg.millis > share * total) else { return };
        let (leg, rest) = (legs[nth], total - legs[nth].millis);
        let start = Time(leg.to.time.0 - leg.millis as u64);
        let is_timed = lanes.iter().flat_map(|lane| &lane.timers).any(|timer| {
            let until = timer.end.map_or(leg.to.time, |(end, _)| end.time).max(timer.deadline);
            timer.from.time < leg.to.time && until > start
        });
        if is_timed || rest < 1000.0 {
            return;
        }
        let kept = (rest / 5.0).round();
        let at = |time: u64| When { time: Time(time), ..leg.to };
        let parts = [
            Leg { to: at(start.0 + kept as u64), millis: kept, ..leg },
            Leg { to: at(leg.to.time.0 - kept as u64), millis: 0.0, is_fold: true, ..leg },
            Leg { millis: kept, follows_change: None, ..leg },
        ];
        legs.splice(nth..=nth, parts);
    }
}

/// Makes room in one step for what happens too quickly to be seen, and most for how it ends.
fn stretch_instants(step: &mut [Leg], total: f64) {
    let mut before_end = 0.0;
    let is_last = |leg: &&Leg| {
        before_end += leg.millis;
        !leg.is_fold && before_end < (total / 14.0).max(INSTANT)
    };
    let count = step.iter().rev().take_while(is_last).count();
    let (earlier, last) = step.split_at_mut(step.len() - count);
    let is_whole = earlier.is_empty();
    for leg in earlier.iter_mut().filter(|leg| !leg.is_fold && !leg.is_void) {
        leg.stretch = if leg.millis < (total / 100.0).max(INSTANT) { 10.0 } else { 0.0 };
    }
    for leg in last.iter_mut().filter(|leg| !leg.is_void) {
        leg.stretch = match leg.follows_change {
            None => 10.0,
            Some(false) if !is_whole => 16.0,
            Some(false) => 24.0,
            Some(true) => 16.0,
        };
    }
    // The state in which a step ends needs room for its name.
    let is_change = |leg: &Leg| leg.follows_change == Some(true) && !leg.is_void;
    if let Some(nth) = last.iter().rposition(is_change) {
        let width: f64 = last[nth..].iter().map(|leg| leg.stretch).sum();
        last[nth].stretch += (60.0 - width).max(0.0);
    }
    for (legs, most) in [(earlier, 54.0), (last, 140.0)] {
        let factor = (most / legs.iter().map(|leg| leg.stretch).sum::<f64>()).min(1.0);
        legs.iter_mut().for_each(|leg| leg.stretch *= factor);
    }
}

/// Gives each leg its width, and returns the pixels of a millisecond.
fn share_out(legs: &mut [Leg], (total, beyond): (f64, f64), room: f64, has_timers: bool) -> f64 {
    let room = room - FOLD * legs.iter().filter(|leg| leg.is_fold).count() as f64;
    let wanted: f64 = legs.iter().map(|leg| leg.stretch).sum();
    let stretched = match (total < INSTANT, has_timers) {
        (true, _) => room,
        (false, true) => wanted.min(if room > 300.0 { 0.52 } else { 0.44 } * room),
        (false, false) => (1.5 * wanted).min(0.7 * room),
    };
    let rate = (room - stretched) / (total + beyond).max(1.0);
    let count = legs.last().map_or(1, |leg| leg.step + 1) as f64;
    let within = room - beyond * rate;
    let fair = if wanted > 0.0 { 0.3 * within / count } else { 0.0 };
    let least = NARROWEST_STEP.max(fair).min(0.8 * within / count);
    for leg in legs.iter_mut().filter(|leg| !leg.is_fold) {
        leg.width = leg.millis * rate + leg.stretch * stretched / wanted.max(1.0);
    }
    // Widening the narrowest steps takes from the others, so a few rounds settle it.
    let mut shrunk = 1.0;
    for _ in 0..4 {
        for step in legs.chunk_by_mut(|one, next| one.step == next.step) {
            let lack = (least - step.iter().map(|leg| leg.width).sum::<f64>()).max(0.0);
            step[step.len() - 1].width += lack;
        }
        let factor = within / legs.iter().map(|leg| leg.width).sum::<f64>();
        legs.iter_mut().for_each(|leg| leg.width *= factor);
        shrunk *= factor;
    }
    legs.iter_mut().filter(|leg| leg.is_fold).for_each(|leg| leg.width = FOLD);
    rate * shrunk
}

/// Of the timers that run at some step's end, and whether one still does at the last.
fn furthest_deadline(scene: Scene, lanes: &[&Lane], last: usize) -> (Time, bool) {
    let steps = &scene.run.steps[..=last];
    let is_seen = |timer: &&Countdown| {
        let first = steps.partition_point(|step| step.end() < timer.from.snapshot);
        steps.get(first).is_some_and(|step| timer.runs_at(step.end()))
    };
    let timers = lanes.iter().flat_map(|lane| &lane.timers).filter(is_seen);
    let (end, now) = (steps[last].end(), scene.trace.time(steps[last].end()));
    let is_awaited = timers
        .clone()
        .any(|timer| timer.runs_at(end) && timer.deadline > now && weight(timer, now) >= 30);
    (timers.map(|timer| timer.deadline).max().unwrap_or(now), is_awaited)
}
