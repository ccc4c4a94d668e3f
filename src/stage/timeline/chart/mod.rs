//! Numbers over time, above the lanes. Those of one unit share a plot.

mod labels;
mod plot;
pub mod table;

use super::layout::Layout;
use super::pen::Pen;
use super::pointer::Anchor;
use crate::kafka::{Aspect, Clock, Duration, Field, Query, Subject, Target, Time, words};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Drawing, Point, Rect};
use crate::trace::Series;
use plot::{Plot, Unit};

const MOST_PLOTS: usize = 3;

pub struct Chart<'a> {
    plots: Vec<Plot<'a>>,
}

/// Those of the latest step that has a chart or, before the first, of that.
fn series_of(scene: Scene<'_>) -> Vec<&Series> {
    let (earlier, later) = scene.run.steps.split_at(scene.index() + 1);
    let step = earlier.iter().rev().chain(later).find(|step| !step.chart.is_empty());
    let find = |query: &Query| scene.trace.series.iter().find(|series| series.query == *query);
    step.into_iter().flat_map(|step| &step.chart).filter_map(find).collect()
}

/// Past the most that fit, units share the last plot.
fn by_unit(all: Vec<&Series>) -> Vec<(Unit, Vec<&Series>)> {
    let mut plots: Vec<(Unit, Vec<&Series>)> = Vec::new();
    for series in all {
        let unit = Unit::of(&series.query);
        match plots.iter().position(|(own, _)| *own == unit) {
            Some(nth) => plots[nth].1.push(series),
            None if plots.len() < MOST_PLOTS => plots.push((unit, vec![series])),
            None => {
                plots[MOST_PLOTS - 1].0 = Unit::Mixed;
                plots[MOST_PLOTS - 1].1.push(series);
            }
        }
    }
    plots
}

/// How much of the space beneath the steps' numbers a run's charts take.
pub fn height(scene: Scene, space: i32, has_lanes: bool) -> i32 {
    let plots = scene.every_step().map(|step| by_unit(series_of(step)).len()).max().unwrap_or(0);
    let percent = match (plots, has_lanes) {
        (0, _) => 0,
        (1, true) => 50,
        (1, false) | (2, true) => 68,
        _ => 84,
    };
    space * percent / 100
}

impl<'a> Chart<'a> {
    pub fn new(scene: Scene<'a>, layout: &Layout, area: Rect) -> Chart<'a> {
        let units = by_unit(series_of(scene));
        let height = area.height / units.len().max(1) as i32;
        let step = |snapshot| scene.run.steps.partition_point(|step| step.end() < snapshot);
        let x = |snapshot, time| match snapshot {
            0 => area.x,
            _ => layout.scale.x_in(step(snapshot), time),
        };
        // A plot's highest words stand above it, and in a narrow room its title too.
        let above = if layout.room.is_wide() { 12 } else { 19 };
        let plot = |((unit, series), nth): ((Unit, Vec<&'a Series>), i32)| {
            let own =
                Rect { y: area.y + nth * height + above, height: height - above - 10, ..area };
            Plot::new(scene, unit, &series, own, &x)
        };
        Chart { plots: units.into_iter().zip(0..).map(plot).collect() }
    }

    /// Returns what a callout about this target should mark, if a line is of it.
    pub fn draw(&self, pen: &mut Pen, layout: &Layout, target: Option<&Target>) -> Option<Anchor> {
        let scene = pen.scene;
        let is_meant = |series: &Series| target.is_some_and(|it| is_of(scene, &series.query, it));
        for plot in &self.plots {
            labels::title(pen, plot, layout.room.is_wide());
        }
        let mut lines = self.plots.iter().flat_map(|plot| &plot.lines);
        let meant = lines.find(|line| line.series.iter().any(|series| is_meant(series)));
        let way = meant.filter(|line| !line.points.is_empty()).and_then(|line| {
            let is_free = |((_, y), x): &(Point, i32)| pen.riser(layout, [*x], *y).is_some();
            line.places_for_callout(scene).find(is_free).or(line.places_for_callout(scene).next())
        });
        if let Some(((end, y), x)) = way {
            pen.words.push(Rect {
                x: x - 4,
                y: layout.callout,
                width: 8,
                height: y + 5 - layout.callout,
            });
            pen.words.push(Rect { x, y: y - 4, width: end - x, height: 8 });
        }
        for plot in &self.plots {
            let main =
                plot.lines.iter().position(|line| meant.is_some_and(|it| std::ptr::eq(it, line)));
            let main = main.unwrap_or(plot.highest);
            plot.draw_grid(&mut pen.ahead);
            plot.draw_lines(&mut pen.past, main);
            labels::lines(pen, plot, main);
        }
        way.map(|(dot, riser)| Anchor::Point { dot, riser })
    }

    pub fn describe(&self, scene: Scene) -> Vec<String> {
        let sentence = |series: &Series| {
            let (end, unit) = (scene.step.end(), Unit::of(&series.query));
            let now = series.up_to(end).last().and_then(|sample| sample.value);
            let peak = series.peak(end).filter(|peak| peak.value > now).map(|peak| {
                format!(
                    ", after {} at {}",
                    unit.exactly(peak.value),
                    scene.trace.clock.show(peak.time)
                )
            });
            format!("Chart of {}: {}{}.", series.query, unit.exactly(now), peak.unwrap_or_default())
        };
        series_of(scene).into_iter().map(sentence).collect()
    }
}

fn is_of(scene: Scene, query: &Query, target: &Target) -> bool {
    query.subject == target.subject
        && query.cluster == scene.run.setups[target.cluster].name
        && [Aspect::Whole, Aspect::Field(query.field)].contains(&target.aspect)
}

/// What tells a line from the others of its plot.
fn name(query: &Query, all: &[&Query]) -> String {
    let owner = |query: &Query| match &query.subject {
        Subject::GroupPartition(name, _)
        | Subject::SharePartition(name, _)
        | Subject::Reader(name, _) => Some(name.clone()),
        _ => None,
    };
    let field = match query.field {
        Field::Hw | Field::Leo | Field::Lso | Field::Isr | Field::Elr => {
            query.field.to_string().to_uppercase()
        }
        Field::LogStart | Field::LocalStart => query.field.to_string().replace('-', " "),
        Field::UnderMinIsr => "under min ISR".to_owned(),
        field => field.to_string(),
    };
    let is_alike = |same: &dyn Fn(&Query) -> bool| all.iter().all(|other| same(other));
    let is_one_place = is_alike(&|it| {
        it.subject.partition() == query.subject.partition() && it.cluster == query.cluster
    });
    let is_one_field = is_alike(&|it| it.field == query.field);
    let fields = all.iter().filter(|other| other.field == query.field).count();
    let subject = match query.subject.partition() {
        _ if is_alike(&|it| it.label() == query.label()) => return field,
        Some(_) if is_one_place && fields == 1 => return field,
        Some(id)
            if owner(query).is_some()
                && is_alike(&|it| owner(it).is_none_or(|it| Some(it) == owner(query))) =>
        {
            id.to_string()
        }
        _ => query.label().trim_start_matches("group ").to_owned(),
    };
    if is_one_field { subject } else { format!("{subject} {field}") }
}

/// At most this many times up to the end, which are round on the run's clock.
pub fn round_times(clock: Clock, end: Time, most: u64) -> impl Iterator<Item = Time> {
    const SECONDS: [u64; 18] = [
        1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
        86_400,
    ];
    let strides = SECONDS.map(|seconds| Duration::seconds(seconds).0);
    let days = end.0.div_ceil(most * strides[17]) * strides[17];
    let stride = strides.into_iter().find(|stride| end.0 / stride < most).unwrap_or(days);
    let since_midnight = clock.starts.map_or(0, |starts| starts.since_midnight.0);
    let first = since_midnight.next_multiple_of(stride.min(strides[17])) - since_midnight;
    (0..).map(move |nth| Time(first + nth * stride)).take_while(move |time| *time <= end)
}

/// The first plot's lines alone, up to the step's end.
pub fn thumbnail(scene: Scene, width: i32, height: i32) -> Drawing {
    let (mut canvas, area) =
        (Canvas::default(), Rect { x: 2, y: 4, width: width - 4, height: height - 8 });
    let end = scene.after.time.0.max(1);
    let x = |_, time: Time| area.x + (time.0.min(end) * area.width as u64 / end) as i32;
    canvas.path("rule", format!("M{} {}.5h{}", area.x, area.bottom(), area.width));
    if let Some((unit, series)) = by_unit(series_of(scene)).first() {
        let plot = Plot::new(scene, *unit, series, area, &x);
        plot.draw_lines(&mut canvas, plot.highest);
    }
    canvas.finish(width, height, "")
}

fn list(names: &[String]) -> Vec<String> {
    match names {
        [only] => vec![only.clone()],
        _ => vec![
            words::list(names),
            format!("{} and {} more", names[0], names.len() - 1),
            format!("{} alike", names.len()),
        ],
    }
}
