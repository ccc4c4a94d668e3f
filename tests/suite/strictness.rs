//! What a site may have in it, what is written over, and the flags that make CI stricter.

use std::fs;

use crate::site::*;
use crate::support::*;

const FIRST: &str = "content/basics/first.md";

#[test]
fn links_that_a_browser_follows_build() {
    let prose = "<a name=x></a><span id='y'></span>\n\n[x](#x) [y](#y) [top](#top) \
                 [word](first.md#:~:text=a%2Cb) [both](#send:~:text=send) [module](_index.md)\n";
    let site = Site::of(&[("content/my module/first.md", &(lesson() + prose))]);
    let output = site.build();
    assert_has(
        &output["scenarios/first/idle/index.html"],
        &["index.html#:~:text=a%2Cb\"", "#send:~:text=send\"", "#sm-module-my.module\""],
    );
    assert_has(&output["index.html"], &["id=\"sm-module-my.module\"", "My module"]);
    site.succeeds(&["new", "my module/second"]);
}

#[test]
fn every_address_in_html_is_rewritten() {
    let html = "<img src=a.png\n  srcset='a.png 1x, a.png 2x'>\n\n<IMG SRC=gone.png>\n";
    let site = Site::of(&[("content/about.md", html), ("content/a.png", "")]);
    assert_has(&site.succeeds(&["build"]).err, &["warning", "gone.png"]);
    assert_has(
        &site.output()["about/index.html"],
        &["src=\"../media/a.png\"", "srcset=\"../media/a.png 1x, ../media/a.png 2x\""],
    );
}

#[test]
fn only_the_first_of_two_footnotes_shows() {
    let page = "A[^1]\n\n[^1]: Earlier\n\n[^1]: Later\n";
    let html = &Site::of(&[("content/about.md", page)]).build()["about/index.html"];
    assert_has(html, &["Earlier"]);
    assert_lacks(html, &["Later"]);
}

#[test]
fn a_module_s_draft_says_what_it_leaves_published() {
    let site = Site::with(&lesson());
    site.write("content/basics/_index.md", "+++\ndraft = true\n+++\n");
    assert_has(&site.succeeds(&["check"]).err, &["_index.md:2:1", "its scenarios are published"]);
}

#[test]
fn the_base_url_is_encoded_once_and_a_language_is_a_tag() {
    let site = Site::with(&lesson());
    site.write("stepmark.toml", "social-cards = false\ndownloads = false\nlanguage = 'en.'");
    let outcome = site.succeeds(&["build", "--base-url", "https://example.org/a%20b/кафка/"]);
    assert_has(&outcome.err, &["stepmark.toml:3:12", "`language` cannot be `en.`"]);
    let output = site.output();
    assert_has(&output["sitemap.xml"], &["org/a%20b/%D0%BA%D0%B0%D1%84%D0%BA%D0%B0/index.html"]);
    assert_has(&output["index.html"], &["<html lang=\"en\""]);
    site.write("stepmark.toml", "social-cards = false\ndownloads = false\nlanguage = 'pt_BR'");
    assert_has(&site.build()["index.html"], &["<html lang=\"pt-BR\""]);
}

#[test]
fn an_export_replaces_only_an_export() {
    let site = Site::with(&scenario(&[], "wait 1s"));
    for format in ["md", "html", "svg", "png", "epub"] {
        let out = format!("README.{format}");
        let export = ["export", FIRST, "--format", format, "--out", &out];
        site.write(FIRST, scenario(&[], "wait 1s"));
        site.write(&out, "# Mine");
        site.fails(&export, &["no earlier export", "--force"]);
        assert_eq!(fs::read_to_string(site.path(&out)).unwrap(), "# Mine");
        site.succeeds(&[&export[..], &["--force"]].concat());
        let earlier = fs::read(site.path(&out)).unwrap();
        site.write(FIRST, scenario(&[], "wait 2s"));
        site.succeeds(&export);
        assert_ne!(fs::read(site.path(&out)).unwrap(), earlier);
    }
    site.write("notes-pictures/only.png", "mine");
    site.fails(&["export", FIRST, "--format", "md", "--out", "notes.md"], &["only.png"]);
    assert!(!site.path("notes.md").exists());
}

#[cfg(unix)]
#[test]
fn a_start_that_fails_leaves_no_file_and_can_be_tried_again() {
    for blocks in [0, 2] {
        let site = Site::empty();
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" init .");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_stepmark")]).current_dir(site.path(""));
        assert_eq!(shell.output().unwrap().status.code(), Some(1));
        assert_eq!(files_in(&site.path("")), Files::new());
        site.succeeds(&["init", "."]);
    }
}

#[test]
fn letters_that_a_png_cannot_show_are_warned_of() {
    let site = Site::with(&scenario(&[], "wait 1s").replace("Test", "Кафка 入門"));
    let told = ["first.md:2:16", "boxes for 入 and 門"];
    assert_has(&site.succeeds(&["export", FIRST, "--format", "png", "--out", "a.png"]).err, &told);
    assert_has(&site.succeeds(&["export", FIRST, "--format", "md", "--out", "a.md"]).err, &told);
    assert_eq!(site.succeeds(&["check"]).err, "");
    site.write("stepmark.toml", "");
    assert_has(&site.succeeds(&["check"]).err, &told);
}

#[test]
fn warnings_can_be_denied() {
    let site = Site::with(&lesson());
    site.succeeds(&["check", "--deny-warnings"]);
    site.write(FIRST, scenario(&[SHOP, "client.id = 'shop'"], "wait 1s"));
    for command in ["check", "build"] {
        site.fails(&[command, "--deny-warnings"], &["ignores `client.id`", "warnings are denied"]);
    }
    assert!(!site.path("public").exists());
}

#[test]
fn a_mark_can_be_required() {
    let site = Site::of(&[
        (FIRST, include_str!("../../content/share-groups/share-gap.md")),
        (
            "content/basics/first.kafka.json",
            include_str!("../../content/share-groups/share-gap.kafka.json"),
        ),
    ]);
    site.succeeds(&["check", "--require-checked"]);
    fs::remove_file(site.path("content/basics/first.kafka.json")).unwrap();
    site.succeeds(&["check", "--deny-warnings"]);
    for command in ["check", "build"] {
        site.fails(&[command, "--require-checked"], &["first.md:", "not checked against Kafka"]);
    }
    assert!(!site.path("public").exists());

    site.write(FIRST, lesson().replacen("title", "model-only = { idle = 'Why.' }\ntitle", 1));
    assert_lacks(&site.fails(&["check", "--require-checked"], &["not checked"]).err, &["idle"]);
    site.write(FIRST, lesson().replacen("title", "model-only = 'Why.'\ntitle", 1));
    site.succeeds(&["build", "--require-checked"]);
}

#[test]
fn a_build_waits_for_the_lock_file_of_another() {
    let site = Site::with(&lesson());
    site.build();
    let lock = fs::File::open(site.path("public/.stepmark-files.lock")).unwrap();
    lock.lock().unwrap();
    site.write(FIRST, lesson().replace("Test", "Changed"));
    let mut build = site.command(&["build"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    // A check does the same work without the lock, so the build has had its time.
    site.succeeds(&["check"]);
    site.succeeds(&["check"]);
    assert!(build.try_wait().unwrap().is_none());
    drop(lock);
    assert!(build.wait().unwrap().success());
    assert_has(&site.output()["index.html"], &["Changed"]);
}
