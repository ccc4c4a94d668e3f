//! The log.

use super::Scene;
use super::callout::{Bubble, Callout};
use super::drawing::{Canvas, Drawing};
use super::lead::Room;

pub fn draw(_: Scene, room: Room, callout: &Callout) -> Drawing {
    let mut canvas = Canvas::default();
    let (bubble, place) = (Bubble::new(callout, room.width), callout.place(&canvas));
    bubble.draw(&mut canvas, (0, 0), place, &[]);
    canvas.finish(room.width, bubble.height, "")
}

pub fn thumbnail(scene: Scene) -> Drawing {
    super::thumbnail::draw(scene)
}
