//! `stepmark trial`: replays random scripts on real Kafka, and sums up how the model fared.

mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::arguments::release;
use super::terminal::{Terminal, print};
use crate::check::Luck;
use crate::check::agreement::Recording;
use crate::diagnostic::Report;
use crate::kafka::{Release, words};
use crate::replay::{Options, Program};
use crate::site;
use crate::trial::{self, Attempt, Mismatch, Script, Walk};
use summary::{Outcome, Verdict};

#[derive(Args)]
pub struct Trial {
    /// The first seed
    seed: u32,
    /// How many scripts, with consecutive seeds
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: u32,
    /// The folder for the scripts and their recordings, as seed-N.md and seed-N.kafka.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The release of Kafka that the scripts are for: 3.9, 4.3 or 4.4
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = release)]
    kafka: Release,
    /// How many clusters run at once. Each needs about 1 GiB
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// How often a script that differs is played, to tell a race from a fault. 0 only writes the scripts
    #[arg(long, value_name = "N", default_value_t = 2)]
    attempts: usize,
    /// Cut each script that differs down to the lines that matter, as seed-N-small.md
    #[arg(long)]
    shrink: bool,
    /// Keep Kafka's log of each replay, as seed-N.log
    #[arg(long)]
    keep_logs: bool,
    /// Play N scripts from each seed on the model alone, and keep those that panic or break a law
    #[arg(long, value_name = "N", conflicts_with_all = ["attempts", "shrink", "keep_logs"])]
    walk: Option<NonZeroUsize>,
}

impl Trial {
    pub fn run(&self, terminal: Terminal) -> Result<(), Report> {
        let seeds = (0..self.count).map(|index| u64::from(self.seed) + u64::from(index));
        if let Some(length) = self.walk {
            let walk = |seed| (seed, trial::walk(seed, self.kafka, length.get()));
            let pool = super::verify::pool(self.jobs)?;
            return self.sum_up(pool.install(|| seeds.par_bridge().map(walk).collect()));
        }
        let program = (self.attempts > 0)
            .then(|| super::verify::prepare(terminal, [self.kafka]))
            .transpose()?;
        let try_seed = |seed| self.try_seed(program.as_ref(), seed);
        let outcomes: Result<Vec<Outcome>, Report> =
            super::verify::pool(self.jobs)?.install(|| seeds.par_bridge().map(try_seed).collect());
        let outcomes = outcomes?;
        print(&summary::of_scripts(&outcomes))?;
        if program.is_some() {
            print(&summary::of_replays(&outcomes))?;
        }
        let count = |verdict| summary::count(&outcomes, verdict);
        match count(Verdict::Differed) + count(Verdict::Failed) {
            0 => Ok(()),
            differing => Err(Report::failure(
                format!("the model and Kafka differ on {}", words::count(differing, "script")),
                "`--shrink` cuts each down to the lines that matter",
            )),
        }
    }

    fn sum_up(&self, walks: Vec<(u64, Walk)>) -> Result<(), Report> {
        let sum =
            |count: fn(&Walk) -> usize| walks.iter().map(|(_, walk)| count(walk)).sum::<usize>();
        print(&format!(
            "{} with {} played to the end, and {} more stopped at a line.\n",
            words::count(sum(|walk| walk.played), "script"),
            words::count(sum(|walk| walk.actions), "action"),
            sum(|walk| walk.stopped)
        ))?;
        let timed = walks.iter().filter_map(|(seed, walk)| Some((*seed, walk.slowest.as_ref()?)));
        if let Some((seed, (took, script))) = timed.max_by_key(|(_, (took, _))| *took) {
            let file = self.file(seed, "-slowest.md");
            site::save(&file, script.text().as_bytes())?;
            print(&format!("{}: took {} ms\n", file.display(), took.as_millis()))?;
        }
        for (seed, walk) in &walks {
            let Some((fault, script)) = &walk.fault else { continue };
            let file = self.file(*seed, "-fault.md");
            site::save(&file, script.text().as_bytes())?;
            print(&format!("{}: {fault}\n", file.display()))?;
        }
        match sum(|walk| walk.fault.iter().count()) {
            0 => Ok(()),
            faults => Err(Report::failure(
                format!("the model fails on {}", words::count(faults, "script")),
                "`stepmark run` with one of those files shows where",
            )),
        }
    }

    fn file(&self, seed: u64, ending: &str) -> PathBuf {
        self.out.join(format!("seed-{seed}{ending}"))
    }

    fn try_seed(&self, program: Option<&Program>, seed: u64) -> Result<Outcome, Report> {
        let (script, discards) = trial::compose(seed, self.kafka);
        site::save(&self.file(seed, ".md"), script.text().as_bytes())?;
        let (run, trace) = script.play().expect("a composed script can be played");
        let mut outcome = Outcome {
            verbs: trial::verbs(&run).collect(),
            discards,
            luck: Luck::of(&run, &trace).first_cause(),
            ..Outcome::default()
        };
        let Some(program) = program else { return Ok(outcome) };
        let mut last = None;
        for number in 1..=self.attempts {
            // Each replay keeps its recording, so that both results of a race can be seen.
            let ending = if number == 1 { String::new() } else { format!("-attempt-{number}") };
            let attempt =
                self.replay(program, &script, &self.file(seed, &format!("{ending}.md")))?;
            outcome.values = attempt.values;
            outcome.longest = outcome.longest.max(attempt.took);
            outcome.verdict = match (&attempt.mismatch, &attempt.recorded, number) {
                (None, _, 1) => Verdict::Agreed,
                (None, ..) => Verdict::WentBothWays,
                (Some(_), Some(_), _) => Verdict::Differed,
                (Some(_), None, _) => Verdict::Failed,
            };
            let is_settled = !attempt.is_worth_repeating();
            (last, outcome.gaps) = (attempt.mismatch, attempt.gaps);
            if is_settled {
                break;
            }
        }
        if let Some(mismatch) = last.filter(|_| self.shrink) {
            self.replay(
                program,
                &script.shrunk(program, &mismatch)?,
                &self.file(seed, "-small.md"),
            )?;
        }
        Ok(outcome)
    }

    /// Plays a script on a cluster, saves it with its recording, and says how it went.
    fn replay(&self, program: &Program, script: &Script, file: &Path) -> Result<Attempt, Report> {
        let log = self.keep_logs.then(|| file.with_extension("log"));
        let options = Options { log: log.as_deref(), ..Options::default() };
        let mut attempt =
            script.attempt(program, options)?.expect("the model has played this script");
        site::save(file, script.text().as_bytes())?;
        if let Some(recorded) = attempt.recorded.take() {
            let mut recording = Recording::new(vec![recorded]);
            site::save(&site::recording_path(file, None), recording.render().as_bytes())?;
            attempt.recorded = recording.runs.pop();
        }
        let verdict = match &attempt.mismatch {
            None => format!("agrees on {}", words::count(attempt.values, "value")),
            Some(Mismatch { after: 0, details, .. }) => {
                format!("differs after set-up\n  {}", details.join("\n  "))
            }
            Some(Mismatch { after, details, .. }) => {
                let line = &script.lines[after - 1];
                format!("differs after action {after}, `{line}`\n  {}", details.join("\n  "))
            }
        };
        print(&format!("{} ({} s): {verdict}\n", file.display(), attempt.took.as_secs()))?;
        Ok(attempt)
    }
}
