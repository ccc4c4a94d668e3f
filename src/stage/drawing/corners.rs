//! A line of up to three straight stretches. A search makes hundreds of them, and looks at few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Deref, DerefMut};

use super::Point;

#[derive(Clone, Copy, Default)]
pub struct Corners {
    points: [Point; 4],
    count: usize,
}

impl Corners {
    pub fn of(points: &[Point]) -> Corners {
        points.iter().fold(Corners::default(), |corners, point| corners.then(*point))
    }

    pub fn then(mut self, point: Point) -> Corners {
        self.points[self.count] = point;
        Corners { count: self.count + 1, ..self }
    }

    /// With x and y swapped.
    pub fn turned(self) -> Corners {
        Corners { points: self.points.map(|(x, y)| (y, x)), ..self }
    }
}

impl Deref for Corners {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.points[..self.count]
    }
}

impl DerefMut for Corners {
    fn deref_mut(&mut self) -> &mut [Point] {
        &mut self.points[..self.count]
    }
}

/// Lines with their costs, of which equal ones keep their order. Only those that are taken get sorted.
pub fn cheapest_first(ways: Vec<(i32, Corners)>) -> impl Iterator<Item = (i32, Corners)> {
    let rank = |(nth, (cost, _)): (usize, &(i32, _))| Reverse(i64::from(*cost) << 32 | nth as i64);
    let mut queue = BinaryHeap::from_iter(ways.iter().enumerate().map(rank));
    std::iter::from_fn(move || queue.pop().map(|Reverse(rank)| ways[rank as u32 as usize]))
}
