//! A chart's numbers as a table, for whoever cannot see its lines.

use super::plot::Unit;
use crate::kafka::Time;
use crate::stage::Scene;
use crate::stage::panel::phrase::{Phrase, Tone, plain, toned};
use crate::stage::panel::{Block, Panel, PanelId, Table, TableRow};
use crate::trace::{Sample, Series};

/// More would not fit a phone.
const COLUMNS: usize = 3;
const MOST_STEPS: usize = 10;

pub fn panel(scene: Scene) -> Option<Panel> {
    let all = super::series_of(scene);
    let panel = Panel::new(PanelId::Chart, "Chart").note("at round times and at each step’s end");
    let tables = all.chunks(COLUMNS).map(|own| Block::Table(table(scene, own)));
    (!all.is_empty()).then(|| tables.fold(panel.changed(true), Panel::with))
}

fn table(scene: Scene, all: &[&Series]) -> Table {
    let (clock, end) = (scene.trace.clock, scene.step.end());
    let row = |head: Vec<Phrase>, pick: &dyn Fn(&Series) -> Option<&Sample>| {
        let cell = |series: &&Series| {
            plain(Unit::of(&series.query).exactly(pick(series).and_then(|it| it.value)))
        };
        TableRow { head, cells: all.iter().map(cell).collect() }
    };
    let mut rows: Vec<(Time, TableRow)> = Vec::new();
    for (step, number) in scene
        .run
        .steps
        .iter()
        .zip(1..)
        .take(scene.index() + 1)
        .skip((scene.index() + 1).saturating_sub(MOST_STEPS))
    {
        let time = scene.trace.time(step.end());
        let head = vec![plain(clock.show(time)), toned(Tone::Aside, format!("step {number}"))];
        rows.push((time, row(head, &|series| series.up_to(step.end()).last())));
    }
    let round =
        super::round_times(clock, scene.last().time, 8).filter(|time| *time < scene.after.time);
    for time in Vec::from_iter(
        round.filter(|time| rows.iter().all(|(own, _)| own.0.abs_diff(time.0) >= 1000)),
    ) {
        rows.push((
            time,
            row(vec![plain(clock.show(time))], &|series| {
                series.up_to(end).iter().rfind(|it| it.time <= time)
            }),
        ));
    }
    rows.sort_by_key(|(time, _)| *time);
    let highest = row(vec![plain("Highest")], &|series| series.peak(end));
    Table {
        columns: [plain("Time")].into_iter().chain(all.iter().map(|it| plain(&it.query))).collect(),
        rows: rows.into_iter().map(|(_, row)| row).chain([highest]).collect(),
    }
}
