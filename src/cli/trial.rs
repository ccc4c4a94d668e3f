//! `stepmark trial`: replays random scripts on real Kafka, and sums up how the model fared.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use rayon::prelude::*;

use super::terminal::{Terminal, print};
use crate::check::agreement::Recording;
use crate::diagnostic::Report;
use crate::kafka::verbs::{Role, ScriptVerb, Verb};
use crate::kafka::words;
use crate::replay::Program;
use crate::site;
use crate::trial::{self, Attempt, Mismatch, Script};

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
    /// How many clusters run at once. Each needs about 1 GiB
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// How often a script that differs is played, to tell a race from a fault. 0 only writes the scripts
    #[arg(long, value_name = "N", default_value_t = 3)]
    attempts: usize,
    /// Cut each script that differs down to the lines that matter, as seed-N-small.md
    #[arg(long)]
    shrink: bool,
}

/// What came of one seed.
#[derive(Default)]
struct Outcome {
    actions: usize,
    verbs: Vec<(Role, Verb)>,
    values: usize,
    /// Whether a replay differed, and whether every one did.
    differed: (bool, bool),
    longest: Duration,
}

impl Trial {
    pub fn run(&self, terminal: Terminal) -> Result<(), Report> {
        let seeds = (0..self.count).map(|index| u64::from(self.seed) + u64::from(index));
        if self.attempts == 0 {
            return seeds.into_iter().try_for_each(|seed| self.write(seed).map(drop));
        }
        let program = super::verify::prepare(terminal)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.get()).build();
        let pool = pool.map_err(|error| Report::failure(error.to_string(), "lower `--jobs`"))?;
        let outcomes: Result<Vec<Outcome>, Report> =
            pool.install(|| seeds.par_bridge().map(|seed| self.try_seed(&program, seed)).collect());
        sum_up(&outcomes?)
    }

    fn file(&self, seed: u64, ending: &str) -> PathBuf {
        self.out.join(format!("seed-{seed}{ending}"))
    }

    fn write(&self, seed: u64) -> Result<Script, Report> {
        let script = trial::compose(seed);
        site::save(&self.file(seed, ".md"), script.text().as_bytes())?;
        Ok(script)
    }

    fn try_seed(&self, program: &Program, seed: u64) -> Result<Outcome, Report> {
        let script = self.write(seed)?;
        let (run, _) = script.play().expect("a composed script can be played");
        let verbs = trial::verbs(&run).collect();
        let mut outcome = Outcome { actions: script.lines.len(), verbs, ..Outcome::default() };
        let mut last = None;
        for number in 1..=self.attempts {
            // Each replay keeps its recording, so that both results of a race can be seen.
            let ending = if number == 1 { String::new() } else { format!("-attempt-{number}") };
            let attempt = replay(program, &script, &self.file(seed, &format!("{ending}.md")))?;
            outcome.values = attempt.values;
            outcome.longest = outcome.longest.max(attempt.took);
            last = attempt.mismatch;
            outcome.differed = (number > 1 || last.is_some(), last.is_some());
            if last.is_none() {
                break;
            }
        }
        if let Some(mismatch) = last.filter(|_| self.shrink) {
            replay(program, &script.shrunk(program, &mismatch)?, &self.file(seed, "-small.md"))?;
        }
        Ok(outcome)
    }
}

/// Plays a script on a cluster, saves it with its recording, and says how it went.
fn replay(program: &Program, script: &Script, file: &Path) -> Result<Attempt, Report> {
    let mut attempt = script.attempt(program)?.expect("the model has played this script");
    site::save(file, script.text().as_bytes())?;
    if let Some(recorded) = attempt.recorded.take() {
        site::save(
            &site::recording_path(file),
            Recording::new(vec![recorded]).render().as_bytes(),
        )?;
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

fn sum_up(outcomes: &[Outcome]) -> Result<(), Report> {
    let total = |part: fn(&Outcome) -> usize| outcomes.iter().map(part).sum::<usize>();
    let differing = total(|outcome| usize::from(outcome.differed.1));
    let racing = total(|outcome| usize::from(outcome.differed.0)) - differing;
    let (used, unused): (Vec<_>, Vec<_>) = Verb::all()
        .filter(|(_, verb)| {
            !matches!(verb, Verb::Script(ScriptVerb::Expect | ScriptVerb::Point | ScriptVerb::With))
        })
        .partition(|verb| outcomes.iter().any(|outcome| outcome.verbs.contains(verb)));
    let [used, unused] = [used, unused]
        .map(|verbs| Vec::from_iter(verbs.iter().map(|(role, verb)| format!("{role} {verb}"))));
    let longest = outcomes.iter().map(|outcome| outcome.longest).max().unwrap_or_default();
    print(&format!(
        "{}, {}, {} in agreement. The longest replay took {} s.\n\
         {} agreed at once, {racing} went both ways, {differing} differed each time.\n\
         Verbs used: {}\nVerbs not used: {}\n",
        words::count(outcomes.len(), "script"),
        words::count(total(|outcome| outcome.actions), "action"),
        words::count(total(|outcome| outcome.values), "value"),
        longest.as_secs(),
        outcomes.len() - racing - differing,
        used.join(", "),
        if unused.is_empty() { "none".to_owned() } else { unused.join(", ") },
    ))?;
    match differing {
        0 => Ok(()),
        _ => Err(Report::failure(
            format!("the model and Kafka differ on {}", words::count(differing, "script")),
            "`--shrink` cuts each down to the lines that matter",
        )),
    }
}
