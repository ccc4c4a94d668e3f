//! Times builds beside Hugo's, and a save in the preview: `cargo bench --bench build [-- preview|builds]`.
//!
//! Needs `hugo` and GNU `time` on the PATH.

mod hugo;
mod preview;
mod sites;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Instant, SystemTime};
use std::{env, fs, thread};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

const STEPMARK: &str = env!("CARGO_BIN_EXE_stepmark");
const SCENARIOS: usize = 1000;
const ROUNDS: usize = 3;

/// A command that builds a site into the folder that is put after it.
struct Contender {
    name: &'static str,
    words: Vec<String>,
    seconds: Vec<f64>,
    mebibytes: u64,
}

impl Contender {
    fn new(name: &'static str, program: &str, words: [&str; 3]) -> Contender {
        let words = [program].into_iter().chain(words).map(str::to_owned).collect();
        Contender { name, words, seconds: Vec::new(), mebibytes: 0 }
    }

    fn stepmark(name: &'static str, site: &Path) -> Contender {
        Contender::new(name, STEPMARK, ["build", site.to_str().unwrap(), "--out"])
    }

    fn hugo(name: &'static str, site: &Path) -> Contender {
        Contender::new(name, "hugo", ["--source", site.to_str().unwrap(), "--destination"])
    }

    fn build_afresh(&mut self, out: &Path) {
        _ = fs::remove_dir_all(out);
        self.build(out);
    }

    fn build(&mut self, out: &Path) {
        // An earlier build's writes must not be charged to this one.
        Command::new("sync").status().expect("sync runs");
        let start = Instant::now();
        let output = Command::new("time")
            .args(["-f", "%M"])
            .args(&self.words)
            .arg(out)
            .output()
            .expect("GNU time runs");
        self.seconds.push(start.elapsed().as_secs_f64());
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {told}", self.name);
        self.mebibytes =
            self.mebibytes.max(told.lines().last().unwrap().parse::<u64>().unwrap() / 1024);
    }
}

/// The median, the least and the most.
fn spread(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [values[values.len() / 2], values[0], values[values.len() - 1]]
}

/// Each published file's content, as a hash, and its time.
fn published(out: &Path) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let files = WalkDir::new(out).into_iter().map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file());
    let files = files.filter(|file| !file.file_name().to_string_lossy().starts_with('.'));
    let describe = |file: walkdir::DirEntry| {
        let hash = Sha256::digest(fs::read(file.path()).unwrap()).to_vec();
        let time = file.metadata().unwrap().modified().unwrap();
        (file.path().strip_prefix(out).unwrap().to_owned(), (hash, time))
    };
    files.map(describe).collect()
}

fn compare(scratch: &Path) {
    let [out, whole_site, plain_site, hugo_site] =
        ["out", "whole", "plain", "hugo"].map(|name| scratch.join(name));
    sites::make(&whole_site, SCENARIOS, "");
    sites::make(&plain_site, SCENARIOS, "social-cards = false\ndownloads = false");
    let mut whole = Contender::stepmark("With the defaults", &whole_site);
    let mut again = Contender::stepmark("Again, after one edit", &whole_site);
    let mut plain = Contender::stepmark("Without cards and downloads", &plain_site);
    let mut hugo = Contender::hugo("Hugo", &hugo_site);
    let (scenarios, mut rebuilt) = (sites::scenarios(&whole_site.join("content")), None);
    // Taking turns spreads the machine's moods over all of them.
    for round in 0..ROUNDS {
        whole.build_afresh(&out);
        let before = published(&out);
        let hashes = |all: &BTreeMap<_, (Vec<u8>, _)>| {
            Vec::from_iter(all.iter().map(|(path, it)| (PathBuf::clone(path), it.0.clone())))
        };
        assert!(rebuilt.is_none_or(|it| hashes(&it) == hashes(&before)), "as a cold build");
        sites::retitle(&scenarios[(2 * round + 1) * SCENARIOS / (2 * ROUNDS)], "Edited: ");
        again.build(&out);
        let after = published(&out);
        let changed = after.iter().filter(|(path, file)| before[*path] != **file);
        let changed =
            changed.inspect(|(path, file)| assert_ne!(before[*path].0, file.0, "{path:?}"));
        println!("An edit rewrote {} of {} files", changed.count(), after.len());
        rebuilt = Some(after);

        plain.build_afresh(&out);
        if round == 0 {
            let (pages, bytes) = hugo::make(&hugo_site, &out);
            println!("Hugo gets {pages} pages of {} KB on average", bytes / pages / 1000);
        }
        hugo.build_afresh(&out);
    }
    let [yardstick, ..] = spread(hugo.seconds.clone());
    for Contender { name, seconds, mebibytes, .. } in [whole, again, plain, hugo] {
        let [median, least, most] = spread(seconds);
        let share = median / yardstick;
        println!(
            "{name:<28} {median:>6.2} s ({least:.2} to {most:.2})  {share:.2} of Hugo  {mebibytes:>5} MiB"
        );
    }
}

fn main() {
    let parts = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |name: &str| parts.is_empty() || parts.iter().any(|part| part == name);
    let scratch = tempfile::tempdir().unwrap();
    println!("{} cores", thread::available_parallelism().unwrap());
    if is_wanted("preview") {
        let [median, least, most] = spread(preview::saves(&scratch.path().join("ours")));
        println!("A save shows in the preview after {median:.0} ms ({least:.0} to {most:.0})");
    }
    if is_wanted("builds") {
        let version = Command::new("hugo").arg("version").output().expect("hugo is on the PATH");
        print!("{}", String::from_utf8_lossy(&version.stdout));
        compare(scratch.path());
    }
}
