//! A site in a temporary folder, and the binary that builds it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::*;

pub type Files = BTreeMap<String, String>;

pub struct Site(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// Two steps and a variant.
pub fn lesson() -> String {
    let body = step("A send {#send}", "shop send orders a\nexpect orders-0 hw=1")
        + &step("Another send {.key}", "shop send orders b")
        + &step("What if not? {#idle .variant from=another-send}", "wait 1s");
    document(&[ORDERS, SHOP], &body)
}

/// Every file below a folder, by its path there.
pub fn files_in(folder: &Path) -> Files {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        (name, String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

#[track_caller]
pub fn assert_same_files(left: &Files, right: &Files) {
    assert_eq!(left.keys().collect::<Vec<_>>(), right.keys().collect::<Vec<_>>());
    for (name, text) in left {
        assert!(*text == right[name], "{name} differs");
    }
}

impl Site {
    pub fn of(files: &[(&str, &str)]) -> Site {
        let site = Site::empty();
        // Pictures and copies take a debug build long, so a test that needs them asks.
        site.write("stepmark.toml", "social-cards = false\ndownloads = false");
        files.iter().for_each(|(name, text)| site.write(name, text));
        site
    }

    pub fn empty() -> Site {
        Site(TempDir::new().unwrap())
    }

    /// A site whose one scenario is `basics/first`.
    pub fn with(scenario: &str) -> Site {
        Site::of(&[("content/basics/first.md", scenario)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stepmark"));
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Outcome { status: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &[&str]) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "\n{}", outcome.err);
        outcome
    }

    /// Asserts exit status 1 and these phrases on standard error.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], phrases: &[&str]) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(1), "{arguments:?}\n{}{}", outcome.out, outcome.err);
        assert_has(&outcome.err.replace('\\', "/"), phrases);
        outcome
    }

    #[track_caller]
    pub fn build(&self) -> Files {
        self.succeeds(&["build"]);
        self.output()
    }

    pub fn output(&self) -> Files {
        files_in(&self.path("public"))
    }
}
