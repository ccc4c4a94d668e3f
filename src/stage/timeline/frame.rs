//! What surrounds the lanes: their names, the steps' numbers, and the axis with the present on it.

use std::fmt::Write;

use super::lanes::countdown::Countdown;
use super::layout::{Layout, Slot};
use super::pen::Pen;
use super::row::Row;
use super::shapes;
use crate::kafka::{Duration, Time};
use crate::stage::drawing::{Canvas, Rect, Run, mono_width, text_width};
use crate::trace::TimerKind;

const RADIUS: i32 = 10;

/// A time on the axis, to two units at most.
fn short_time(Time(millis): Time) -> String {
    let seconds = (millis + 500) / 1000;
    let two = |unit: &str, size: u64, part: &str, part_size: u64| {
        let parts = (seconds + part_size / 2) / part_size;
        match (parts / (size / part_size), parts % (size / part_size)) {
            (whole, 0) => format!("{whole}{unit}"),
            (whole, rest) => format!("{whole}{unit}{rest:02}{part}"),
        }
    };
    match seconds {
        0..20 => format!("{}s", format!("{:.1}", millis as f64 / 1000.0).trim_end_matches(".0")),
        20..120 => format!("{seconds}s"),
        120..3600 => two("m", 60, "s", 1),
        3600..86_400 => two("h", 3600, "m", 60),
        _ => two("d", 86_400, "h", 3600),
    }
}

impl Pen<'_> {
    pub fn name(&mut self, layout: &Layout, slot: &Slot, row: &Row) {
        let (lane, is_wide) = (layout.lane(row), layout.room.is_wide());
        let room = if is_wide { layout.left - 6 } else { layout.right / 2 + 40 };
        // Bold letters are about as wide as plain ones of the next size.
        let home = lane.home(self.scene).map(|name| self.scene.short(name, 13, room / 3) + "/");
        let home = home.unwrap_or_default();
        let title = self.scene.short(&lane.title, 13, room - text_width(&home, 13));
        let title = home + &title;
        let width = text_width(&title, 13) - 2;
        let is_silenced = |timer: &Countdown| matches!(timer.kind, TimerKind::MemberSession { .. });
        let beats =
            lane.only.is_none() && (!row.beats.is_empty() || lane.timers.iter().any(is_silenced));
        let caption = if beats { "heartbeats" } else { &lane.caption };
        let room = if is_wide { room } else { layout.right - width - 8 };
        let caption = self.scene.short(caption, 11, room);
        if is_wide {
            let bottom = (slot.y + slot.height / 2 + 13).min(slot.y + slot.height + 3);
            let baseline = if caption.is_empty() { bottom - 9 } else { bottom - 16 };
            self.front.text("name", (1, baseline), title);
            if !caption.is_empty() {
                self.front.text("small aside", (1, bottom - 3), caption);
            }
            return;
        }
        let width = width + 4 + text_width(&caption, 11);
        let area = Rect { x: 0, y: slot.top, width, height: 14 };
        if self.folds.first().map_or(self.now, |fold| fold.start) < area.right() {
            self.front.rounded("backing", area, 0);
        }
        let runs = vec![Run::Styled("name".to_owned(), title), Run::Plain(format!(" {caption}"))];
        self.front.runs("small aside heading", (1, slot.top + 11), runs);
        self.words.push(area);
    }

    /// Numbers the steps that have room, and returns what the present one's number covers.
    pub fn steps(&mut self, layout: &Layout, behind: &mut Canvas) -> Rect {
        let (current, y) = (self.scene.index(), layout.top + RADIUS);
        let (mut rules, mut free) = (String::new(), RADIUS);
        let disc = |x: i32| Rect { x, y, width: 0, height: 0 }.grown(RADIUS);
        // Where not all have room, a few will do, and leave a way for the callout's line.
        let is_crowded = layout.scale.steps.len() as i32 * 2 * RADIUS > layout.right - layout.left;
        let pitch = if is_crowded { 4 * RADIUS } else { 2 * RADIUS + 1 };
        if layout.room.is_wide() {
            self.front.text("caps", (1, y + 4), "STEP");
        }
        for (nth, &x) in layout.scale.steps.iter().enumerate() {
            let centre = x.max(RADIUS + 2);
            if nth != current
                && (centre < free || (centre - self.now.max(RADIUS + 2)).abs() < pitch)
            {
                continue;
            }
            free = centre + pitch;
            let class = match nth.cmp(&current) {
                std::cmp::Ordering::Less => "milestone",
                std::cmp::Ordering::Equal => "milestone reached",
                std::cmp::Ordering::Greater => "milestone later",
            };
            self.front.group(class, |canvas| {
                canvas.circle("", (centre, y), if nth < 99 { 10.0 } else { 12.0 });
                canvas.text("", (centre, y + 4), nth + 1);
            });
            self.words.push(disc(centre));
            // In a narrow room the lanes' names lie in their way.
            if nth != current && layout.room.is_wide() {
                _ = write!(rules, "M{x}.5 {}V{}", y + RADIUS, layout.axis);
            }
        }
        if !rules.is_empty() {
            behind.path("rule", rules);
        }
        disc(self.now.max(RADIUS + 2))
    }

    /// `times` are those worth naming, with their places, the weightiest first.
    pub fn axis(&mut self, layout: &Layout, times: &[(i32, Time)], canvas: &mut Canvas) {
        let (y, scale, width) = (layout.axis, &layout.scale, layout.room.width);
        let (mut solid, mut dotted, mut from) = (String::new(), String::new(), layout.left);
        for stretch in &scale.stretches {
            if from < stretch.start {
                _ = write!(solid, "M{from} {y}.5H{}", stretch.start);
            }
            _ = write!(dotted, "M{} {y}.5H{}", stretch.start, stretch.end);
            from = stretch.end;
        }
        _ = write!(solid, "M{from} {y}.5H{}", layout.right);

        let clock = self.scene.trace.clock;
        let is_rough = layout.chart.is_some() && clock.starts.is_none();
        let reading = if is_rough { short_time(self.time()) } else { clock.show(self.time()) };
        let mut present = Canvas::default();
        let heights = layout.top + 2 * RADIUS..y + 4;
        let pill =
            shapes::now(&mut present, self.now, heights, reading.trim_start_matches("t+"), width);
        let mut taken = Vec::from([(pill.x, pill.right())]);
        let mut claim = |x: i32, size: i32| {
            let left = (x - size / 2).clamp(0, width - size);
            let is_free = taken.iter().all(|(from, to)| left + size + 8 <= *from || to + 8 <= left);
            is_free.then(|| taken.push((left, left + size))).map(|()| left + size / 2)
        };
        for (fold, length) in scale.folds.iter().filter(|(fold, _)| fold.end <= self.now) {
            let words = format!("{} folded", length.rounded());
            let mut places = [8, -6, 22, -20].into_iter().map(|shift| fold.start + shift);
            if let Some(x) = places.find_map(|x| claim(x, text_width(&words, 11))) {
                canvas.text("small aside middle", (x, y + 18), words);
            }
        }
        // Where little more than instants pass, any time would read the same.
        let mut named: Vec<String> = Vec::new();
        let is_timed = self.scene.last().time - Time(0) >= Duration(100);
        for &(x, time) in times.iter().filter(|(x, _)| is_timed || *x > self.now) {
            let words = if clock.starts.is_some() { clock.show(time) } else { short_time(time) };
            let is_folded = scale.folds.iter().any(|(fold, _)| fold.contains(&x));
            if is_folded || named.contains(&words) {
                continue;
            }
            if let Some(middle) = claim(x, mono_width(&words, 11)) {
                _ = write!(solid, "M{x}.5 {y}v5");
                canvas.text("setting middle", (middle, y + 18), &words);
                named.push(words);
            }
        }
        for stretch in scale.stretches.iter().filter(|stretch| stretch.start < self.now) {
            let (words, middle) = ("not to scale", (stretch.start + stretch.end) / 2);
            let size = text_width(words, 11);
            if stretch.end - stretch.start >= size
                && let Some(x) = claim(middle, size)
            {
                canvas.text("small aside middle", (x, y + 18), words);
            }
        }
        canvas.path("track", solid);
        if !dotted.is_empty() {
            canvas.path("track ahead", dotted);
        }
        for (fold, _) in &scale.folds {
            let top = if fold.end <= self.now { layout.top + 2 * RADIUS + 2 } else { y - 6 };
            shapes::tear(canvas, fold, y + 6 - (y + 6 - top) / 12 * 12..y + 6);
        }
        let end = scale.steps[scale.steps.len() - 1];
        if scale.is_horizon_far {
            let middle = (end + layout.right) / 2;
            shapes::tear(canvas, &(middle - 6..middle + 6), y - 6..y + 6);
        }
        canvas.append(present);
    }
}
