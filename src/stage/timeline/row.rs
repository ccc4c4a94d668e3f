//! A lane in pixels. It keeps only what is wide enough to see, so that drawing a step stays cheap.

use std::ops::Range;

use super::lanes::countdown::Countdown;
use super::lanes::marks::Mark;
use super::lanes::spans::{Span, Style};
use super::lanes::{INSTANT, Lane, When};
use super::scale::Scale;
use crate::kafka::{Duration, Time};
use crate::stage::Scene;

/// Marks that are closer than this become one.
const MARK_PITCH: i32 = 8;
/// Heartbeats that are closer than this are left out.
const BEAT_PITCH: usize = 4;

#[derive(Debug)]
pub struct Row {
    /// The place of its lane among the run's candidates.
    pub lane: usize,
    pub bars: Vec<(Range<i32>, Span)>,
    pub timers: Vec<Gauge>,
    pub marks: Vec<(i32, Mark)>,
    pub beats: Vec<(i32, Time)>,
}

#[derive(Debug)]
pub struct Gauge {
    pub timer: Countdown,
    pub extent: Range<i32>,
    /// Where its deadline stands.
    pub limit: i32,
}

impl Row {
    pub fn new(scene: Scene, scale: &Scale, nth: usize, lane: &Lane) -> Row {
        let step = |when: When| scene.run.steps.partition_point(|step| step.end() < when.snapshot);
        let extent = |from: When, until: Option<When>| {
            scale.x(from)..until.map_or(i32::MAX, |until| scale.x(until))
        };
        let is_seen = |from: When, until: Option<When>| {
            extent(from, until).len() >= 2 || until.is_none_or(|until| step(until) > step(from))
        };
        let spans = lane.spans.iter().filter(|span| is_seen(span.from, span.until));
        let bars: Vec<_> =
            spans.map(|span| (extent(span.from, span.until), span.clone())).collect();

        let mut timers: Vec<Gauge> = Vec::new();
        for timer in &lane.timers {
            let until = timer.end.map(|(at, _)| at);
            let mut extent = extent(timer.from, until);
            let earlier = &bars[..bars.partition_point(|(_, span)| span.from <= timer.from)];
            let state = earlier.iter().rfind(|(_, span)| span.look.style != Style::Line);
            let is_long = until.map_or(timer.deadline, |at| at.time) - timer.from.time
                >= Duration::seconds(1);
            let free = state.map_or(0, |(bar, _)| bar.end);
            if free <= extent.start && timer.from.time - timer.started >= Duration(500) {
                // It counts from before it was known to run, and hides no state by that.
                extent.start = extent.start.min(scale.x_at(timer.started).max(free));
            } else if free <= extent.start
                && is_long
                && timers.last().is_none_or(|last| last.extent.end < extent.start)
            {
                // So that it fills in proportion, it passes over the instant in which it begins.
                let instant = scale.stretches.iter().find(|one| one.contains(&extent.start));
                let end = scale.steps.get(step(timer.from)).zip(instant);
                let end = end.map(|(step, instant)| instant.end.min(*step));
                let is_brief = |end: &i32| scale.x_at(timer.from.time + INSTANT) >= *end;
                extent.start =
                    end.filter(|end| *end < extent.end && is_brief(end)).unwrap_or(extent.start);
            }
            // Of those that overlap, the one that began first is shown until it ends.
            extent.start = extent.start.max(timers.last().map_or(0, |last| last.extent.end));
            if extent.start <= extent.end && (extent.len() >= 2 || is_seen(timer.from, until)) {
                let limit = scale.x_at(timer.deadline).max(extent.start);
                let is_prompt = timer.end.is_some_and(|(at, _)| at.time == timer.deadline);
                let limit = if is_prompt && extent.end < i32::MAX { extent.end } else { limit };
                timers.push(Gauge { timer: timer.clone(), extent, limit });
            }
        }

        let mut marks: Vec<(i32, Mark)> = Vec::new();
        for mark in &lane.marks {
            let x = scale.x(mark.at);
            let is_near = |(at, last): &&mut (i32, Mark)| {
                x - at < MARK_PITCH && step(last.at) == step(mark.at)
            };
            match marks.last_mut().filter(is_near) {
                Some((_, last)) => {
                    if !last.absorb(mark) && mark.cue >= last.cue {
                        *last = mark.clone();
                    }
                }
                None => marks.push((x, mark.clone())),
            }
        }
        let mut beats = beats(scene, scale, lane);
        beats.retain(|(x, _)| {
            let beneath = bars[..bars.partition_point(|(bar, _)| bar.start < *x)].last();
            beneath.is_some_and(|(bar, span)| *x <= bar.end && span.look.style == Style::Line)
        });
        // One or two would not read as a rhythm.
        if beats.len() < 3 {
            beats.clear();
        }
        Row { lane: nth, bars, timers, marks, beats }
    }
}

fn beats(scene: Scene, scale: &Scale, lane: &Lane) -> Vec<(i32, Time)> {
    let (mut all, edge) = (Vec::new(), scale.steps[scale.steps.len() - 1]);
    for series in &lane.heartbeats {
        let until = series.until.map_or(scene.last().time, |until| until.time);
        // A series that starts in the last instant has none.
        let room = (scale.x_at(until).min(edge) - scale.x_at(series.from.time)).max(0) as usize;
        let beats = series.beats(until).filter(|time| *time > series.from.time);
        let beats = beats.take(room + 1).map(|time| (scale.x_at(time), time));
        let beats: Vec<_> = beats.collect();
        let is_folded = |x: &i32| scale.folds.iter().any(|(fold, _)| fold.contains(x));
        if beats.len() * BEAT_PITCH <= room {
            all.extend(beats.into_iter().filter(|(x, _)| !is_folded(x)));
        }
    }
    all
}
