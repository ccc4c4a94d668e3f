//! A run's map in one room: the least folded layout that fits, with every step's arrows.

use super::actor::Actor;
use super::board::Board;
use super::cast::Cast;
use super::fold::Fold;
use super::layout::Layout;
use super::route::{self, Arrow};
use super::{key, narrow, pointer, tears, wide};
use crate::stage::Scene;
use crate::stage::callout::Bubble;
use crate::stage::lead::Room;

#[derive(Debug)]
pub struct Plan {
    pub layout: Layout,
    /// For each step.
    pub arrows: Vec<Vec<Arrow>>,
    /// With the key and the callout of any step.
    pub height: i32,
}

impl Plan {
    pub fn new(scene: Scene, cast: &Cast, room: Room) -> Plan {
        let lay_out = |fold| match room.is_wide() {
            true => wide::layout(scene, cast, fold),
            false => narrow::layout(scene, cast, fold),
        };
        let ladder = Fold::ladder();
        let fitting = ladder.iter().find_map(|fold| {
            let plan = Plan::with(scene, cast, lay_out(*fold), room)?;
            (plan.height <= room.height).then_some(plan)
        });
        fitting.unwrap_or_else(|| Plan {
            layout: lay_out(ladder[ladder.len() - 1]),
            arrows: vec![Vec::new(); cast.steps.len()],
            height: room.height,
        })
    }

    /// Nothing as soon as a step is seen not to fit.
    fn with(scene: Scene, cast: &Cast, layout: Layout, room: Room) -> Option<Plan> {
        let mut plan = Plan { height: layout.height, layout, arrows: Vec::new() };
        for (scene, step) in scene.every_step().zip(&cast.steps) {
            let layout = &plan.layout;
            let below =
                layout.height + pointer::MARGIN + Bubble::new(&step.callout, room.width).height;
            if if layout.is_wide { layout.height } else { below } > room.height {
                return None;
            }
            let mut arrows =
                route::arrows(scene, layout, &route::between_boxes(layout, &step.transfers));
            let needed = if layout.is_wide {
                let board = Board { height: room.height, ..board(scene, layout, &arrows) };
                let holder =
                    step.callout.target.as_ref().and_then(|target| Actor::holding(scene, target));
                let near = holder.and_then(|actor| layout.area(&actor));
                pointer::least_height(&board, &step.callout, near).unwrap_or(below).min(below)
            } else {
                // A long key is no reason to fold what is already tight.
                while layout.fold.squeeze >= 2
                    && arrows.len() > 1
                    && below + key::height(&arrows) > room.height
                {
                    let mut fewer: Vec<_> =
                        arrows.into_iter().map(|arrow| arrow.transfer).collect();
                    let lightest = (0..fewer.len()).rev().min_by_key(|nth| fewer[*nth].weight)?;
                    fewer.remove(lightest);
                    arrows = route::arrows(scene, layout, &fewer);
                }
                below + key::height(&arrows)
            };
            plan.height = plan.height.max(needed);
            if plan.height > room.height {
                return None;
            }
            plan.arrows.push(arrows);
        }
        Some(plan)
    }
}

/// All that a callout's words must not cover in a step.
pub fn board(scene: Scene, layout: &Layout, arrows: &[Arrow]) -> Board {
    let mut board = layout.board();
    board.solids.extend(layout.plates.iter().chain(layout.frames.iter().map(|frame| &frame.area)));
    board.solids.extend(tears::label_areas(scene, layout));
    for arrow in arrows {
        board.solids.extend(arrow.marks.areas());
        board.lines.extend(super::board::stretches(&arrow.points));
    }
    board
}
