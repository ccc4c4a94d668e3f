//! What stands above a lane's bars: the flag that names a timer's limit, and the marks.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lanes::marks::{Cue, Mark};
use super::layout::STRIP;
use super::pen::{Band, Pen};
use super::row::{Gauge, Row};
use super::{aim, shapes};
use crate::kafka::Target;
use crate::stage::drawing::{Rect, Run, mono_width, text_width};
use crate::trace::TimerKind;

const FLAG: i32 = 17;

impl Pen<'_> {
    /// The timer whose limit is named: the one pointed at, that runs, that fired last, or the last.
    pub fn flagged<'r>(&self, row: &'r Row, target: Option<&Target>) -> Option<&'r Gauge> {
        self.gauges(row).iter().max_by_key(|Gauge { timer, .. }| {
            let is_named = target.is_some_and(|target| {
                timer.is_named_by(self.scene.in_cluster(target.cluster), target)
            });
            let recency = match timer.end_by(self.snapshot()) {
                Some((at, _)) if timer.fires() && at.snapshot > self.scene.step.start => 3,
                None => 2,
                Some(_) => i32::from(timer.fires()),
            };
            (is_named, recency)
        })
    }

    /// Draws between two edges. `target` is the callout's, if it lies in this lane.
    pub fn strip(&mut self, row: &Row, band: Band, edges: Range<i32>, target: Option<&Target>) {
        let flag = self.flagged(row, target).map(|gauge| self.flag(gauge, band, &edges));
        let marks = &row.marks;
        let marks =
            &marks[..marks.partition_point(|(_, mark)| mark.at.snapshot <= self.snapshot())];
        let is_covered =
            |x: i32| flag.as_ref().is_some_and(|flag| (flag.start - 4..flag.end + 4).contains(&x));
        let mut signs: BTreeMap<&str, String> = BTreeMap::new();
        for (x, mark) in marks {
            // One that a flag would hide stands on the edge of the bar.
            let y = if is_covered(*x) { band.y + 4 } else { band.y - 2 };
            let (class, path) = shapes::sign(mark.cue, (*x, y));
            *signs.entry(class).or_default() += &path;
        }
        signs.into_iter().for_each(|(class, path)| self.past.path(class, path));

        let mut taken = Vec::from_iter(flag.clone());
        let mut order = Vec::from_iter(0..marks.len());
        order.sort_by_key(|&nth| {
            let mark = &marks[nth].1;
            let is_meant = target.is_some_and(|target| aim::shows(mark, target));
            let is_new = mark.at.snapshot > self.scene.step.start;
            std::cmp::Reverse((is_new, is_meant, mark.cue, nth))
        });
        for nth in order {
            let (x, mark) = &marks[nth];
            let before = nth.checked_sub(1).map_or(edges.start, |nth| marks[nth].0 + 7);
            let after = marks.get(nth + 1).map_or(edges.end, |(x, _)| x - 7);
            taken.extend(self.mark_label(mark, *x, before..after, &taken, band));
        }
    }

    /// Puts a mark's words on whichever side has room, and returns what they cover.
    fn mark_label(
        &mut self,
        mark: &Mark,
        x: i32,
        free: Range<i32>,
        taken: &[Range<i32>],
        band: Band,
    ) -> Option<Range<i32>> {
        let is_free = |place: &Range<i32>| {
            free.start <= place.start
                && place.end <= free.end
                && taken
                    .iter()
                    .all(|other| place.end + 6 <= other.start || other.end + 6 <= place.start)
                && !(place.start - 2..place.end + 2).contains(&self.now)
                && self.folds.iter().all(|fold| place.end <= fold.start || fold.end <= place.start)
        };
        let (words, place, is_left) = mark.words().into_iter().find_map(|words| {
            let width = text_width(&words, 11) + if mark.cue.is_fault() { 3 } else { 0 };
            // Words that would cross the now line may begin just beyond it.
            let beyond = (self.now - x < 30).then_some(self.now + 6);
            let starts = [Some(x + 8), Some(x - 8 - width), beyond].into_iter().flatten();
            let place = starts.map(|start| start..start + width).find(is_free)?;
            Some((words, place.clone(), place.start < x))
        })?;
        let tone = match mark.cue {
            cue if cue.is_fault() => " fault",
            Cue::Hold(_) => " open",
            _ => "",
        };
        let (anchor, at) = if is_left { (" end", place.end) } else { ("", place.start) };
        self.past.text(&format!("small{anchor}{tone}"), (at, band.y - 4), words);
        self.words.push(Band { y: band.y - 14, height: 13 }.across(&place));
        Some(place)
    }

    /// Returns what it covers.
    fn flag(&mut self, gauge: &Gauge, band: Band, edges: &Range<i32>) -> Range<i32> {
        let Gauge { timer, extent, limit } = gauge;
        let value = match timer.kind {
            TimerKind::ControllerResignation => "× 1.5".to_owned(),
            _ => timer.limit.to_string(),
        };
        let mut runs = vec![Run::Plain(format!("{} ", timer.setting))];
        let mut width = mono_width(&format!("{} {value}", timer.setting), 11) + 16;
        match width <= edges.end {
            true => runs.push(Run::Styled(String::new(), value)),
            false => width = mono_width(&timer.setting.to_string(), 11) + 16,
        }
        let top = band.y - STRIP + 1;
        let end = timer.end_by(self.snapshot());
        let (x, outline) = if end.is_some_and(|(at, _)| at.time < timer.deadline) {
            // It never got to its limit, so there is only the name.
            let x = (extent.start + 10).min(edges.end - width).max(0);
            self.past.runs("setting", (x, band.y - 5), runs);
            self.words.push(Rect { x, y: top, width: width - 16, height: FLAG });
            return x..x + width - 16;
        } else if limit - width >= edges.start {
            (limit - width, format!("M{limit} {top}.5h-{0}l-6 8l6 8h{0}z", width - 6))
        } else if limit + width <= edges.end {
            (*limit, format!("M{limit} {top}.5h{0}l6 8l-6 8h-{0}z", width - 6))
        } else {
            let x = (limit - width + 6).max(edges.start).min(edges.end - width).max(0);
            (x, format!("M{x}.5 {top}.5h{0}v16h-{0}z", width - 1))
        };
        let is_astride = x < *limit && *limit < x + width;
        let foot = band.y + band.height + 3;
        shapes::pole(&mut self.front, *limit, if is_astride { top + FLAG } else { top }..foot);
        self.front.group("flag", |canvas| {
            canvas.path("body", outline);
            canvas.runs("small", (x + if x == *limit { 6 } else { 9 }, top + 12), runs);
        });
        self.words.push(Rect { x, y: top, width, height: FLAG });
        x..x + width
    }
}
