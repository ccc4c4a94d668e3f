//! A partition in miniature, for the list of scenarios: its last cells and one flag.

use super::Scene;
use super::drawing::{Canvas, Drawing, Rect};
use super::tape::cells::{self, Absence, Cell};
use crate::kafka::Offset;

const CELLS: i64 = 7;
const PITCH: i32 = 26;

pub fn draw(scene: Scene) -> Drawing {
    let Some(id) = scene.focus() else { return Canvas::default().finish(192, 42, "") };
    let view = scene.after.partition(id);
    let share = scene.share_groups(id).first().and_then(|group| scene.after.share(group, id));
    let behind = scene
        .readers(id)
        .filter_map(|(_, reader)| reader.positions.get(id))
        .min()
        .filter(|at| **at < view.hw);
    let (name, flag, tone) = match (share, behind) {
        (Some(share), _) => ("SPSO", share.window.start, "open"),
        _ if view.lso < view.hw => ("LSO", view.lso, "open"),
        (_, Some(position)) => ("position", *position, ""),
        _ if view.log.start > Offset(0) => ("log start", view.log.start, ""),
        _ => ("HW", view.hw, ""),
    };
    let first = (view.log.end + -CELLS).min(flag).max(Offset(0));
    let x_of = |offset: Offset| 1 + (offset - first) as i32 * PITCH;
    let mut canvas = Canvas::default();
    for record in view.log.between(first, first + CELLS) {
        let cell = Cell {
            unreplicated: record.offset >= view.hw,
            id: None,
            ..Cell::in_log(record, &view.log)
        };
        let cell = match share {
            Some(share) => cell.in_share_state(share.window.slot(record.offset).state),
            None => cell,
        };
        cell.draw(&mut canvas, Rect { x: x_of(record.offset) + 3, y: 19, width: 20, height: 20 });
    }
    for offset in first
        .until((first + CELLS).min(view.log.end))
        .filter(|offset| view.log.has_cleaned(*offset))
    {
        let why = if offset < view.log.start { Absence::Deleted } else { Absence::Compacted };
        cells::absent(
            &mut canvas,
            Rect { x: x_of(offset) + 3, y: 19, width: 20, height: 20 },
            &(offset..offset + 1),
            why,
        );
    }
    let x = x_of(flag);
    canvas.path(&format!("pole thin {tone}"), format!("M{x} 2V42"));
    let (anchor, text_x) = if x > 128 { ("end", x - 4) } else { ("", x + 4) };
    canvas.text(&format!("setting {anchor} {tone}"), (text_x, 12), name);
    canvas.finish(192, 42, "")
}
