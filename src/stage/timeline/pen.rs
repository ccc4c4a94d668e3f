//! Draws one lane as far as the present.

use std::ops::Range;

use super::lanes::spans::{Span, Style};
use super::row::{Gauge, Row};
use super::scale::Scale;
use super::shapes::{self, INSET, fitting};
use crate::kafka::{Duration, Time};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Rect, text_width};
use crate::trace::TimerEnd;

/// One step's picture while it is drawn.
pub struct Pen<'a> {
    pub scene: Scene<'a>,
    /// Where the present stands.
    pub now: i32,
    pub folds: Vec<Range<i32>>,
    /// A thumbnail has no names.
    pub is_nameless: bool,
    /// What lies ahead, behind everything else.
    pub ahead: Canvas,
    /// What the now line has passed over.
    pub past: Canvas,
    pub front: Canvas,
    /// What every word covers, so that the callout's line can avoid it.
    pub words: Vec<Rect>,
}

/// The top and the height of a lane's bars.
#[derive(Clone, Copy)]
pub struct Band {
    pub y: i32,
    pub height: i32,
}

impl Band {
    pub fn across(self, extent: &Range<i32>) -> Rect {
        Rect { x: extent.start, y: self.y, width: extent.end - extent.start, height: self.height }
    }
}

impl<'a> Pen<'a> {
    pub fn new(scene: Scene<'a>, scale: &Scale) -> Pen<'a> {
        let now = scale.steps[scene.index()];
        let folds = scale.folds.iter().map(|(fold, _)| fold.clone());
        Pen {
            scene,
            now,
            folds: folds.filter(|fold| fold.end <= now).collect(),
            is_nameless: false,
            ahead: Canvas::default(),
            past: Canvas::default(),
            front: Canvas::default(),
            words: Vec::new(),
        }
    }

    pub fn snapshot(&self) -> usize {
        self.scene.step.end()
    }

    pub fn time(&self) -> Time {
        self.scene.after.time
    }

    /// The timers that have begun.
    pub fn gauges<'r>(&self, row: &'r Row) -> &'r [Gauge] {
        let has_begun = |gauge: &Gauge| {
            gauge.timer.from.snapshot <= self.snapshot() && gauge.extent.start <= self.now
        };
        &row.timers[..row.timers.partition_point(has_begun)]
    }

    pub fn so_far(&self, extent: &Range<i32>) -> Range<i32> {
        extent.start.min(self.now)..extent.end.min(self.now)
    }

    pub fn lane(&mut self, row: &Row, band: Band) {
        let (gauges, snapshot) = (self.gauges(row), self.snapshot());
        let (mut lines, mut covering) = (Vec::new(), gauges);
        for (extent, span) in row.bars.iter().take_while(|(_, span)| span.from.snapshot <= snapshot)
        {
            // A timer's bar stands for the state beneath it.
            let Range { mut start, end } = self.so_far(extent);
            covering = &covering[covering.partition_point(|gauge| gauge.extent.end <= start)..];
            let cuts = covering.iter().map(|gauge| gauge.extent.clone());
            for cut in cuts.take_while(|cut| cut.start < end).chain(std::iter::once(end..end)) {
                if cut.start - start >= 2 {
                    self.span(span, start..cut.start, band);
                    lines.extend((span.look.style == Style::Line).then_some(start..cut.start + 1));
                }
                start = cut.end.min(end);
            }
        }
        let beats = row.beats.iter().filter(|(_, time)| *time <= self.time()).map(|(x, _)| *x);
        let beats: Vec<i32> = beats.filter(|x| lines.iter().any(|line| line.contains(x))).collect();
        shapes::beats(&mut self.past, &beats, band.y + band.height / 2);
        gauges.iter().for_each(|gauge| self.gauge(row, gauge, band));
    }

    /// The part of a bar that has most room for a label.
    fn unfolded(&self, extent: &Range<i32>) -> Range<i32> {
        let mut widest = extent.clone();
        for fold in &self.folds {
            if widest.start <= fold.start && fold.end <= widest.end {
                let (left, right) = (widest.start..fold.start, fold.end..widest.end);
                widest = if left.len() >= right.len().min(150) { left } else { right };
            }
        }
        widest
    }

    fn span(&mut self, span: &Span, extent: Range<i32>, band: Band) {
        let style = span.look.style;
        let gap = i32::from(style != Style::Line && extent.len() > 4);
        let extent = extent.start + gap..extent.end;
        let free = self.unfolded(&extent);
        let padding = if style == Style::Nobody { 18 } else { INSET + 2 };
        let label = self.label(span, free.len() as i32 - padding);
        if let Some(label) = &label {
            self.words.push(shapes::label_area(style, band.across(&free), label));
        }
        for part in [extent.start..free.start, free.end..extent.end] {
            if !part.is_empty() {
                shapes::bar(&mut self.past, style, band.across(&part), None);
            }
        }
        let reach = |edge: i32, own: i32, by: i32| if edge == own { edge } else { edge + by };
        let by = if style == Style::Nobody { 0 } else { 5 };
        let free = reach(free.start, extent.start, -by)..reach(free.end, extent.end, by);
        shapes::bar(&mut self.past, style, band.across(&free), label.as_deref());
    }

    fn label(&self, span: &Span, width: i32) -> Option<String> {
        let mut words = span.look.words.clone();
        if self.is_nameless {
            let is_name =
                span.look.name.is_some() || span.look.style == Style::Filled && words.len() > 1;
            return words.pop().filter(|last| !is_name && text_width(last, 12) <= width);
        }
        if span.look.style == Style::Nobody {
            let until = span.until.filter(|until| until.snapshot <= self.snapshot());
            let length = until.map_or(self.time(), |until| until.time) - span.from.time;
            if let Some(last) = words.last().filter(|_| length >= Duration::seconds(1)) {
                words.insert(words.len() - 1, format!("{last}, for {}", length.rounded()));
            }
        }
        let name = span.look.name.as_ref().filter(|_| width >= 40);
        fitting(&words, 12, width).cloned().or_else(|| Some(self.scene.short(name?, 12, width)))
    }

    fn gauge(&mut self, row: &Row, Gauge { timer, extent, limit }: &Gauge, band: Band) {
        let (end, extent) = (timer.end_by(self.snapshot()), self.so_far(extent));
        let until = end.map_or(self.time(), |(at, _)| at.time);
        let is_overdue = until > timer.deadline && extent.end - limit >= 3;
        let filled = extent.start + 1..if is_overdue { *limit } else { extent.end };
        let beneath = &row.bars[..row.bars.partition_point(|(bar, _)| bar.start < filled.end)];
        let beneath = beneath.last().filter(|(bar, _)| bar.end >= filled.end);
        let state = beneath.map_or("", |(_, span)| span.look.fullest());
        let words = match timer.used(until) {
            // Its records' timestamps lie before the run, by more than the model keeps.
            _ if timer.deadline == Time(0) => vec!["past its limit".to_owned()],
            used if used < Duration(100) && timer.limit >= Duration::seconds(1) => {
                beneath.map(|(_, span)| span.look.words.clone()).unwrap_or_default()
            }
            used if self.is_nameless => vec![used.rounded()],
            used => timer.words(used, state),
        };
        let has_fired = matches!(end, Some((_, TimerEnd::Fired))) || until > timer.deadline;
        let tone = if has_fired && timer.is_deadline() { "loss" } else { "open" };
        self.gauge_part(&format!("span timer {tone}"), band.across(&filled), &words);
        if is_overdue {
            let late = (until - timer.deadline).rounded();
            let words =
                [format!("{late} past the limit"), format!("{late} more"), format!("+{late}")];
            let area = band.across(&(*limit.max(&filled.start)..extent.end));
            self.gauge_part(&format!("span blank passing {tone}"), area, &words);
        }
        if end.is_none() && *limit > self.now {
            let area = band.across(&(extent.start + 1..*limit + 1));
            shapes::remainder(&mut self.ahead, area);
            let left = (timer.deadline - self.time()).rounded();
            let (words, free) = ([format!("{left} to go"), left], self.now..*limit);
            if let Some(label) = fitting(&words, 11, free.len() as i32 - 6) {
                let (x, y) = band.across(&free).centre();
                self.ahead.text("small aside middle to-go", (x, y + 4), label);
                let width = text_width(label, 11);
                self.words.push(Rect { x: x - width / 2, y: y - 7, width, height: 14 });
            }
        }
    }

    fn gauge_part(&mut self, class: &str, area: Rect, words: &[String]) {
        if area.width < 1 {
            return;
        }
        // Its words are bold, and so a little wider.
        let label = fitting(words, 12, (area.width - INSET - 2) * 49 / 50);
        self.words.extend(label.map(|label| shapes::label_area(Style::Open, area, label).grown(1)));
        shapes::labelled(&mut self.past, class, area, label.map(String::as_str));
    }
}
