//! The ways in which a map gives up detail to fit its room, from none to nearly all.

use super::cast::ClusterCast;

/// What a broker's box shows of each of its logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Logs {
    /// The last records.
    Cells,
    /// A line for each, with its length.
    Pips,
    /// How many it has in each role.
    Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quorum {
    /// Seats above a majority bar.
    Tall,
    /// Seats beside it.
    Slim,
    Pill,
    /// No controllers, and no coordinators.
    Hidden,
}

#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub logs: Logs,
    pub quorum: Quorum,
    /// Whether it leaves out the controllers and coordinators that the lesson is not about.
    pub is_lean: bool,
    /// The most boxes for a cluster's brokers, and for the clients on one side.
    pub brokers: usize,
    pub clients: usize,
    /// By how much a box may grow to make room for its arrows.
    pub stretch: i32,
    /// From 0, with column heads and full gaps, to [`Fold::BARE`], where a box is one line.
    pub squeeze: u8,
}

impl Fold {
    pub const BARE: u8 = 3;

    /// The last fits any run into any room.
    pub fn ladder() -> Vec<Fold> {
        let steps: [fn(&mut Fold); 21] = [
            |_| {},
            |fold| fold.quorum = Quorum::Slim,
            |fold| fold.squeeze = 1,
            |fold| fold.stretch = 70,
            |fold| fold.stretch = 30,
            |fold| fold.squeeze = 2,
            |fold| fold.stretch = 0,
            |fold| fold.is_lean = true,
            |fold| (fold.logs, fold.is_lean) = (Logs::Pips, false),
            |fold| fold.clients = 3,
            |fold| fold.is_lean = true,
            |fold| (fold.logs, fold.is_lean) = (Logs::Counts, false),
            |fold| fold.quorum = Quorum::Pill,
            |fold| fold.is_lean = true,
            |fold| fold.brokers = 7,
            |fold| fold.brokers = 4,
            |fold| fold.brokers = 3,
            |fold| (fold.brokers, fold.clients) = (2, 2),
            |fold| fold.brokers = 1,
            |fold| fold.quorum = Quorum::Hidden,
            |fold| (fold.clients, fold.squeeze) = (1, Fold::BARE),
        ];
        let (logs, quorum) = (Logs::Cells, Quorum::Tall);
        let mut fold = Fold {
            logs,
            quorum,
            is_lean: false,
            brokers: 12,
            clients: 5,
            stretch: 200,
            squeeze: 0,
        };
        let next = |step: fn(&mut Fold)| {
            step(&mut fold);
            fold
        };
        steps.into_iter().map(next).collect()
    }

    /// One of four values, by how tightly it is squeezed.
    pub fn pick(self, values: [i32; 4]) -> i32 {
        values[usize::from(self.squeeze)]
    }

    /// Many partitions fold, whatever the room.
    pub fn logs_of(self, cluster: &ClusterCast) -> Logs {
        self.logs.max(match cluster.partitions.len() {
            0..=1 => Logs::Cells,
            _ if cluster.has_traffic && cluster.partitions.len() <= 4 => Logs::Pips,
            2 => Logs::Cells,
            3..=4 if cluster.brokers == 1 && cluster.length > 0 => Logs::Cells,
            3..=4 => Logs::Pips,
            _ => Logs::Counts,
        })
    }
}
