//! The command line: what goes to which stream, and the exit status.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::site::*;
use crate::support::*;

const FILE: &str = "content/basics/first.md";

#[test]
fn wrong_usage_is_status_two() {
    let site = Site::of(&[]);
    for arguments in [&[][..], &["bulid"], &["run"], &["build", "--out"], &["check", "--json"]] {
        let outcome = site.run(arguments);
        assert_eq!((outcome.status, &*outcome.out), (Some(2), ""), "{arguments:?}");
        assert_has(&outcome.err, &["--help"]);
    }
}

#[test]
fn help_and_version_succeed() {
    let site = Site::of(&[]);
    assert_has(&site.succeeds(&["--help"]).out, &["build", "check", "run"]);
    assert_has(&site.succeeds(&["--version"]).out, &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn the_program_and_each_playground_come_with_their_notices() {
    let site = Site::with(&lesson());
    let imbl = ["imbl, imbl-sized-chunks", "Mozilla Public License Version 2.0"];
    let printed = site.succeeds(&["licences"]).out;
    assert_has(&printed, &imbl);
    assert_has(&printed, &["SIL OPEN FONT LICENSE", "Bitstream Vera", "js/vendor/ufuzzy.js"]);
    assert_has(printed.split_once("# The grammars").unwrap().1, &["TOML", "Copyright"]);
    let files = site.build();
    assert_has(&files["playground/notices.txt"], &imbl);
    assert_has(&files["playground/index.html"], &["href=\"../playground/notices.txt\""]);
}

#[test]
fn faults_in_the_environment_are_status_one() {
    let site = Site::with(&lesson());
    site.fails(&["build", "nowhere"], &["nowhere/content"]);
    site.fails(&["run", "none.md"], &["none.md", "cannot read"]);
    site.fails(&["run", "content"], &["content", "cannot read"]);
    site.fails(&["build", "--base-url", "example.org"], &["https://"]);
    site.write("latin.md", b"+++\ntitle = 'Caf\xe9'\n+++\n");
    site.fails(&["run", "latin.md"], &["latin.md:2:13", "UTF-8"]);
    site.write("large.md", lesson() + &"é".repeat(1 << 21));
    site.fails(&["run", "large.md"], &["1 MiB"]);
    site.write("large.md", lesson() + "x" + &"é".repeat(1 << 21));
    site.fails(&["run", "large.md"], &["1 MiB"]);
}

#[test]
fn check_writes_nothing_and_names_every_faulty_file() {
    let site = Site::with(&lesson());
    assert_eq!(site.succeeds(&["check"]).err, "");
    assert_eq!(Vec::from_iter(files_in(&site.path("")).into_keys()), [FILE, "stepmark.toml"]);
    site.write(FILE, lesson().replace("hw=1", "hw=2"));
    site.write("content/basics/second.md", lesson().replace("shop send", "shop sned"));
    let outcome = site.fails(&["check"], &["first.md:9:17", "second.md:8:6"]);
    assert_lacks(&outcome.err, &["\u{1b}"]);
}

#[test]
fn warnings_go_to_standard_error_and_stop_nothing() {
    let site = Site::with(&scenario(&[PAY], "pay commit"));
    for arguments in [&["build"][..], &["check"], &["run", FILE, "--json"]] {
        let outcome = site.succeeds(arguments);
        assert_has(&outcome.err, &["warning:", "first.md:8:1"]);
        assert_lacks(&outcome.out, &["warning:"]);
    }
}

#[test]
fn run_prints_every_run_and_needs_no_site() {
    let out = Site::of(&[("a.md", &lesson())]).succeeds(&["run", "a.md"]).out;
    assert_has(&out, &["A send", "Another send", "What if not?", "shop", "broker-1", "t+0.0"]);
}

#[test]
fn run_can_print_one_variant() {
    let site = Site::with(&lesson());
    let out = site.succeeds(&["run", FILE, "--variant", "idle"]).out;
    assert_has(&out, &["What if not?"]);
    assert_lacks(&out, &["Another send"]);
    let out = site.succeeds(&["run", FILE, "--variant", "idle", "--json"]).out;
    let trace: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(column(&trace["runs"], "variant"), json!(["idle"]));
    site.fails(&["run", FILE, "--variant", "idel"], &["did you mean `idle`?"]);
}

#[test]
fn the_json_has_the_subjects_and_fields_of_expectations() {
    let out = Site::with(&lesson()).succeeds(&["run", FILE, "--json"]).out;
    let trace: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((&trace["title"], &trace["kafka"]), (&json!("Test"), &json!("4.3.1")));
    let run = &trace["runs"][0];
    assert_eq!(run["start"]["orders-0"]["hw"], 0);
    assert_eq!(column(&run["records"], "value"), json!(["a", "b"]));
    assert_eq!(column(&run["records"], "offset"), json!([0, 1]));
    assert_eq!(column(&run["steps"], "key"), json!([false, true]));
    let state = &run["steps"][1]["state"];
    assert_eq!(state["orders-0"]["hw"], 2);
    assert_eq!(state["orders-0"]["leader"], "broker-1");
    assert_eq!(state["orders-0 broker-2"]["leo"], 2);
    assert_eq!(state["shop"]["acked"]["count"], 2);
}

#[test]
fn run_shows_the_trace_that_led_to_a_failed_expectation() {
    let site = Site::with(&lesson().replace("hw=1", "hw=2"));
    assert_has(&site.fails(&["run", FILE], &["first.md:9:17"]).out, &["A send"]);
}

#[test]
fn a_reader_that_leaves_changes_no_exit_status() {
    for (hw, status) in [(500, 0), (1, 1)] {
        let script = format!("shop send orders v count=500 every=1s\nexpect orders-0 hw={hw}");
        let site = Site::with(&scenario(&[ORDERS, SHOP], &script));
        let mut command = site.command(&["run", FILE]);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert_eq!(output.stderr.is_empty(), status == 0);
    }
}
