//! Finds one arrow its line, and its label a place that covers nothing.

use super::actor::Kind;
use super::board::{self, Board, around, distance, hits, rect, stretches, towards};
use super::label::{self, LINE};
use super::route::{Arrow, DISC, Marks};
use super::ways::Search;
use crate::stage::drawing::{Glyph, Point, Rect, text_width};

const CROSSING: i32 = 70;
const HEAD: i32 = 8;
const STOP: i32 = 20;

/// Finds the place of one arrow among those that have theirs.
pub struct Router<'a> {
    arrow: &'a Arrow,
    board: Board,
    /// The lines and the numbers of arrows like it, which it may share.
    shared_lines: Vec<Rect>,
    shared_discs: Vec<Rect>,
    is_wide: bool,
    search: Search,

    /// Widths and heights.
    title: Point,
    note: Point,
}

impl<'a> Router<'a> {
    pub fn new(board: &Board, arrows: &'a [Arrow], nth: usize, is_wide: bool) -> Router<'a> {
        let (arrow, mut board) = (&arrows[nth], board.clone());
        let (mut shared_lines, mut shared_discs, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for other in arrows.iter().filter(|other| !other.points.is_empty()) {
            if other.number == arrow.number && other.is_like(arrow) {
                shared_lines.extend(stretches(&other.points));
                shared_discs.extend(other.marks.disc.map(|at| around(at, DISC, DISC)));
                board.solids.extend(Marks { disc: None, ..other.marks.clone() }.areas());
            } else if arrow.may_follow(other) {
                shared_lines.extend(stretches(&other.points));
                passed.extend(Marks { title: None, note: None, ..other.marks.clone() }.areas());
                board
                    .solids
                    .extend(Marks { disc: None, rider: None, ..other.marks.clone() }.areas());
            } else {
                board.lines.extend(stretches(&other.points));
                board.solids.extend(other.marks.areas());
                // Words that touch would read as one label.
                let words = [other.marks.title, other.marks.note].into_iter().flatten();
                board.solids.extend(
                    words.map(|area| rect(area.x, area.y - 4, area.width, area.height + 8)),
                );
            }
        }
        let size = |text: &str, extra: i32| {
            let lines = if is_wide { label::lines(text) } else { Vec::new() };
            let widest = lines.iter().map(|line| text_width(line, 11) + extra).max();
            (widest.unwrap_or(0), LINE * lines.len() as i32)
        };
        let tick = if arrow.label.is_ticked { 16 } else { 0 };
        let (title, note) = (size(&arrow.label.title, 2), size(&arrow.label.note, 2 + tick));
        // A dotted line may pass beneath these, but its gate must keep clear of them.
        shared_discs.extend(passed);
        let ends = arrow.transfer.client_and_server();
        let is_first_of_two =
            arrows.iter().skip(nth + 1).any(|later| later.transfer.client_and_server() == ends);
        let is_upright = !is_wide || ends.0.kind() == Kind::Mirror;
        let search = Search { is_wide, is_upright, is_first_of_two, is_turned: false };
        Router { search, arrow, board, shared_lines, shared_discs, is_wide, title, note }
    }

    pub fn best(&self, client: Rect, server: Rect) -> Option<(Vec<Point>, Marks)> {
        let mut best: Option<(i32, Vec<Point>, Marks)> = None;
        // Labelling is the costly part, and the ways further down the list are hardly better.
        let mut tries = 0..60;
        for (cost, mut points) in self.search.between(client, server) {
            let limit = best.as_ref().map_or(i32::MAX, |(cost, ..)| *cost);
            if cost >= limit {
                break;
            }
            let Some(cost) = self.crossings(&points).map(|more| cost + more) else { continue };
            if cost >= limit {
                continue;
            }
            if tries.next().is_none() {
                break;
            }
            if self.arrow.transfer.look.is_answer {
                points.reverse();
            }
            if let Some((more, marks)) = self.marks(&points).filter(|(more, _)| cost + more < limit)
            {
                best = Some((cost + more, points.to_vec(), marks));
            }
        }
        best.map(|(_, points, marks)| (points, marks))
    }

    /// Nothing if the line would run through a box or a word, or along another.
    fn crossings(&self, points: &[Point]) -> Option<i32> {
        let mut cost = 0;
        for line in stretches(points) {
            let body = match line.height {
                1 => rect(line.x, line.y - 2, line.width, 5),
                _ => rect(line.x - 2, line.y, 5, line.height),
            };
            if !self.board.contains(line) || hits(&self.board.solids, body) {
                return None;
            }
            for other in &self.board.lines {
                if board::runs_along(line, *other, 6) {
                    return None;
                }
                cost += CROSSING * i32::from(line.overlaps(*other));
                cost += 40
                    * i32::from(board::runs_along(
                        line,
                        *other,
                        if line.height == 1 { 18 } else { 12 },
                    ));
            }
        }
        Some(cost)
    }

    /// The cheapest place for the label: on a level stretch, and near whoever asked.
    fn marks(&self, points: &[Point]) -> Option<(i32, Marks)> {
        let rider = self.arrow.label.rider.as_ref().map(|text| text_width(text, 11).max(14) + 10);
        let last = points.len() - 2;
        let mut nths: Vec<usize> = (0..=last).collect();
        if self.arrow.transfer.look.is_answer {
            nths.reverse();
        }
        let is_level = |nth: usize| points[nth].1 == points[nth + 1].1;
        // Words alone stand beside the rail, whose level stretches are short.
        let label = &self.arrow.label;
        let is_beside = last == 2
            && (points[0].0 < points[1].0) == (points[3].0 < points[2].0)
            && rider.is_none()
            && label.stop.is_none();
        let is_second_best = |nth: usize| self.is_wide && is_level(nth) == is_beside;
        nths.sort_by_key(|nth| is_second_best(*nth));
        // A narrow map's key can name the records instead.
        let riders = [(rider, 0)]
            .into_iter()
            .chain((rider.is_some() && !self.is_wide).then_some((None, 90)));
        for (rider, cost) in riders {
            for &nth in &nths {
                let span = distance(points[nth], points[nth + 1]);
                let has_disc = nth == 0 && self.arrow.number.is_some();
                let middle = match self.arrow.transfer.look.is_answer {
                    // On the way to a consumer, a label leaves the rail free.
                    true if last == 0 && span > 120 => span - 42,
                    false if last == 0 && span > 120 => 48,
                    _ => span / 2 + if has_disc { 6 } else { -3 * i32::from(nth == last) },
                };
                let shifts = (0..=(span / 8).min(12)).flat_map(|far| [4 * far, -4 * far]).skip(1);
                let mut places = shifts.map(|shift| middle + shift);
                if let Some(marks) = places.find_map(|far| self.marks_at(points, nth, far, rider)) {
                    // A gate further along would seem to be another's.
                    let is_far = label.stop == Some(Glyph::Paused) && nth != nths[0];
                    return Some((
                        cost + 50 * i32::from(is_second_best(nth)) + 60 * i32::from(is_far),
                        marks,
                    ));
                }
            }
        }
        None
    }

    fn marks_at(
        &self,
        points: &[Point],
        nth: usize,
        far: i32,
        rider: Option<i32>,
    ) -> Option<Marks> {
        let (from, to) = (points[nth], points[nth + 1]);
        let is_level = from.1 == to.1;
        let rider_length = rider.map_or(0, |width| if is_level { width } else { 18 });
        let stop_length = if self.arrow.label.stop.is_some() { STOP } else { 0 };
        let (start, length) = (far - (rider_length + stop_length) / 2, rider_length + stop_length);
        let head = if nth + 2 == points.len() && stop_length == 0 { HEAD } else { 2 };
        if start < 2 || start + length > distance(from, to) - head {
            return None;
        }
        let marks = Marks {
            rider: rider
                .map(|width| around(towards(from, to, start + rider_length / 2), width, 18)),
            stop: (stop_length > 0).then(|| (nth, towards(from, to, start + length - STOP / 2))),
            ..Marks::default()
        };
        let own: Vec<Rect> = stretches(points).collect();
        let is_free = |area: Rect| self.board.is_free(area) && !hits(&self.shared_discs, area);
        if !marks.areas().all(|area| is_free(area) && !hits(&self.shared_lines, area)) {
            return None;
        }
        let ((x, y), title, note) = (towards(from, to, far), self.title, self.note);
        let (top, gap) = (y - (title.1 + note.1) / 2, rider.unwrap_or(18) / 2 + 4);
        let corners: Vec<[Point; 2]> = match is_level {
            true => {
                let gaps = if length == 0 { &[6, 10][..] } else { &[10] };
                let corners =
                    |gap: &i32| [(x - title.0 / 2, y - gap - title.1), (x - note.0 / 2, y + gap)];
                gaps.iter().map(corners).collect()
            }
            false => {
                let half = title.0.max(note.0) / 2;
                let sides = if self.search.is_first_of_two { [-1, 1] } else { [1, -1] };
                let middles = sides.map(|side| x + side * (gap + half));
                middles.map(|x| [(x - title.0 / 2, top), (x - note.0 / 2, top + title.1)]).to_vec()
            }
        };
        let area =
            |(x, y): Point, (width, height): Point| (width > 0).then(|| rect(x, y, width, height));
        let is_clear =
            |area: &Rect| is_free(*area) && !hits(&own, *area) && !hits(&self.shared_lines, *area);
        let needs_disc =
            self.arrow.number.is_some() && !own.iter().any(|line| hits(&self.shared_discs, *line));
        // Words beside a line would not say whose they are.
        let by_words = (self.is_wide && !is_level && length == 0).then_some((x, y));
        corners.into_iter().find_map(|[one, other]| {
            let mut marks = Marks { title: area(one, title), note: area(other, note), ..marks };
            [marks.title, marks.note].iter().flatten().all(is_clear).then_some(())?;
            if needs_disc {
                marks.disc = Some(self.disc(points, nth, &marks, by_words)?);
            }
            Some(marks)
        })
    }

    /// The number stands on the label's stretch, or on another, or else beside the records.
    fn disc(
        &self,
        points: &[Point],
        labelled: usize,
        marks: &Marks,
        best: Option<Point>,
    ) -> Option<Point> {
        let taken: Vec<Rect> = marks.areas().collect();
        let last = marks.stop.map_or(points.len() - 2, |(nth, _)| nth);
        let nths = self.is_wide.then_some(labelled).into_iter().chain(0..=last);
        let on_line = nths.flat_map(|nth| {
            let end = marks.stop.filter(|_| nth == last).map_or(points[nth + 1], |(_, at)| at);
            let room = distance(points[nth], end) - if nth == last { HEAD + 7 } else { 10 };
            let first = if self.is_wide || nth > 0 { 14.min(room).max(9) } else { 9 };
            (first..=room).step_by(5).map(move |far| towards(points[nth], end, far))
        });
        let beside = marks.rider.into_iter().flat_map(|area| {
            [(area.x - 10, area.centre().1), (area.right() + 10, area.centre().1)]
        });
        best.into_iter().chain(on_line).chain(beside).find(|at| {
            let area = around(*at, DISC, DISC);
            self.board.is_free(area) && !hits(&taken, area) && !hits(&self.shared_discs, area)
        })
    }
}
