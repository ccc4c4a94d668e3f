//! How a run tells the time: from its start, or by the clock on the wall.

use std::fmt;

use super::{Duration, Time};

const DAY: u64 = 86_400_000;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub starts: Option<WallTime>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WallTime {
    pub date: Date,
    pub since_midnight: Duration,
    /// How many minutes it is ahead of UTC, if its author has said.
    pub zone: Option<i16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

/// A time that `wait until` names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appointment {
    /// The first moment of the run at which the clock shows it.
    pub first: Time,
    /// Whether it has no date, and so comes again each day.
    pub is_daily: bool,
}

impl Date {
    /// This day and all after it.
    pub fn onwards(self) -> impl Iterator<Item = Date> {
        std::iter::successors(Some(self), |&Date { year, month, day }| {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length = match month {
                2 => 28 + u8::from(is_leap),
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            };
            Some(match (month, day == length) {
                (_, false) => Date { year, month, day: day + 1 },
                (12, true) => Date { year: year + 1, month: 1, day: 1 },
                (_, true) => Date { year, month: month + 1, day: 1 },
            })
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.day, MONTHS[usize::from(self.month - 1)])
    }
}

impl WallTime {
    /// The moment at which the clock that starts here shows a time, on this date or else on any.
    pub fn appointment(self, date: Option<Date>, time: Duration) -> Option<Appointment> {
        let days = match date {
            Some(date) => self.date.onwards().take(1000).position(|day| day == date)? as u64,
            None => u64::from(time < self.since_midnight),
        };
        let first = Time((days * DAY + time.0).checked_sub(self.since_midnight.0)?);
        Some(Appointment { first, is_daily: date.is_none() })
    }
}

impl fmt::Display for WallTime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let time = Clock { starts: Some(*self) }.show(Time(0));
        write!(formatter, "{} {}, {time}", self.date, self.date.year)?;
        match self.zone {
            None => Ok(()),
            Some(0) => formatter.write_str(" UTC"),
            Some(ahead) => {
                let sign = if ahead < 0 { '−' } else { '+' };
                write!(formatter, " UTC{sign}{}:{:02}", ahead.abs() / 60, ahead.abs() % 60)
            }
        }
    }
}

impl Appointment {
    /// When it next comes. Nothing if that is over, or if it has come within the last hour, which
    /// is more likely a line that ran long than a wish to wait for a day.
    pub fn next(self, now: Time) -> Option<Time> {
        let days = if self.is_daily { (now - self.first).0.div_ceil(DAY) } else { 0 };
        let next = self.first + Duration(days * DAY);
        (next >= now && (days == 0 || (next - now).0 < DAY - 3_600_000)).then_some(next)
    }
}

impl Clock {
    /// `t+1.500s`, or `20:35`, with seconds if there are any and with the date after the first day.
    pub fn show(self, time: Time) -> String {
        let Some(starts) = self.starts else { return time.to_string() };
        let millis = starts.since_midnight.0 + time.0;
        let (days, seconds) = (millis / DAY, millis % DAY / 1000);
        let date = starts.date.onwards().nth(days as usize).filter(|_| days > 0);
        let mut text = date.map(|date| format!("{date} ")).unwrap_or_default();
        text += &format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
        text.extend((seconds % 60 > 0).then(|| format!(":{:02}", seconds % 60)));
        text
    }

    /// The same, with milliseconds on the wall clock too.
    pub fn show_exactly(self, time: Time) -> String {
        let Some(starts) = self.starts else { return time.to_string() };
        let millis = (starts.since_midnight.0 + time.0) % 60_000;
        let seconds = if millis < 1000 { ":00" } else { "" };
        format!("{}{seconds}.{:03}", self.show(time), millis % 1000)
    }
}
