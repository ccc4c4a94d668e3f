//! Puts the callout above the lanes, with a line to its target that crosses no word.

use std::ops::Range;

use super::aim;
use super::lanes::spans::Style;
use super::layout::{Layout, SLIM};
use super::pen::{Band, Pen};
use super::row::{Gauge, Row};
use crate::kafka::{Aspect, Subject, Target};
use crate::stage::callout::{Bubble, Callout};
use crate::stage::drawing::{Canvas, Place, Point, Rect};

/// Where the callout's dot may stand.
pub struct Anchor {
    extent: Range<i32>,
    /// Its height where the line leaves upwards, and where it has to leave downwards.
    heights: (i32, i32),
    /// The bottom of the lane's bars.
    foot: i32,
    /// Its right end, from which the line may leave sideways.
    side: Option<Point>,
}

impl Anchor {
    /// The top of the present step's number, which stands for the clock.
    pub fn above(number: Rect) -> Anchor {
        let x = number.centre().0;
        Anchor { extent: x..x, heights: (number.y, number.y), foot: number.y, side: None }
    }
}

impl Pen<'_> {
    /// A timer, a mark or the present state, whichever the target means.
    pub fn anchor(&self, row: &Row, band: Band, target: &Target) -> Anchor {
        let (snapshot, foot) = (self.snapshot(), band.y + band.height);
        let middle = band.y + band.height / 2;
        let on_bar = |extent: &Range<i32>| Anchor {
            extent: self.so_far(extent),
            heights: (band.y, foot),
            foot,
            side: (extent.end >= self.now).then_some((self.now, middle)),
        };
        let on_gauge = |gauge: &Gauge| match gauge.timer.runs_at(snapshot) && gauge.limit > self.now
        {
            true => Anchor { side: Some((gauge.limit, middle)), ..on_bar(&gauge.extent) },
            false => on_bar(&gauge.extent),
        };
        let on_mark = |x: i32| {
            let is_slim = band.height <= SLIM;
            let (heights, side) = if is_slim {
                ((middle, middle), Some((x, middle)))
            } else {
                ((band.y + 3, foot), None)
            };
            Anchor { extent: x..x, heights, foot, side }
        };
        let flagged = self.flagged(row, Some(target));
        if let (Aspect::Timer(_), Some(gauge)) = (target.aspect, flagged) {
            return on_gauge(gauge);
        }
        let marks = row.marks.iter().filter(|(_, mark)| mark.at.snapshot <= snapshot);
        let is_record = matches!(target.subject, Subject::Record(..))
            || matches!(target.aspect, Aspect::Record(_) | Aspect::Message(_));
        let is_new = |at: usize| at > self.scene.step.start;
        let meant = marks.clone().rfind(|(_, mark)| aim::shows(mark, target));
        if let Some((x, _)) = meant.filter(|(_, mark)| is_record || is_new(mark.at.snapshot)) {
            return on_mark(*x);
        }
        if let Some(gauge) = flagged.filter(|gauge| gauge.timer.runs_at(snapshot)) {
            return on_gauge(gauge);
        }
        let state = row.bars.iter().rfind(|(_, span)| span.from.snapshot <= snapshot);
        let state = state.filter(|(_, span)| span.until.is_none_or(|end| end.snapshot > snapshot));
        let latest =
            marks.filter(|(_, mark)| is_new(mark.at.snapshot)).max_by_key(|(_, mark)| mark.cue);
        match (state, latest) {
            (Some((extent, span)), _) if span.look.style != Style::Line => {
                let covered = self.gauges(row).last().map_or(0, |gauge| gauge.extent.end);
                on_bar(&(extent.start.max(covered)..extent.end))
            }
            (_, Some((x, _))) => on_mark(*x),
            (_, None) => Anchor {
                extent: (self.now - 40).max(0)..self.now,
                heights: (middle, middle),
                foot,
                side: Some((self.now, middle)),
            },
        }
    }

    /// The dot and the corners of its line, which ends at the callout's bottom.
    fn route(&self, layout: &Layout, anchor: &Anchor) -> Vec<Point> {
        let Anchor { extent, heights: (upper, lower), foot, side } = anchor;
        let is_clear = |x: i32, from: i32| {
            let line =
                Rect { x: x - 2, y: layout.callout, width: 5, height: from - layout.callout };
            ((x - self.now).abs() > 4 || from <= layout.top)
                && !self.words.iter().any(|word| word.overlaps(line))
        };
        let inset = (extent.len() as i32 / 2).min(5);
        let (first, last) = (extent.start + inset, extent.end - inset);
        let wish = ((first + last) / 2).max(last - 120);
        let nearest = |range: Range<i32>, from: i32| {
            let mut places = Vec::from_iter(range);
            places.sort_by_key(|x| (x - wish).abs());
            places.into_iter().find(|x| is_clear(*x, from))
        };
        if let Some(x) = nearest(first..last + 1, *upper) {
            return vec![(x, *upper), (x, layout.callout)];
        }
        // The right margin is always free.
        let (below, edge) = (foot + 4, layout.room.width - 2);
        if let Some((from, y)) = *side {
            let x = (from + 10..edge).find(|x| is_clear(*x, y)).unwrap_or(edge);
            let level = Rect { x: from, y: y - 1, width: x - from, height: 3 };
            if level.width < 90 && !self.words.iter().any(|word| word.overlaps(level)) {
                return vec![(from, y), (x, y), (x, layout.callout)];
            }
        }
        let x = nearest(layout.left.max(4)..edge, below).unwrap_or(edge);
        let start = if x < first { first } else { last.min(x) };
        vec![(start, *lower), (start, below), (x, below), (x, layout.callout)]
    }

    /// Returns the place that it marks.
    pub fn callout(
        &self,
        canvas: &mut Canvas,
        layout: &Layout,
        callout: &Callout,
        anchor: Option<Anchor>,
    ) -> Option<Place> {
        let (bubble, width) = (Bubble::new(callout, layout.room.width), layout.room.width);
        let route = anchor.map(|anchor| self.route(layout, &anchor)).unwrap_or_default();
        let place = route.first().copied().map(Place::On);
        let middle = route.last().map_or(self.now, |(x, _)| *x);
        let x = (middle - bubble.width / 2).min(width - bubble.width).max(0);
        bubble.draw(canvas, (x, (layout.callout - bubble.height).max(0)), place, &route);
        place
    }
}
