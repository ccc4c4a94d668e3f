//! Many partitions at a glance: a bar for each log, on one scale.

use super::grid::Frame;
use crate::kafka::{Offset, PartitionId, words};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Drawing, Rect};
use crate::stage::panel::{Panel, PanelId};

const MOST_ROWS: usize = 16;
const PITCH: i32 = 18;

/// How far its log has grown in the step, how much else the step did to it, and how long it is.
pub fn rank(scene: Scene, id: &PartitionId) -> (i64, usize, i64) {
    let (old, view) = (scene.before.partition(id), scene.after.partition(id));
    let was = if old.topic_id == view.topic_id { old.log.end } else { Offset(0) };
    ((view.log.end - was).max(0), scene.activity(id), view.log.end - view.log.start)
}

/// `partitions` has the highest [`rank`] first, in case there is no room for all.
pub fn panel(scene: Scene, partitions: &[&PartitionId]) -> Panel {
    let existing = partitions.iter().filter(|id| scene.after.partition(id).exists());
    let (all, mut shown) =
        (existing.clone().count(), Vec::from_iter(existing.copied().take(MOST_ROWS)));
    let note = match shown.first().filter(|_| all > MOST_ROWS).map(|id| rank(scene, id)) {
        None => words::count(all, "partition"),
        Some((1.., ..)) => format!("the {MOST_ROWS} of {all} that grew most in this step"),
        Some((_, 1.., _)) => format!("the {MOST_ROWS} of {all} that this step changed most"),
        Some(_) => format!("the {MOST_ROWS} longest of {all}"),
    };
    shown.sort();
    let changed = shown.iter().any(|id| scene.activity(id) > 0);
    Panel::new(PanelId::Overview, "Partitions")
        .note(note)
        .changed(changed)
        .tape(|frame| draw(scene, &shown, frame))
}

fn draw(scene: Scene, partitions: &[&PartitionId], frame: Frame) -> Drawing {
    let longest =
        partitions.iter().map(|id| scene.length(id) - scene.origin(id)).max().unwrap_or(0).max(1);
    let (left, room) = if frame.is_wide() { (frame.gutter, 300) } else { (84, 88) };

    let columns: &[(&str, i32)] = match frame.is_wide() {
        true => &[("LEO", 484), ("ISR", 540), ("leader", 608), ("lag", 672)],
        false => &[("LEO", 226), ("ISR", 258), ("lead", 296)],
    };
    let mut canvas = Canvas::default();
    let mut description = String::new();
    let has_lag = partitions.iter().any(|id| lag(scene, id).is_some());
    columns
        .iter()
        .filter(|(name, _)| has_lag || *name != "lag")
        .for_each(|(name, x)| canvas.text("small aside end", (*x, 10), name));
    for (id, y) in partitions.iter().zip((18..).step_by(PITCH as usize)) {
        let (old, view) = (scene.before.partition(id), scene.after.partition(id));
        canvas.text("name", (0, y + 11), scene.short(id, 13, left - 6));
        let part = |offset: Offset| (offset - scene.origin(id)) as f64 / longest as f64;
        let x = |offset| left + (part(offset) * f64::from(room)) as i32;
        let grown_from = old.log.end.clamp(view.log.start, view.hw.max(view.log.start));
        for (class, from, to) in [
            ("", view.log.start, grown_from),
            ("now", grown_from, view.hw),
            ("unreplicated", view.hw, view.log.end),
        ] {
            if from < to {
                canvas.group(&format!("cell {class}"), |canvas| {
                    canvas.rect(
                        "body",
                        Rect { x: x(from), y, width: (x(to) - x(from)).max(3), height: 13 },
                    )
                });
            }
        }
        let leader = view.leader.map_or("none".to_owned(), |leader| {
            match frame.is_wide() && leader.to_string().len() <= 9 {
                true => leader.to_string(),
                false => {
                    words::clip(&leader.node_id().to_string(), if frame.is_wide() { 9 } else { 5 })
                }
            }
        });
        let values = [
            (
                words::offset_within(view.log.end, if frame.is_wide() { 8 } else { 7 }),
                if old.log.end == view.log.end { "" } else { "now" },
            ),
            (
                format!("{}/{}", view.isr.len(), view.replicas.len()),
                if view.isr.len() < view.replicas.len() { "open" } else { "" },
            ),
            (
                leader.clone(),
                if !view.is_online {
                    "loss"
                } else if old.leader == view.leader {
                    ""
                } else {
                    "now"
                },
            ),
            (lag(scene, id).map(|lag| lag.to_string()).unwrap_or_default(), ""),
        ];
        description +=
            &format!("{id}: log end {}, {} in sync, leader {leader}. ", view.log.end, values[1].0);
        for ((value, tone), (_, x)) in values.into_iter().zip(columns) {
            canvas.text(&format!("setting end {tone}"), (*x, y + 11), value);
        }
    }
    canvas.finish(frame.width, 16 + PITCH * partitions.len() as i32, description.trim_end())
}

/// That of the group which is furthest behind.
fn lag(scene: Scene, id: &PartitionId) -> Option<i64> {
    let committed =
        scene.after.groups.keys().filter_map(|group| scene.after.committed(group, id)).min()?;
    Some(scene.after.online(id)?.hw - committed)
}
