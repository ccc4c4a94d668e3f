//! Puts the callout above the lanes, with a line to its target that crosses no word.

use std::ops::Range;

use super::aim;
use super::lanes::marks::{Cue, Mark};
use super::lanes::spans::Style;
use super::layout::Layout;
use super::pen::{Band, Pen};
use super::row::{Gauge, Row};
use crate::kafka::{Aspect, Subject, Target};
use crate::stage::callout::{Bubble, Callout};
use crate::stage::drawing::{Canvas, Place, Point, Rect};

/// What the callout points at.
pub enum Anchor {
    /// A mark or a step's number, which gets a ring.
    Sign(Rect),
    /// A point of a chart's line, and the place beside it from which the way up is free.
    Point { dot: Point, riser: i32 },
    /// A bar or a line, anywhere on whose edge the dot may stand.
    Bar {
        area: Rect,
        /// Its right end, if the line may leave from there.
        end: Option<i32>,
    },
}

impl Pen<'_> {
    /// A timer, a mark or the present state, whichever the target means in the latest lane.
    pub fn anchor(&self, row: &Row, band: Band, target: &Target) -> Anchor {
        let snapshot = self.snapshot();
        let on_bar = |extent: &Range<i32>, end: i32| Anchor::Bar {
            area: band.across(&self.so_far(extent)),
            end: (extent.end >= self.now).then_some(end),
        };
        let on_gauge = |gauge: &Gauge| on_bar(&gauge.extent, gauge.limit.max(self.now));
        let flagged = self.flagged(row, Some(target));
        if let (Aspect::Timer(_), Some(gauge)) = (target.aspect, flagged) {
            return on_gauge(gauge);
        }
        let is_new = |mark: &Mark| mark.at.snapshot > self.scene.step.start;
        let marks = row.marks.iter().filter(|(_, mark)| mark.at.snapshot <= snapshot);
        let sign = |(x, _): &(i32, Mark)| self.signs.iter().find(|area| area.centre().0 == *x);
        let is_one_thing = matches!(target.subject, Subject::Record(..))
            || matches!(target.aspect, Aspect::Record(_));
        // A call of an earlier step is another call, but a hold lasts.
        let is_current =
            |mark: &Mark| is_one_thing || is_new(mark) || matches!(mark.cue, Cue::Hold(_));
        let meant = marks.clone().rfind(|(_, mark)| aim::shows(mark, target));
        if let Some(area) = meant.filter(|(_, mark)| is_current(mark)).and_then(sign) {
            return Anchor::Sign(*area);
        }
        if let Some(gauge) = flagged.filter(|gauge| gauge.timer.runs_at(snapshot)) {
            return on_gauge(gauge);
        }
        let state = row.bars.iter().rfind(|(_, span)| span.from.snapshot <= snapshot);
        let state = state.filter(|(_, span)| span.until.is_none_or(|end| end.snapshot > snapshot));
        let latest = marks.filter(|(_, mark)| is_new(mark)).max_by_key(|(_, mark)| mark.cue);
        match (state, latest.and_then(sign)) {
            (Some((extent, span)), _) if span.look.style != Style::Line => {
                let covered = self.gauges(row).last().map_or(0, |gauge| gauge.extent.end);
                on_bar(&(extent.start.max(covered)..extent.end), self.now)
            }
            (_, Some(area)) => Anchor::Sign(*area),
            (_, None) => {
                let line = Band { y: band.y + band.height / 2, height: 0 };
                Anchor::Bar {
                    area: line.across(&((self.now - 30).max(0)..self.now)),
                    end: Some(self.now),
                }
            }
        }
    }

    pub fn is_clear(&self, area: Rect) -> bool {
        !self.words.iter().any(|word| word.overlaps(area))
    }

    /// Of these places, the first from which a line can rise to the callout.
    pub fn riser(
        &self,
        layout: &Layout,
        places: impl IntoIterator<Item = i32>,
        y: i32,
    ) -> Option<i32> {
        places.into_iter().find(|x| {
            let line = Rect { x: x - 2, y: layout.callout, width: 5, height: y - layout.callout };
            let is_torn = self.folds.iter().any(|fold| (fold.start - 3..fold.end + 3).contains(x));
            ((x - self.now).abs() > 4 || y <= layout.top) && !is_torn && self.is_clear(line)
        })
    }

    /// A line that leaves a point to the left or the right, and then rises.
    fn sideways(&self, layout: &Layout, (from, y): Point, direction: i32) -> Option<Vec<Point>> {
        let places = (8..110).map(|way| from + direction * way);
        let x = self.riser(
            layout,
            places.filter(|x| (layout.left + 4..layout.room.width - 1).contains(x)),
            y,
        )?;
        let level = Rect { x: x.min(from), y: y - 1, width: (x - from).abs(), height: 2 };
        self.is_clear(level).then(|| vec![(from, y), (x, y), (x, layout.callout)])
    }

    /// The ring or the dot, and the corners of the line from there to the callout's bottom.
    fn route(&self, layout: &Layout, anchor: &Anchor) -> (Place, Vec<Point>) {
        let (area, starts, sides) = match *anchor {
            Anchor::Point { dot, riser } => {
                let mut corners = vec![dot, (riser, dot.1), (riser, layout.callout)];
                corners.dedup();
                return (Place::On(dot), corners);
            }
            Anchor::Sign(sign) => {
                let ring = Place::Around(sign).outline();
                (ring, ring.centre().0..=ring.centre().0, vec![(ring.right(), 1), (ring.x, -1)])
            }
            Anchor::Bar { area, end } => {
                let inset = (area.width / 2).min(5);
                (area, area.x + inset..=area.right() - inset, Vec::from_iter(end.map(|x| (x, 1))))
            }
        };
        let wish = area.centre().0.max(area.right() - 120);
        let nearest = |mut places: Vec<i32>, y: i32| {
            places.sort_by_key(|x| (x - wish).abs());
            self.riser(layout, places, y)
        };
        let straight = nearest(starts.clone().collect(), area.y)
            .map(|x| vec![(x, area.y), (x, layout.callout)]);
        let turned = sides
            .into_iter()
            .filter_map(|(x, way)| self.sideways(layout, (x, area.centre().1), way));
        let route = straight.or_else(|| turned.min_by_key(|route| (route[0].0 - route[1].0).abs()));
        match (route, anchor) {
            (Some(route), Anchor::Sign(sign)) => (Place::Around(*sign), route),
            (Some(route), Anchor::Bar { .. } | Anchor::Point { .. }) => {
                (Place::On(route[0]), route)
            }
            // The gap beneath a lane and the right margin are always free.
            (None, _) => {
                let mut feet = layout.slots.iter().map(|slot| slot.y + slot.height);
                let foot = feet.find(|foot| *foot >= area.centre().1).unwrap_or(layout.axis);
                let (below, edge) = (foot + 2, layout.room.width - 2);
                let x = nearest((layout.left + 4..edge).collect(), below).unwrap_or(edge);
                let start = (
                    x.clamp(*starts.start(), *starts.end()),
                    if area.height == 0 { area.y } else { foot },
                );
                (Place::On(start), vec![start, (start.0, below), (x, below), (x, layout.callout)])
            }
        }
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
        let (place, route) = anchor.map(|anchor| self.route(layout, &anchor)).unzip();
        let route = route.unwrap_or_default();
        let middle = route.last().map_or(self.now, |(x, _)| *x);
        let x = (middle - bubble.width / 2).min(width - bubble.width).max(0);
        bubble.draw(canvas, (x, (layout.callout - bubble.height).max(0)), place, &route);
        place
    }
}
