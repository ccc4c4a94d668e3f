//! Times an hour of steady traffic with a rebalance: `cargo bench --bench traffic`.
//!
//! Needs GNU `time` on the PATH.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const ROUNDS: usize = 3;

fn scenario(rate: u32) -> String {
    let member = |nth| format!("[consumers.pod-{nth}]\ntopics = ['t']\ngroup.id = 'g'\n");
    let polls = |nth| format!("pod-{nth} keep-polling rate={}/s\n", rate / 4);
    let (members, polls): (String, String) = (1..=6).map(|nth| (member(nth), polls(nth))).unzip();
    format!(
        "+++\ntitle = 'An hour'\n[cluster]\ncoordinators = 'on-brokers'\n[topics.t]\npartitions = 24\n\
         [producers.p]\n{members}+++\n\
         ## Steady\n```kafka\n{polls}p keep-sending t rate={rate}/s keys=10000\nwait 30m\n```\n\
         ```chart\ngroup g lag\n```\n\
         ## A member dies\n```kafka\npod-6 crash\nwait 30m\nexpect group g members.count=5\n```\n"
    )
}

/// Seconds on the wall and in user mode, and the peak memory in KiB.
fn time(arguments: [&str; 2], site: &Path) -> Vec<f64> {
    // A second build would take the first one's results.
    _ = fs::remove_dir_all(site.join("public"));
    let output = Command::new("time")
        .args(["-f", "%e %U %M", env!("CARGO_BIN_EXE_stepmark")])
        .args(arguments)
        .current_dir(site)
        .stdout(Stdio::null())
        .output()
        .expect("GNU time runs");
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{told}");
    told.lines().last().unwrap().split(' ').map(|number| number.parse().unwrap()).collect()
}

fn main() {
    let site = Path::new(env!("CARGO_TARGET_TMPDIR")).join("traffic");
    fs::create_dir_all(site.join("content/module")).unwrap();
    println!(
        "| Records a second | Command | Time | In user mode | Memory |\n|--:|---|--:|--:|--:|"
    );
    for rate in [500, 5000] {
        fs::write(site.join("content/module/hour.md"), scenario(rate)).unwrap();
        for arguments in [["run", "content/module/hour.md"], ["build", "."]] {
            let mut rounds = [(); ROUNDS].map(|()| time(arguments, &site));
            rounds.sort_by(|one, other| one[0].total_cmp(&other[0]));
            let [wall, user, memory] = rounds[ROUNDS / 2][..] else {
                panic!("it prints three numbers")
            };
            println!(
                "| {rate} | `{}` | {wall:.1} s | {user:.1} s | {:.0} MiB |",
                arguments[0],
                memory / 1024.0
            );
        }
    }
}
