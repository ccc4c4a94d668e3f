//! Makes a scenario's front matter from what Kafka's own tools have printed.

mod choose;
mod found;
mod read;
mod write;

use crate::diagnostic::{Diagnostics, Report, Severity, Source};
use crate::kafka::Name;
use crate::scenario;

#[derive(Default)]
pub struct Choices {
    /// Those to keep, or none for all.
    pub topics: Vec<Name>,
    /// Each name of a topic, group, broker or rack, and what takes its place.
    pub renames: Vec<(Name, Name)>,
}

pub struct Imported {
    pub text: String,
    /// What was left out.
    pub notes: Report,
}

pub fn import(files: &[Source], choices: &Choices) -> Result<Imported, Report> {
    let (mut found, mut report) = (found::Found::default(), Report::default());
    for file in files {
        let mut mistakes = Diagnostics::default();
        mistakes.keep(read::read(&file.text, &mut found));
        report.append(Report::of(file, mistakes));
    }
    if report.has_errors() {
        return Err(report);
    }
    let (cluster, omissions) = choose::choose(found, choices)?;
    let text = write::scenario(&cluster);
    let (source, mut mistakes) =
        (Source::new("the imported scenario", &text), Diagnostics::default());
    if scenario::parse(&source.text, &mut mistakes).is_none() || mistakes.has_errors() {
        let mut report = Report::of(&source, mistakes);
        report.add(
            Severity::Error,
            "nothing was imported",
            "`--topics` leaves topics out, and `--rename OLD=NEW` replaces a name",
        );
        return Err(report);
    }
    for choose::Omission { what, remedy } in omissions {
        report.add(Severity::Note, &format!("left out {what}"), remedy);
    }
    Ok(Imported { text, notes: report })
}
