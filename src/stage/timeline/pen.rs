//! What is known while one step's picture is drawn.

use std::ops::Range;

use super::layout::SLIM;
use super::row::{Gauge, Row};
use super::scale::Scale;
use crate::kafka::Time;
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Rect};

/// One step's picture while it is drawn.
pub struct Pen<'a> {
    pub scene: Scene<'a>,
    /// Where the present stands.
    pub now: i32,
    /// No word reaches beyond this.
    pub edge: i32,
    pub folds: Vec<Range<i32>>,
    /// A thumbnail has no names.
    pub is_nameless: bool,
    /// What lies ahead, behind everything else.
    pub ahead: Canvas,
    /// What the now line has passed over.
    pub past: Canvas,
    pub front: Canvas,
    /// What every word and mark covers, so that the callout's line can avoid it.
    pub words: Vec<Rect>,
    /// What each mark of the latest lane covers.
    pub signs: Vec<Rect>,
}

/// The top and the height of a lane's bars.
#[derive(Clone, Copy)]
pub struct Band {
    pub y: i32,
    pub height: i32,
}

impl Band {
    /// The height at which marks point down at it.
    pub fn foot_of_marks(self) -> i32 {
        self.y + if self.height <= SLIM { 4 } else { -1 }
    }
    pub fn across(self, extent: &Range<i32>) -> Rect {
        Rect { x: extent.start, y: self.y, width: extent.end - extent.start, height: self.height }
    }
}

impl<'a> Pen<'a> {
    pub fn new(scene: Scene<'a>, scale: &Scale, edge: i32) -> Pen<'a> {
        let now = scale.steps[scene.index()];
        let folds = scale.folds.iter().map(|(fold, _)| fold.clone());
        Pen {
            scene,
            now,
            edge,
            folds: folds.filter(|fold| fold.end <= now).collect(),
            is_nameless: false,
            ahead: Canvas::default(),
            past: Canvas::default(),
            front: Canvas::default(),
            words: Vec::new(),
            signs: Vec::new(),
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
}
