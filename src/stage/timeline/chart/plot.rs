//! The lines of one unit in pixels, on a scale that holds for the whole run.

use std::fmt::Write;

use crate::kafka::{Field, FieldType, Query, Subject, Time, words};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Point, Rect};
use crate::trace::{Sample, Series};

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Lag,
    Offset,
    Records,
    Bytes,
    Partitions,
    Count(Field),
    Mixed,
}

impl Unit {
    pub fn of(query: &Query) -> Unit {
        match (&query.subject, query.field) {
            _ if query.holds() == FieldType::Size => Unit::Bytes,
            (_, Field::Lag | Field::Span) => Unit::Lag,
            (Subject::Cluster | Subject::Broker(_), _) => Unit::Partitions,
            _ if query.follows_traffic() && query.count => Unit::Records,
            _ if query.follows_traffic() => Unit::Offset,
            (_, field) => Unit::Count(field),
        }
    }

    /// Its title, and what stands beneath that.
    pub fn words(self) -> (String, &'static str) {
        let (title, caption) = match self {
            Unit::Lag => ("Lag", "records"),
            Unit::Offset => ("Offsets", "from the first"),
            Unit::Records => ("Records", ""),
            Unit::Bytes => ("Size", "bytes"),
            Unit::Partitions => ("Partitions", ""),
            Unit::Count(Field::Isr) => ("In sync", "replicas"),
            Unit::Count(field) => return (words::capitalise(&field.to_string()), ""),
            Unit::Mixed => ("Counts", ""),
        };
        (title.to_owned(), caption)
    }

    pub fn exactly(self, value: Option<i64>) -> String {
        match (self, value) {
            (_, None) => "none".to_owned(),
            (Unit::Bytes, Some(bytes)) => words::bytes(bytes as usize),
            (Unit::Offset, Some(offset)) => offset.to_string(),
            (_, Some(amount)) => words::number(amount),
        }
    }
}

pub struct Plot<'a> {
    pub unit: Unit,
    pub area: Rect,
    pub lines: Vec<Line<'a>>,
    /// The place of the line that rises highest in the run.
    pub highest: usize,
    /// Each level of the grid, with its height.
    levels: Vec<(i64, i32)>,
}

/// Series that have run alike so far are one line.
pub struct Line<'a> {
    pub series: Vec<&'a Series>,
    pub names: Vec<String>,
    /// From left to right. A gap lies before each of `breaks`.
    pub points: Vec<Point>,
    breaks: Vec<usize>,
    /// Where the present step began.
    since: i32,
    pub peak: Option<(Point, i64)>,
    pub now: Option<i64>,
}

/// Where an offset's line starts, so that partitions which begin far apart share a scale.
fn zero(scene: Scene, query: &Query) -> i64 {
    let cluster = scene.every_cluster().find(|scene| scene.setup.name == query.cluster);
    let place = query.subject.partition().filter(|_| Unit::of(query) == Unit::Offset);
    cluster.zip(place).map_or(0, |(scene, id)| scene.origin(id).0)
}

impl<'a> Plot<'a> {
    /// `x` places a sample by its snapshot and its time.
    pub fn new(
        scene: Scene,
        unit: Unit,
        all: &[&'a Series],
        area: Rect,
        x: &dyn Fn(usize, Time) -> i32,
    ) -> Plot<'a> {
        let values = |series: &'a Series| {
            let zero = zero(scene, &series.query);
            series.samples.iter().filter_map(move |sample| Some(sample.value? - zero))
        };
        let low = all.iter().flat_map(|it| values(it)).fold(0, i64::min);
        let high = all.iter().flat_map(|it| values(it)).fold(low + 1, i64::max);
        let y = |value: i64| {
            area.bottom()
                - ((value - low) as f64 / (high - low) as f64 * f64::from(area.height)).round()
                    as i32
        };
        let strides = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let most = i64::from((area.height / 26).max(1));
        let stride =
            strides.clone().find(|stride| (high - low) / stride <= most).unwrap_or(high - low);
        let stride = strides.take_while(|it| *it <= stride.min(high - low)).last().unwrap_or(1);
        let stride = if high - low < 12 && most < 4 { high - low } else { stride };
        let levels = (low / stride..=high / stride).map(|nth| (nth * stride, y(nth * stride)));

        let (queries, mut lines) =
            (Vec::from_iter(all.iter().map(|it| &it.query)), Vec::<Line>::new());
        for series in all {
            let zero = zero(scene, &series.query);
            let place =
                |sample: &Sample| Some((x(sample.snapshot, sample.time), y(sample.value? - zero)));
            let mut line = Line::new(scene, series, &place);
            line.names.push(super::name(&series.query, &queries));
            match lines.iter_mut().find(|other| other.runs_with(&line)) {
                Some(other) => other.join(line),
                None => lines.push(line),
            }
        }
        let top = |nth: &usize| lines[*nth].series.iter().flat_map(|it| values(it)).max();
        let highest = (0..lines.len()).rev().max_by_key(top).unwrap_or(0);
        Plot { unit, area, lines, highest, levels: levels.collect() }
    }

    pub fn draw_grid(&self, canvas: &mut Canvas) {
        let mut rules = String::new();
        for (level, y) in &self.levels {
            _ = write!(rules, "M{} {y}.5h{}", self.area.x, self.area.width);
            canvas.text("setting end", (self.area.x - 5, y + 4), words::rough(*level));
        }
        canvas.path("rule", rules);
    }

    pub fn draw_lines(&self, canvas: &mut Canvas, main: usize) {
        let others = self.lines.iter().enumerate().filter(|(nth, _)| *nth != main);
        for ((_, line), class) in
            others.zip(["series", "series dashed", "series dotted"].into_iter().cycle())
        {
            canvas.path(class, line.path());
        }
        self.lines.get(main).into_iter().for_each(|line| canvas.path("series main", line.path()));
    }
}

impl<'a> Line<'a> {
    fn new(scene: Scene, series: &'a Series, place: &dyn Fn(&Sample) -> Option<Point>) -> Line<'a> {
        let (samples, mut points, mut breaks) =
            (series.up_to(scene.step.end()), Vec::<Point>::new(), Vec::new());
        for run in samples.split(|sample| sample.value.is_none()) {
            let start = points.len();
            breaks.push(start);
            let mut corners: Vec<Point> = Vec::new();
            for (sample, (x, y)) in run.iter().filter_map(|it| Some((it, place(it)?))) {
                corners
                    .extend(corners.last().filter(|_| !sample.is_gradual).map(|last| (x, last.1)));
                corners.push((x, y));
            }
            corners.dedup();
            let corners =
                if series.query.follows_traffic() { without_fine_teeth(&corners) } else { corners };
            corners.into_iter().for_each(|point| extend(&mut points, start, point));
        }
        let peak = series.peak(scene.step.end()).and_then(|peak| place(peak).zip(peak.value));
        let began = series
            .up_to(scene.step.start)
            .last()
            .and_then(|it| place(&Sample { value: Some(0), ..*it }));
        let (now, since) = (samples.last().and_then(|it| it.value), began.map_or(0, |(x, _)| x));
        Line { series: vec![series], names: Vec::new(), points, breaks, since, peak, now }
    }

    /// Its highest and its lowest pixel between two places.
    pub fn reach(&self, from: i32, to: i32) -> Option<(i32, i32)> {
        let first = self.points.partition_point(|(x, _)| *x < from).saturating_sub(1);
        let legs = self.points[first..]
            .windows(2)
            .take_while(|leg| leg[0].0 <= to)
            .filter(|leg| leg[1].0 >= from);
        let ends = legs.flat_map(|leg| {
            let ((x, y), (next_x, next_y)) = (leg[0], leg[1]);
            let at =
                |edge: i32| y + (next_y - y) * (edge.clamp(x, next_x) - x) / (next_x - x).max(1);
            [at(from), if x == next_x { next_y } else { at(to) }]
        });
        ends.fold(None, |all, y| {
            Some(all.map_or((y, y), |(top, foot): (i32, i32)| (top.min(y), foot.max(y))))
        })
    }

    fn runs_with(&self, other: &Line) -> bool {
        let is_on = |line: &Line, (x, y): &Point| {
            line.reach(x - 1, x + 1).is_none_or(|(top, foot)| (top - 2..=foot + 2).contains(y))
        };
        self.points.is_empty() == other.points.is_empty()
            && self.points.iter().all(|point| is_on(other, point))
            && other.points.iter().all(|point| is_on(self, point))
    }

    fn join(&mut self, other: Line<'a>) {
        self.series.extend(other.series);
        self.names.extend(other.names);
        self.now = self.now.filter(|_| self.now == other.now);
        self.peak = self.peak.filter(|own| other.peak.is_some_and(|peak| peak.1 == own.1));
    }

    /// The best first: a peak in this step, and then from the present backwards.
    /// Each comes with the place from which the callout's line would rise.
    pub fn places_for_callout(&self, scene: Scene) -> impl Iterator<Item = (Point, i32)> {
        let (first, (end, level)) = (
            self.points.first().map_or(0, |it| it.0),
            self.points.last().copied().unwrap_or_default(),
        );
        let is_news = |(at, value): &(Point, i64)| {
            at.0 > self.since && Some(*value) > self.now && !scene.step.actions.is_empty()
        };
        // After a late jump, an earlier point would be of another value.
        let place = move |x: i32| {
            let y = self.reach(x, x).map(|(top, _)| top).filter(|y| (y - level).abs() <= 10);
            (y.map_or((end, level), |y| (x, y)), x)
        };
        let backwards = (first.min(end - 30)..=end).rev().map(place);
        self.peak.filter(is_news).map(|(at, _)| (at, at.0)).into_iter().chain(backwards)
    }

    fn path(&self) -> String {
        let (mut path, mut pen) = (String::new(), (0, 0));
        for (nth, (x, y)) in self.points.iter().enumerate() {
            _ = match self.breaks.contains(&nth) {
                true => write!(path, "M{x} {y}.5"),
                false => write!(path, "l{} {}", x - pen.0, y - pen.1),
            };
            pen = (*x, *y);
        }
        path.replace(" -", "-")
    }
}

/// Commits come too often to draw in a long run, and would only blur the line. So where small
/// jumps crowd, it goes through the middle of each stretch. The table and the labels stay exact.
fn without_fine_teeth(corners: &[Point]) -> Vec<Point> {
    const PITCH: i32 = 16;
    const HEIGHT: i32 = 12;
    let jumps = |stretch: &[Point]| {
        let legs = stretch.windows(2).filter(|leg| leg[0].0 == leg[1].0);
        Vec::from_iter(legs.map(|leg| (leg[0].0, (leg[0].1 - leg[1].1).abs())))
    };
    let all = jumps(corners);
    let mut smooth = Vec::new();
    for stretch in corners.chunk_by(|one, next| one.0 / (PITCH / 2) == next.0 / (PITCH / 2)) {
        let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
        let near = &all[all.partition_point(|(x, _)| *x < first.0 - PITCH)
            ..all.partition_point(|(x, _)| *x <= last.0 + PITCH)];
        let is_crowded = near.chunk_by(|one, next| one.0 == next.0).count() > 2;
        if is_crowded && jumps(stretch).iter().all(|(_, height)| *height <= HEIGHT) {
            let (top, foot) = stretch
                .iter()
                .fold((i32::MAX, 0), |(top, foot), (_, y)| (top.min(*y), foot.max(*y)));
            smooth.push(((first.0 + last.0) / 2, (top + foot + 1) / 2));
        } else {
            smooth.extend(stretch);
        }
    }
    corners.first().into_iter().copied().chain(smooth).chain(corners.last().copied()).collect()
}

/// Adds a point to the stretch that begins at `start`, and drops what the eye could not tell.
fn extend(points: &mut Vec<Point>, start: usize, new: Point) {
    if points[start..].last() == Some(&new) {
        return;
    }
    if let [.., before, last] = points[start..] {
        let (first, second) =
            ((last.0 - before.0, last.1 - before.1), (new.0 - before.0, new.1 - before.1));
        let is_between = (before.1.min(new.1)..=before.1.max(new.1)).contains(&last.1);
        // How far the last point lies from the straight way, times that way's length.
        let stray = (first.0 * second.1 - first.1 * second.0).abs();
        let is_near = new.0 - before.0 <= 40 && stray <= second.0.abs().max(second.1.abs());
        if is_between && (stray == 0 || is_near) {
            points.pop();
        }
    }
    points.push(new);
}
