//! A step that fills a given size: as a still, or as the frames of its motion.

use std::str::FromStr;

use super::typeset::WIDTH;
use super::{Extent, MARGIN, Paint};
use crate::scenario::Lead;
use crate::stage::drawing::{Canvas, Drawing, fit, motion};
use crate::stage::{Room, Scene};

/// What the titles above the picture take, and the line beneath it.
const HEAD: i32 = 74;
const FOOT: i32 = 30;

/// In pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Size, &'static str> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (100..=4096).contains(side));
        let sides = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) =
            sides.ok_or("write a width and a height from 100 to 4096, such as 1280x720")?;
        Ok(Size { width, height })
    }
}

/// A step's frames as SVG.
pub struct Film {
    /// Each lasts for [`Film::FRAME`] milliseconds.
    pub motion: Vec<String>,
    pub rest: String,
}

impl Film {
    pub const FRAME: i32 = motion::FRAME;
}

impl Scene<'_> {
    pub fn poster(self, extent: Extent, size: Size, title: &str, paint: &Paint) -> String {
        let (bands, description) = self.bands(extent);
        let (mut canvas, mut y) = (Canvas::default(), 0);
        for band in bands {
            let top = if y == 0 { 0 } else { y + MARGIN };
            y = top + band.height;
            canvas.insert(band, (0, top));
        }
        self.fitted(canvas.finish(WIDTH, y, &description), y, size, title, paint)
    }

    /// Every step of a run gets the same scale, so that nothing jumps between them.
    pub fn film(self, size: Size, title: &str, paint: &Paint) -> Film {
        let (lead, after) = (self.lead(), self.draw_lead(Room::WIDE));
        let before = self.index().checked_sub(1).map(|nth| self.at(&self.run.steps[nth], 0));
        let before = before.map(|scene| scene.draw(lead, Room::WIDE));
        let frames = match lead {
            Lead::Map => motion::of_map(before.as_deref(), &after),
            Lead::Log => motion::of_log(before.as_deref(), &after),
            Lead::Timeline => motion::of_timeline(before.as_deref(), &after),
        };
        let tallest =
            self.every_step().map(|scene| scene.draw_lead(Room::WIDE).height).max().unwrap_or(0);
        let fitted = |drawing| self.fitted(drawing, tallest, size, title, paint);
        Film {
            motion: frames.into_iter().map(fitted).collect(),
            rest: fitted(Drawing::clone(&after)),
        }
    }

    /// Has the proportions of `size`, and room for a drawing that is `tallest` high.
    fn fitted(
        self,
        drawing: Drawing,
        tallest: i32,
        size: Size,
        title: &str,
        paint: &Paint,
    ) -> String {
        let (across, down) = (i32::from(size.width), i32::from(size.height));
        let width = (WIDTH + 2 * MARGIN).max((HEAD + tallest + FOOT) * across / down + 1);
        let (height, room) = (width * down / across + 1, width - 2 * MARGIN);
        let mut canvas = Canvas::default();
        canvas.text("title", (MARGIN, 34), fit(title, 18, room).unwrap_or_default());
        canvas.text(
            "heading now",
            (MARGIN, 56),
            fit(&self.heading(), 14, room - 120).unwrap_or_default(),
        );
        canvas.text(
            "setting end",
            (width - MARGIN, 56),
            self.trace.clock.show(self.trace.time(self.step.end())),
        );
        let origin = format!("From a model of Apache Kafka {}", self.run.versions());
        canvas.text("small aside", (MARGIN, height - 12), origin);
        let description = drawing.description.clone();
        let top = HEAD + (height - HEAD - FOOT - drawing.height) / 2;
        canvas.insert(drawing, ((width - WIDTH) / 2, top));
        self.frame(canvas.finish(width, height, &description), title, paint)
    }
}
