//! The lead picture away from its own page: figures, cards and exports.

use std::fs;

use crate::html;
use crate::site::*;
use crate::support::*;

const FILE: &str = "content/basics/first.md";

fn story() -> String {
    let steps = [
        step("Send {#send}", "shop send orders a\npoint orders-0 'Stored <once>.'"),
        step("Stop {#stop show=map}", "broker-1 stop\npoint broker-1 'It stops.'"),
        step("If not {#idle .variant from=stop}", "shop send orders b\npoint orders-0 'Two.'"),
    ];
    document(&["show = 'log'", ORDERS, SHOP], &steps.concat())
}

fn with_figure(name: &str) -> Site {
    let site = Site::with(&story());
    site.write("content/about.md", format!("+++\ntitle = 'About'\n+++\n```figure\n{name}\n```\n"));
    site
}

fn figure(name: &str) -> String {
    html::inside(&with_figure(name).build()["about/index.html"], "<figure", "</figure>").to_owned()
}

fn export(format: &str, flags: &[&str]) -> String {
    let (site, out) = (Site::with(&story()), format!("export.{format}"));
    site.succeeds(&[&["export", FILE, "--format", format, "--out", &out], flags].concat());
    fs::read_to_string(site.path(&out)).unwrap()
}

/// A picture's text equivalent, which opens with its callout.
fn words(svg: &str) -> &str {
    html::inside(svg, "<desc", "</desc>")
}

#[test]
fn a_figure_is_the_lead_picture_of_a_step_of_any_run() {
    assert_has(&figure("first"), &["It stops.", "first/index.html#stop"]);
    assert_has(&figure("first#send"), &["Stored &lt;once&gt;.", "first/index.html#send"]);
    assert_has(&figure("first/idle"), &["Two.", "first/idle/index.html#idle"]);
    assert_has(&figure(" first / idle #send "), &["Stored", "first/idle/index.html#send"]);
    assert_eq!(figure("first#send show=log"), figure("first#send"));
    assert_ne!(figure("first#send show=map"), figure("first#send"));
}

#[test]
fn a_figure_that_names_nothing_gets_a_suggestion() {
    for (name, hint) in [
        ("frist", "`first`"),
        ("first/idel", "`idle`"),
        ("first/idle#stop", "unknown step `stop`"),
        ("first show=tape", "`map`, `log` or `timeline`"),
    ] {
        with_figure(name).fails(&["build"], &["about.md:4", hint]);
    }
}

#[test]
fn an_export_has_the_lead_picture_or_the_one_asked_for() {
    let [own, map, log, timeline] =
        [&[][..], &["--show", "map"], &["--show", "log"], &["--show", "timeline"]]
            .map(|flags| export("svg", flags));
    assert_eq!(own, map);
    assert!(words(&map) != words(&log) && words(&log) != words(&timeline));
    for svg in [&map, &log, &timeline] {
        assert_has(words(svg), &["It stops. ", "broker-2"]);
    }
    assert_ne!(export("md", &[]), export("md", &["--show", "timeline"]));
    assert_ne!(export("html", &[]), export("html", &["--show", "timeline"]));
}

#[test]
fn an_export_has_the_panels_only_when_asked() {
    let (lead, all) = (export("svg", &[]), export("svg", &["--panels"]));
    assert!(words(&all).starts_with(words(&lead)) && words(&all) != words(&lead));
}

#[test]
fn a_what_if_card_shows_how_its_run_ends() {
    let files = Site::with(&story()).build();
    let cards = |page: &str| html::inside(&files[page], "class=\"cards\"", "</section>").to_owned();
    assert_has(&cards("scenarios/first/index.html"), &["aria-label=\"Two. "]);
    assert_has(&cards("scenarios/first/idle/index.html"), &["aria-label=\"It stops. "]);
}
