//! `stepmark verify`: replays scenarios on real Kafka, writes their recordings and compares.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal::{Terminal, print};
use crate::check::agreement::{RecordedRun, Recording};
use crate::diagnostic::{Diagnostic, Diagnostics, Report};
use crate::kafka::{self, words};
use crate::replay::{self, Failure, Program, Progress};
use crate::scenario::Run;
use crate::site;
use crate::walkthrough::Walkthrough;

pub fn verify(mut files: Vec<PathBuf>, terminal: Terminal) -> Result<(), Report> {
    let mut report = Report::default();
    if files.is_empty() {
        files = site::scenario_files(Path::new("."), &mut report);
        if files.is_empty() {
            return Err(Report::failure(
                "there is no scenario in content/",
                "name a scenario's file, or run this in a site's folder",
            ));
        }
    }
    // Every file is read first, so that a typo in the last does not wait for the others' clusters.
    let read = |file| {
        Some((report.keep(site::read_source(Path::new(file)).and_then(Walkthrough::play))?, file))
    };
    let scenarios: Vec<(Walkthrough, &PathBuf)> = files.iter().filter_map(read).collect();
    if report.has_errors() {
        return Err(report);
    }
    let program = prepare(terminal)?;
    let (mut checked, mut failed) = (0, 0);
    for (mut walkthrough, file) in scenarios {
        record(&program, &mut walkthrough, file, terminal)?;
        terminal.tell(&walkthrough.report);
        failed += usize::from(walkthrough.report.has_errors());
        checked += usize::from(walkthrough.is_checked());
    }
    print(&super::tally(files.len(), checked))?;
    match failed {
        0 => Ok(()),
        _ => Err(Report::failure(
            format!("{} did not pass", words::count(failed, "scenario")),
            "the messages above say why",
        )),
    }
}

/// Gets the replay program ready, and has Ctrl-C end its clusters.
pub fn prepare(terminal: Terminal) -> Result<Program, Report> {
    ctrlc::set_handler(replay::interrupt).map_err(|error| {
        Report::failure(format!("cannot listen for Ctrl-C: {error}"), "run it in a terminal")
    })?;
    Program::prepare(&|text| terminal.note(text))
}

fn label(walkthrough: &Walkthrough, run: &Run) -> String {
    format!(
        "{}{}",
        walkthrough.source.name,
        run.variant_id().map(|id| format!(", variant {id}")).unwrap_or_default()
    )
}

/// Records every run of a scenario. What goes wrong with this scenario alone joins its report.
fn record(
    program: &Program,
    walkthrough: &mut Walkthrough,
    file: &Path,
    terminal: Terminal,
) -> Result<(), Report> {
    let mut runs = Vec::new();
    for run in walkthrough.scenario.runs.iter().filter(|run| run.model_only.is_none()) {
        terminal.note(&format!("Replaying {}", label(walkthrough, run)));
        match play(program, run) {
            Ok(recorded) => runs.push(recorded),
            Err(Failure::Other(report)) => return Err(report),
            Err(Failure::Play { action, message }) => {
                let line = action.and_then(|number| run.actions().nth(number.checked_sub(1)?));
                let mut found = Diagnostics::default();
                found.push(
                    Diagnostic::error(line.map(|line| line.span).unwrap_or_default(), format!("the replay failed: {message}"))
                        .hint("if no cluster can play this, put `model-only = \"your reason\"` in the front matter"),
                );
                walkthrough.report.append(Report::of(&walkthrough.source, found));
                return Ok(());
            }
        }
    }
    if !runs.is_empty() {
        let recording = Recording::new(runs);
        site::save(&site::recording_path(file), recording.render().as_bytes())?;
        walkthrough.compare_with(&recording);
    }
    for (run, verification) in walkthrough.scenario.runs.iter().zip(&walkthrough.verifications) {
        let agreement = || {
            format!(
                "agrees with Kafka {} on {}",
                kafka::VERSION,
                words::count(verification.values, "value")
            )
        };
        let verdict = verification
            .model_only
            .as_ref()
            .map_or_else(agreement, |reason| format!("model only. {reason}"));
        print(&format!("{}: {verdict}\n", label(walkthrough, run)))?;
    }
    Ok(())
}

fn play(program: &Program, run: &Run) -> Result<RecordedRun, Failure> {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {bar:30} {pos}/{len} {msg}");
    let bar = ProgressBar::new(run.actions().count() as u64)
        .with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(120));
    let recorded = replay::record(program, run, &|progress| match progress {
        Progress::Doing(text) => bar.set_message(text.to_owned()),
        Progress::Played(actions) => {
            bar.set_position(actions as u64);
            bar.set_message("lines played");
        }
    });
    bar.finish_and_clear();
    recorded
}
