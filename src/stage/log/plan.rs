//! Chooses the bands that fit a room, and gives each its place.

use super::band::{Band, Remark, Row};
use super::cast::{Cast, Rank};
use super::columns::{BESIDE, Columns};
use super::{View, course, lines, marks};
use crate::small::{SmallMap, SmallSet};
use crate::stage::Scene;
use crate::stage::callout::{Bubble, Callout};
use crate::stage::lead::Room;
use crate::stage::tape::flags::LANE;
use crate::stage::tape::{cells, segments};

/// Beneath each band: room for a ring, and for a callout's line.
pub const GAP: i32 = 6;
/// Above the first band, for a ring.
const TOP: i32 = 4;
/// Between the last band and a callout below it.
const DROP: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Density {
    Roomy,
    Snug,
    /// Cells have one line.
    Slim,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub band: Band,
    pub y: i32,
    pub height: i32,
    /// How many lanes of flags or lines of words it has room for.
    pub depth: i32,
}

#[derive(Debug)]
pub struct Plan {
    pub columns: Columns,
    pub slots: Vec<Slot>,
    pub height: i32,
    /// Where a callout below the bands begins.
    pub foot: i32,
}

impl Plan {
    pub fn of_run(scene: Scene, cast: &Cast, room: Room) -> Plan {
        let tallest = |width| {
            cast.callouts
                .iter()
                .map(|callout| Bubble::new(callout, width).height)
                .max()
                .unwrap_or(0)
        };
        // Beside the bands, a callout is as wide as its longest word needs.
        let words = cast.callouts.iter().flat_map(|callout| callout.text.split(' '));
        let word = |word: &str| {
            Bubble::new(&Callout { text: word.to_owned(), target: None }, room.width).width
        };
        let side = words.filter(|word| word.len() > 12).map(word).fold(BESIDE, i32::max);
        let columns = Columns::new(
            room,
            &cast.courses,
            Some(side).filter(|side| room.is_wide() && *side < 260),
        );
        let below = if columns.side.is_some() { 0 } else { DROP + tallest(room.width) };
        let pointed: Vec<usize> =
            course::pointers(scene).filter_map(|target| cast.showing(target)).collect();
        let steps: Vec<Scene> = scene.every_step().collect();
        let slots = Fitting::new(cast, columns, &steps, room.height - below).choose(&pointed);
        let bottom = slots.last().map_or(TOP, |last| last.y + last.height + GAP);
        let mut plan = Plan { columns, slots, height: bottom + below, foot: bottom + DROP };
        if let Some(side) = columns.side {
            plan.height = plan.height.max(tallest(side) + TOP);
        }
        // A step that needs other bands may need all of the room.
        if steps.iter().any(|step| plan.lacks(*step, cast).is_some()) {
            (plan.height, plan.foot) = (room.height, room.height - below + DROP);
        }
        plan
    }

    /// Another for a step whose callout is about something that the run's plan has folded away.
    pub fn of_step(&self, scene: Scene, cast: &Cast) -> Option<Plan> {
        let wanted = self.lacks(scene, cast)?;
        let slots = Fitting::new(cast, self.columns, &[scene], self.foot - DROP).choose(&wanted);
        Some(Plan { slots, ..*self })
    }

    /// In a step that has them, the bands of a loss leave the foot for their place beside the logs.
    pub fn with_losses(&self, scene: Scene, cast: &Cast) -> Plan {
        let (mut slots, view) = (self.slots.clone(), View::new(scene, cast, self.columns, &[]));
        for from in 0..slots.len() {
            let last = |is_it: &dyn Fn(&Row) -> bool, track: usize| {
                slots[..from].iter().rposition(|slot| {
                    matches!(
                        &slot.band,
                        Band::Along(own, row) if *own == track && is_it(row)
                    )
                })
            };
            let above = match slots[from].band {
                Band::Along(track, Row::Discarded) => {
                    view.along(track).discarded().and_then(|(broker, _)| {
                        last(&|row| *row == Row::Replica(broker), track)
                            .or(last(&|row| matches!(row, Row::Tape | Row::Replica(_)), track))
                    })
                }
                Band::Along(track, Row::Exchange) => view.along(track).exchange().and_then(|_| {
                    last(
                        &|row| *row != Row::Discarded || view.along(track).discarded().is_some(),
                        track,
                    )
                }),
                _ => None,
            };
            if let Some(above) = above {
                let (y, drop) =
                    (slots[above].y + slots[above].height + GAP, slots[from].height + GAP);
                slots[above + 1..from].iter_mut().for_each(|slot| slot.y += drop);
                slots[from].y = y;
                slots[above + 1..=from].rotate_right(1);
            }
        }
        Plan { slots, ..*self }
    }

    /// The bands that a step's callout is about, if one of them has no slot.
    fn lacks(&self, scene: Scene, cast: &Cast) -> Option<Vec<usize>> {
        let wanted = cast.showing(cast.callouts[scene.index()].target.as_ref()?)?;
        let is_authors = scene.has_authors_words && scene.step.pointer.is_some();
        let band = &cast.offers[wanted].band;
        let is_lacking = match band {
            Band::Along(track, _) if !self.has_log(*track) => true,
            Band::Along(_, Row::Tape) => false,
            _ => is_authors && self.slot(band).is_none(),
        };
        // A callout on a log that has just lost records is about those.
        let loss = match *band {
            Band::Along(track, Row::Tape | Row::Replica(_)) => {
                let view = View::new(scene, cast, self.columns, &[]);
                cast.place_of(&Band::Along(track, Row::Discarded))
                    .filter(|_| view.along(track).discarded().is_some())
            }
            _ => None,
        };
        let lacks_loss = loss.is_some_and(|nth| self.slot(&cast.offers[nth].band).is_none());
        (is_lacking || lacks_loss).then(|| [wanted].into_iter().chain(loss).collect())
    }

    pub fn slot(&self, band: &Band) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.band == *band)
    }

    pub fn logs(&self, track: usize) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(move |slot| {
            matches!(
                slot.band,
                Band::Along(own, Row::Tape | Row::Replica(_) | Row::Remote) if own == track
            )
        })
    }

    pub fn has_log(&self, track: usize) -> bool {
        self.logs(track).next().is_some()
    }
}

struct Fitting<'a> {
    cast: &'a Cast,
    columns: Columns,
    steps: &'a [Scene<'a>],
    height: i32,
    /// The most that any step needs, by the offer's place.
    depths: SmallMap<usize, i32>,
    /// The place of each track's tape.
    tapes: Vec<usize>,
}

impl<'a> Fitting<'a> {
    fn new(cast: &'a Cast, columns: Columns, steps: &'a [Scene<'a>], height: i32) -> Self {
        let tapes = (0..cast.offers.len())
            .filter(|nth| matches!(cast.offers[*nth].band, Band::Along(_, Row::Tape)));
        Fitting { cast, columns, steps, height, depths: SmallMap::new(), tapes: tapes.collect() }
    }

    /// Cells shrink before the lesson loses a band.
    fn choose(&mut self, pointed: &[usize]) -> Vec<Slot> {
        let offers = &self.cast.offers;
        let mut best = (SmallSet::new(), Density::Slim);
        for (density, needed) in [
            (Density::Roomy, Rank::Detail),
            (Density::Snug, Rank::Main),
            (Density::Slim, Rank::Main),
        ] {
            let mut chosen = self.fill(density, pointed);
            if self.cast.is_partial || !self.tapes.iter().all(|tape| chosen.contains(tape)) {
                let overview = self.cast.place_of(&Band::Overview);
                let first: Vec<usize> = pointed
                    .iter()
                    .take(1)
                    .copied()
                    .chain(overview)
                    .chain(pointed.iter().copied())
                    .collect();
                chosen = self.fill(density, &first);
            }
            let is_needed = |nth: &usize| offers[*nth].rank <= needed || pointed.contains(nth);
            let is_whole = (0..offers.len()).filter(is_needed).all(|nth| chosen.contains(&nth));
            // One-line cells say too little, unless they make room for another log.
            if density != Density::Slim
                || self.logs(&chosen) > self.logs(&best.0)
                || pointed
                    .iter()
                    .any(|nth| !best.0.contains(nth) && !self.is_other_link(*nth, &best.0))
            {
                best = (chosen, density);
            }
            if is_whole
                && (density == Density::Roomy
                    || self.tapes.iter().all(|tape| best.0.contains(tape)))
            {
                break;
            }
        }
        self.stack(&best.0, best.1)
    }

    fn logs(&self, chosen: &SmallSet<usize>) -> usize {
        let is_log = |nth: &&usize| match &self.cast.offers[**nth] {
            offer if matches!(offer.band, Band::Along(_, Row::Replica(_))) => {
                offer.rank == Rank::Main
            }
            offer => matches!(offer.band, Band::Along(_, Row::Tape)),
        };
        // A second mirrored partition is not worth the values of the first.
        let (mirrored, plain): (Vec<usize>, Vec<usize>) =
            chosen.iter().filter(is_log).partition(|nth| self.mirrored_track(**nth).is_some());
        plain.len() + mirrored.len().min(2)
    }

    fn mirrored_track(&self, nth: usize) -> Option<usize> {
        let Band::Along(track, _) = self.cast.offers[nth].band else { return None };
        let course = &self.cast.courses[track];
        (course.copied_by.is_some() || course.copy_of.is_some()).then_some(track)
    }

    /// Whether it lies along a mirrored partition that can take the chosen one's place in its steps.
    fn is_other_link(&self, nth: usize, chosen: &SmallSet<usize>) -> bool {
        self.logs(chosen) > 0
            && self.mirrored_track(nth).is_some_and(|track| !chosen.contains(&self.tapes[track]))
    }

    fn fill(&mut self, density: Density, pointed: &[usize]) -> SmallSet<usize> {
        let (cast, mut chosen) = (self.cast, SmallSet::new());
        let offers = &cast.offers;
        for nth in pointed {
            self.add(&mut chosen, vec![*nth], density);
        }
        let mut order: Vec<usize> = (0..offers.len())
            .filter(|nth| offers[*nth].rank < Rank::Spare || pointed.contains(nth))
            .collect();
        order.sort_by_key(|nth| {
            (offers[*nth].rank.min(Rank::Extra), cast.precedence(&offers[*nth].band))
        });
        let mut tried = SmallSet::new();
        for nth in order {
            let is_drawable = |nth: &usize| match &offers[*nth].band {
                Band::Along(track, row) => {
                    *row == Row::Tape || chosen.contains(&self.tapes[*track])
                }
                Band::Client(_, Remark::Received(name)) if offers[*nth].rank == Rank::Extra => {
                    !chosen.iter().any(|other| {
                        matches!(
                            &offers[*other].band,
                            Band::Along(_, Row::Receipts(reader)) if reader.members.contains(name)
                        )
                    })
                }
                _ => true,
            };
            if !tried.contains(&nth) && is_drawable(&nth) {
                let alike =
                    (0..offers.len()).filter(|other| offers[nth].goes_with(&offers[*other]));
                let alike: Vec<usize> = alike.filter(is_drawable).collect();
                tried.extend(alike.iter().copied());
                self.add(&mut chosen, alike, density);
            }
        }
        chosen
    }

    /// Adds all of these with the tapes that they lie along, or none.
    fn add(&mut self, chosen: &mut SmallSet<usize>, places: Vec<usize>, density: Density) {
        let mut more = chosen.clone();
        for nth in places {
            more.insert(nth);
            let Band::Along(track, _) = self.cast.offers[nth].band else { continue };
            let course = &self.cast.courses[track];
            more.insert(self.tapes[track]);
            // Once the replicas have replaced the tape, only the heading names their partition.
            if self.cast.courses.len() > 1 && self.has_every_replica(&more, track) {
                more.extend(self.cast.place_of(&Band::Along(track, Row::Heading)));
            }
            let source = course.copy_of.as_ref().map_or(track, |(_, source)| *source);
            if let Some((mirror, copy)) = self.cast.courses[source].copied_by.clone() {
                more.extend([self.tapes[source], self.tapes[copy]]);
                more.extend(self.cast.place_of(&Band::Along(source, Row::Copies(mirror, copy))));
            }
        }
        let slots = self.stack(&more, density);
        if slots.last().is_none_or(|last| last.y + last.height + GAP <= self.height) {
            *chosen = more;
        }
    }

    fn has_every_replica(&self, chosen: &SmallSet<usize>, track: usize) -> bool {
        let is_replica = |nth: &&usize| {
            matches!(
                self.cast.offers[**nth].band,
                Band::Along(own, Row::Replica(_)) if own == track
            )
        };
        let count = chosen.iter().filter(is_replica).count();
        count > 0 && count == self.cast.courses[track].story.brokers.len()
    }

    fn stack(&mut self, chosen: &SmallSet<usize>, density: Density) -> Vec<Slot> {
        let cast = self.cast;
        let part = |band: &Band| if let Band::Along(track, _) = band { Some(*track) } else { None };
        let (mut slots, mut y) = (Vec::<Slot>::new(), TOP);
        for nth in chosen {
            let band = &cast.offers[*nth].band;
            // What cannot fit need not be measured, which takes a look at every step.
            let depth = if y > self.height { 1 } else { self.depth(*nth) };
            let depth = depth.min(match (density, band) {
                (Density::Slim, _) => 1,
                (Density::Roomy, Band::Client(..)) => 3,
                _ => 2,
            });
            if depth == 0
                || matches!(
                    band,
                    Band::Along(track, Row::Tape) if self.has_every_replica(chosen, *track)
                )
            {
                continue;
            }
            let last = slots.last().map(|last| &last.band);
            let is_apart = last.is_some_and(|last| {
                part(last) != part(band) && !matches!(last, Band::Along(_, Row::Copies(..)))
            });
            y += if is_apart && density == Density::Roomy { 8 } else { 0 };
            let height = self.height_of(band, density, depth);
            slots.push(Slot { band: band.clone(), y, height, depth });
            y += height + GAP;
        }
        slots
    }

    fn height_of(&self, band: &Band, density: Density, depth: i32) -> i32 {
        let by_density = |heights: [i32; 3]| heights[density as usize];
        let Band::Along(track, row) = band else {
            return if *band == Band::Overview { 30 } else { lines::height(depth) };
        };
        let story = &self.cast.courses[*track].story;
        match row {
            Row::Replica(broker) if !story.has_faults && story.brokers[0] != *broker => {
                by_density([26, 22, 20])
            }
            Row::Tape | Row::Replica(_) | Row::Remote => by_density([44, cells::TALL, 22]),
            Row::Discarded => by_density([cells::TALL, cells::TALL, 22]),
            Row::Receipts(_) => by_density([28, 24, 20]),
            Row::Flags => depth * LANE + 3 - GAP,
            Row::Marks(_) | Row::Checkpoints => depth * LANE + 2,
            Row::Heading | Row::Exchange | Row::Limit(_) => lines::height(depth),
            Row::Sequences => 33,
            Row::Batches => 20,
            Row::Segments => segments::HEIGHT - 2,
            Row::Copies(..) => by_density([44, 30, 24]),
            Row::States(_) => 10 + 13 * depth,
        }
    }

    fn depth(&mut self, nth: usize) -> i32 {
        let (cast, columns, band) = (self.cast, self.columns, &self.cast.offers[nth].band);
        let needed = |step: &Scene| {
            let view = View::new(*step, cast, columns, &[]);
            match band {
                Band::Along(track, row @ (Row::Flags | Row::Marks(_) | Row::Checkpoints)) => {
                    marks::lanes(&view.along(*track), row)
                }
                Band::Along(track, Row::States(group)) => view.along(*track).state_lines(group),
                _ => view.line(band).map_or(1, |line| line.depth(columns)),
            }
        };
        *self.depths.entry(nth).or_insert_with(|| self.steps.iter().map(needed).max().unwrap_or(0))
    }
}
