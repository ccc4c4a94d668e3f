//! What a callout points at.

use std::fmt;

use super::settings::Setting;
use super::{Api, Field, Offset, Subject};

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The index of its cluster. A mirror's is its source.
    pub cluster: usize,
    pub subject: Subject,
    pub aspect: Aspect,
}

/// Which part of a subject is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Whole,
    Field(Field),
    /// One that a replica holds.
    Record(Offset),
    /// The one that runs for the subject under this setting.
    Timer(Setting),
    /// One that the subject sends or awaits.
    Message(Api),
}

impl Target {
    pub fn field(&self) -> Option<Field> {
        if let Aspect::Field(field) = self.aspect { Some(field) } else { None }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.subject.fmt(out)?;
        match self.aspect {
            Aspect::Whole => Ok(()),
            Aspect::Field(field) => write!(out, " {field}"),
            Aspect::Record(offset) => write!(out, " {offset}"),
            Aspect::Timer(setting) => write!(out, " {setting}"),
            Aspect::Message(api) => write!(out, " {api}"),
        }
    }
}
