//! The command line: arguments become calls, and results become output and an exit status.

mod verify;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::{Report, suggest};
use crate::kafka::{self, words};
use crate::site::{self, BuildOptions};
use crate::walkthrough::Walkthrough;

/// Turns scenarios written in Markdown into Apache Kafka walkthroughs.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run every scenario of a site and write its pages
    Build {
        /// The site's folder, which holds content/
        #[arg(default_value = ".")]
        site: PathBuf,
        /// Where to write [default: public inside the site]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// The address at which the site will be published, for embed snippets
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// Make the same checks as a build, and write nothing
    Check {
        /// The site's folder, which holds content/
        #[arg(default_value = ".")]
        site: PathBuf,
    },
    /// Run one scenario with its variants and print the trace
    Run {
        /// The scenario's Markdown file
        file: PathBuf,
        /// Print only this variant
        #[arg(long, value_name = "ID")]
        variant: Option<String>,
        /// Print the trace as JSON, in the form of trace.json
        #[arg(long)]
        json: bool,
    },
    /// Replay scenarios on a throw-away Kafka cluster, compare, and write their recordings
    ///
    /// Needs Java 17 and Maven. The first run fetches Kafka into a cache, which STEPMARK_CACHE can
    /// move. A scenario with a librdkafka client also needs Python with confluent-kafka, and
    /// STEPMARK_PYTHON can name that interpreter.
    Verify {
        /// The scenarios' Markdown files [default: all in content/]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Build { site, out, base_url } => build(&site, &BuildOptions { out, base_url }),
        Command::Check { site } => check(&site),
        Command::Verify { files } => verify::verify(files),
        Command::Run { file, variant, json } => run(&file, variant.as_deref(), json),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(report) => {
            tell(&report);
            ExitCode::FAILURE
        }
    }
}

/// Writes messages to standard error. If that fails there is nowhere left to say so.
fn tell(report: &Report) {
    _ = anstream::stderr().write_all(report.styled().as_bytes());
}

/// Writes a result to standard output. A reader that has gone, such as `head`, is no fault.
fn print(text: &str) -> Result<(), Report> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Report::failure(
            format!("cannot write the output: {error}"),
            "check where it is redirected to",
        )),
        _ => Ok(()),
    }
}

fn build(site: &Path, options: &BuildOptions) -> Result<(), Report> {
    let summary = site::build(site, options)?;
    tell(&summary.warnings);
    let (scenarios, home) =
        (words::count(summary.scenarios, "scenario"), summary.out.join("index.html"));
    print(&format!("Built {scenarios} into {} files. Open {}\n", summary.files, home.display()))
}

fn check(site: &Path) -> Result<(), Report> {
    let summary = site::check(site)?;
    tell(&summary.warnings);
    print(&tally(summary.scenarios, summary.checked))
}

fn tally(scenarios: usize, checked: usize) -> String {
    format!(
        "{}, {checked} checked against Kafka {}\n",
        words::count(scenarios, "scenario"),
        kafka::VERSION
    )
}

fn run(file: &Path, variant: Option<&str>, json: bool) -> Result<(), Report> {
    let walkthrough = Walkthrough::play(site::read_source(file)?)?;
    let known: Vec<&str> = walkthrough.runs().filter_map(|(run, _)| run.variant_id()).collect();
    if let Some(id) = variant.filter(|id| !known.contains(id)) {
        return Err(Report::failure(
            format!("{} has no variant `{id}`", file.display()),
            suggest(id, known),
        ));
    }
    // The trace is printed even when an expectation fails, because it shows why.
    print(&walkthrough.trace(variant, json))?;
    if walkthrough.report.has_errors() {
        return Err(walkthrough.report);
    }
    tell(&walkthrough.report);
    Ok(())
}
