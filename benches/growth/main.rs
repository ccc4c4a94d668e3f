//! Times each shape of scenario at a size and at ten times that: `cargo bench --bench growth`.
//!
//! Words after `--` choose shapes, and `STEPMARK` names another binary. Needs GNU `time` on the PATH.

mod shapes;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use shapes::{SHAPES, Shape};

const COMMANDS: [&str; 3] = ["run", "check", "build"];
/// `time` counts in hundredths of a second, so a quick command is repeated for about this long.
const SECONDS: f64 = 0.5;

/// Leaves the site in Cargo's folder, where a profiler can be pointed at it.
fn site(shape: &Shape, size: usize) -> PathBuf {
    let site = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{size}", shape.name));
    fs::create_dir_all(site.join("content/module")).unwrap();
    fs::write(site.join("stepmark.toml"), "").unwrap();
    fs::write(site.join("content/module/shape.md"), (shape.text)(size)).unwrap();
    site
}

/// The mean time in user mode, which other work on the machine hardly changes.
fn time(command: &str, site: &Path, rounds: usize) -> f64 {
    let binary = env::var("STEPMARK").unwrap_or(env!("CARGO_BIN_EXE_stepmark").to_owned());
    let script = r#"for round in $(seq "$0"); do rm -rf public; "$@" || exit; done"#;
    let output = Command::new("time")
        .args(["-f", "%U", "sh", "-c", script, &rounds.to_string()])
        .arg(fs::canonicalize(binary).expect("STEPMARK is a path"))
        .args([command, if command == "run" { "content/module/shape.md" } else { "." }])
        .current_dir(site)
        .stdout(Stdio::null())
        .output()
        .expect("GNU time runs");
    _ = fs::remove_dir_all(site.join("public"));
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {told}", site.display());
    told.lines().last().unwrap().parse::<f64>().unwrap() / rounds as f64
}

fn seconds(command: &str, site: &Path) -> f64 {
    match time(command, site, 1) {
        once if once >= SECONDS => once,
        once => time(command, site, (SECONDS / once.max(0.01)).ceil() as usize),
    }
}

fn main() {
    let wanted: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Shape | `{}` |\n|---|--:|--:|--:|", COMMANDS.join("` | `"));
    let is_wanted =
        |shape: &&Shape| wanted.is_empty() || wanted.iter().any(|name| name == shape.name);
    for shape in SHAPES.iter().filter(is_wanted) {
        let sites = [shape.size, 10 * shape.size].map(|size| site(shape, size));
        let cells = COMMANDS.map(|command| {
            let [small, large] = sites.each_ref().map(|site| seconds(command, site));
            format!("{large:.2} s, ×{:.1}", large / small)
        });
        println!("| `{}` | {} |", shape.name, cells.join(" | "));
    }
}
