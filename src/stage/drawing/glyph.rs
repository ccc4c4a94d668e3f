//! The small signs that repeat in a shape what a colour says.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glyph {
    Open,
    Tick,
    Cross,
    Tombstone,
    Equals,
    Ring,
    Padlock,
    Archive,
    Leader,
    Deposed,
    InSync,
    OutOfSync,
    Paused,
    Poison,
    Star,
    Coordinator,
}

/// One stroke of a glyph. Circles stand in its middle, and have a radius.
pub enum Stroke {
    Line(&'static str),
    Thick(&'static str),
    Solid(&'static str),
    Ring(f32),
    DashedRing(f32),
    Disc(f32),
}

impl Glyph {
    /// The shape, 12 px square.
    pub(super) fn strokes(self) -> &'static [Stroke] {
        use Stroke::{DashedRing, Disc, Line, Ring, Solid, Thick};
        match self {
            Glyph::Open => &[Ring(4.5), Solid("M6 1.5a4.5 4.5 0 0 0 0 9z")],
            Glyph::Poison => &[Line("M6 1l5.2 10H.8zM6 4.6v3M6 8.5v1.3")],
            Glyph::Tick => &[Thick("M1.5 6.5l3 3l6-7")],
            Glyph::Cross => &[Thick("M2 2l8 8M10 2l-8 8")],
            Glyph::Tombstone => &[Ring(3.8), Line("M1 11L11 1")],
            Glyph::Equals => &[Thick("M1.5 4h9M1.5 8h9")],
            Glyph::Ring => &[Ring(4.2)],
            Glyph::Padlock => {
                &[Line("M3.5 5.5V3.6a2.5 2.5 0 0 1 5 0V5.5"), Solid("M1.5 5h9v6.5h-9z")]
            }
            Glyph::Archive => &[Line("M1 2h10v3H1zM2 5v6h8V5M4.5 7.5h3")],
            Glyph::Leader => &[Solid("M6 .5l5.5 5.5l-5.5 5.5l-5.5-5.5z")],
            Glyph::Deposed => &[Line("M6 1l5 5l-5 5l-5-5z")],
            Glyph::Star => {
                &[Solid("M6 0l1.7 4.1l4.3.4l-3.3 2.9l1 4.3L6 9.4l-3.7 2.3l1-4.3L0 4.5l4.3-.4z")]
            }
            Glyph::Coordinator => &[Ring(5.0), Disc(2.2)],
            Glyph::InSync => &[Disc(3.5)],
            Glyph::OutOfSync => &[DashedRing(4.5)],
            Glyph::Paused => &[Solid("M2.3 1.5h2.4v9H2.3zM7.3 1.5h2.4v9H7.3z")],
        }
    }
}
