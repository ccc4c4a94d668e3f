//! Draws a lane's states, timers and heartbeats as far as the present.

use std::ops::Range;

use super::lanes::INSTANT;
use super::lanes::spans::{Span, Style};
use super::layout::SLIM;
use super::pen::{Band, Pen};
use super::row::{Gauge, Row};
use super::shapes::{self, Label, fitting};
use crate::kafka::{Duration, Time};
use crate::stage::drawing::{Rect, text_width};

/// A name that is longer than this is shortened to fit. Any other is whole or absent.
const LONG_NAME: usize = 12;

impl Pen<'_> {
    pub fn lane(&mut self, row: &Row, band: Band) {
        let gauges = self.gauges(row);
        let (mut lines, mut covering) = (Vec::new(), gauges);
        for (extent, span) in self.bars(row) {
            // A timer's bar stands for the state beneath it.
            let Range { mut start, end } = extent;
            covering = &covering[covering.partition_point(|gauge| gauge.extent.end <= start)..];
            let cuts = covering.iter().map(|gauge| gauge.extent.clone());
            for cut in cuts.take_while(|cut| cut.start < end).chain(std::iter::once(end..end)) {
                if cut.start - start >= 2 {
                    self.span(&span, start..cut.start, band);
                    lines.extend((span.look.style == Style::Line).then_some(start..cut.start + 1));
                }
                start = cut.end.min(end);
            }
        }
        let beats = row.beats.iter().filter(|(_, time)| *time <= self.time()).map(|(x, _)| *x);
        let beats: Vec<i32> = beats.filter(|x| lines.iter().any(|line| line.contains(x))).collect();
        // In a slim lane they keep clear of the words above the line.
        let middle = band.y + band.height / 2 + if band.height <= SLIM { 3 } else { 0 };
        shapes::beats(&mut self.past, &beats, middle);
        gauges.iter().for_each(|gauge| self.gauge(row, gauge, band));
    }

    /// The states so far. While nobody reads or leads, that is one bar whatever the reasons.
    fn bars(&self, row: &Row) -> Vec<(Range<i32>, Span)> {
        let begun = row.bars.partition_point(|(_, span)| span.from.snapshot <= self.snapshot());
        let runs = row.bars[..begun].chunk_by(|(bar, one), (next_bar, next)| {
            [one.look.style, next.look.style] == [Style::Nobody; 2] && bar.end + 2 >= next_bar.start
        });
        let join = |run: &[(Range<i32>, Span)]| {
            let ((first, start), (last, end)) = (&run[0], &run[run.len() - 1]);
            let extent = self.so_far(&(first.start..last.end));
            let main = run.iter().find(|(bar, _)| 4 * self.so_far(bar).len() >= 3 * extent.len());
            let look =
                main.map_or_else(|| Style::Nobody.saying(&["nobody"]), |one| one.1.look.clone());
            (extent, Span { look, from: start.from, until: end.until })
        };
        runs.map(join).collect()
    }

    fn span(&mut self, span: &Span, extent: Range<i32>, band: Band) {
        let style = span.look.style;
        let extent = extent.start + i32::from(style != Style::Line && extent.len() > 4)..extent.end;
        let free = band.across(&self.unfolded(&extent));
        let mut words = self.wordings(span);
        let long =
            span.look.name.as_ref().filter(|name| name.len() > LONG_NAME && !self.is_nameless);
        if let Some(name) = long.filter(|_| free.width >= 50) {
            words.push(self.scene.short(name, 12, free.width - 10));
        }
        let label = match style {
            Style::Line => return shapes::bar(&mut self.past, style, band.across(&extent), None),
            Style::Nobody => Label::centred(&words, free),
            _ => Label::inside(&words, free),
        };
        self.words.extend(label.as_ref().map(|label| label.area));
        shapes::bar(&mut self.past, style, band.across(&extent), label.as_ref());
        let lasts = span.until.is_none_or(|until| until.snapshot > self.snapshot());
        if label.is_none() && lasts && extent.end == self.now {
            let tone = match style {
                Style::Loss | Style::Mistaken => "small onward fault",
                _ if style.is_trouble() => "small onward held",
                _ => "small onward",
            };
            self.beyond(tone, &words, band, self.now + 7..self.edge);
        }
    }

    /// Writes the fullest words that fit to the right of the now line.
    fn beyond(&mut self, class: &str, words: &[String], band: Band, free: Range<i32>) {
        if let Some(label) = fitting(words, 11, free.len() as i32 - 3).filter(|_| !self.is_nameless)
        {
            let (y, width) = (band.y + band.height / 2, text_width(label, 11));
            self.ahead.text(class, (free.start, y + 4), label);
            self.words.push(Rect { x: free.start, y: y - 7, width, height: 14 });
        }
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

    fn wordings(&self, span: &Span) -> Vec<String> {
        let mut words = span.look.words.clone();
        if self.is_nameless {
            let is_name = span.look.name.is_some();
            return Vec::from_iter(words.pop().filter(|_| !is_name));
        }
        if span.look.style == Style::Nobody {
            let until = span.until.filter(|until| until.snapshot <= self.snapshot());
            let length = until.map_or(self.time(), |until| until.time) - span.from.time;
            if let Some(last) = words.last().filter(|_| length >= Duration::seconds(1)) {
                words.insert(words.len() - 1, format!("{last}, for {}", length.rounded()));
            }
        }
        words
    }

    fn gauge(&mut self, row: &Row, Gauge { timer, extent, limit }: &Gauge, band: Band) {
        let (end, extent) = (timer.end_by(self.snapshot()), self.so_far(extent));
        let until = end.map_or(self.time(), |(at, _)| at.time);
        let is_overdue = until > timer.deadline && extent.end - limit >= 3;
        let filled = extent.start + 1..if is_overdue { *limit } else { extent.end };
        let beneath = &row.bars[..row.bars.partition_point(|(bar, _)| bar.start < filled.end)];
        let beneath = beneath.last().filter(|(bar, _)| bar.end >= filled.end);
        let state = beneath.map_or(&[][..], |(_, span)| &span.look.words);
        let words = match timer.used(until) {
            // Its records' timestamps lie before the run, by more than the model keeps.
            _ if timer.deadline == Time(0) => vec!["past its limit".to_owned()],
            _ if timer.started > until => {
                let lead = (timer.started - until).rounded();
                vec![format!("a timestamp lies {lead} ahead"), "not yet begun".to_owned()]
            }
            used if used < INSTANT && !state.is_empty() => state.to_vec(),
            used if self.is_nameless => vec![used.rounded()],
            used => timer.words(used, state),
        };
        let has_fired = end.is_some() && timer.fires() || until > timer.deadline;
        let tone = if has_fired && timer.is_deadline() { "loss" } else { "open" };
        self.gauge_part(&format!("span timer {tone}"), band.across(&filled), &words);
        if is_overdue {
            let late = (until - timer.deadline).rounded();
            let words = [format!("{late} past the limit"), format!("+{late}")];
            let area = band.across(&(*limit.max(&filled.start)..extent.end));
            self.gauge_part(&format!("span passing {tone}"), area, &words);
        }
        if end.is_none() && *limit > self.now {
            shapes::remainder(&mut self.ahead, band.across(&(extent.start + 1..*limit + 1)));
            shapes::pole(&mut self.ahead, *limit, band.y..band.y + band.height);
            let left = (timer.deadline - self.time()).rounded();
            let (words, free) = ([format!("{left} to go"), left], self.now..*limit);
            if let Some(label) = fitting(&words, 11, free.len() as i32 - 6) {
                let (x, y) = band.across(&free).centre();
                self.ahead.text("small aside middle onward", (x, y + 4), label);
                let width = text_width(label, 11);
                self.words.push(Rect { x: x - width / 2, y: y - 7, width, height: 14 });
            }
        }
    }

    fn gauge_part(&mut self, class: &str, area: Rect, words: &[String]) {
        if area.width > 0 {
            // Its words are bold, and so a little wider.
            let label = Label::inside(words, Rect { width: area.width * 49 / 50, ..area });
            self.words.extend(label.as_ref().map(|label| label.area.grown(1)));
            shapes::labelled(&mut self.past, class, area, label.as_ref());
        }
    }
}
