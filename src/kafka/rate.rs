//! How many records go by in a time.

use std::fmt;

use super::{Duration, limits, words};

const HOUR: u128 = 3_600_000;
/// Each with how many of it an hour has.
const UNITS: [(&str, u64); 3] = [("s", 3600), ("m", 60), ("h", 1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate {
    /// Above 0.
    pub per_hour: u64,
}

impl Rate {
    /// Reads `100/s`, `0.5/s`, `30/m` or `2/h`.
    pub fn parse(text: &str) -> Option<Rate> {
        let (count, unit) = text.split_once('/')?;
        let (_, in_hour) = UNITS.iter().find(|(name, _)| *name == unit)?;
        let per_hour = (count.parse::<f64>().ok()? * *in_hour as f64).round();
        let range = 1.0..=(limits::RECORDS_A_SECOND * 3600) as f64;
        range.contains(&per_hour).then_some(Rate { per_hour: per_hour as u64 })
    }

    /// How many whole records go by.
    pub fn over(self, time: Duration) -> u64 {
        (u128::from(self.per_hour) * u128::from(time.0) / HOUR) as u64
    }

    /// How long it takes until this many have.
    pub fn time_for(self, records: u64) -> Duration {
        Duration((u128::from(records) * HOUR).div_ceil(self.per_hour.into()) as u64)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let whole = UNITS.iter().find(|(_, in_hour)| self.per_hour.is_multiple_of(*in_hour));
        let (unit, in_hour) = whole.unwrap_or(&UNITS[2]);
        write!(formatter, "{}/{unit}", words::number((self.per_hour / in_hour) as i64))
    }
}
