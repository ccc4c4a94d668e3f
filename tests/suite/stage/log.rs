//! The log picture: that it fits its rooms, and that what it says is true of the run.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use roxmltree::Document;
use serde_json::Value;

use super::{all, built, has, tags, text};
use crate::random::{config, filled, playable};
use crate::site::Site;
use crate::support::*;

/// Writes each step's log, wide and then narrow, on a line of its own.
const TEMPLATE: &str = r#"{% for step in scenario.steps %}<i id="{{ step.id }}"></i><i id="step-{{ step.number }}"></i>
{% for picture in step.pictures %}{% if picture.name == "log" %}
@{{ picture.wide_html | safe }}
@{{ picture.narrow_html | safe }}
{% endif %}{% endfor %}{% endfor %}"#;

/// On a page and then in an embed.
const ROOMS: [(i32, i32); 4] = [(672, 380), (296, 380), (672, 300), (296, 270)];

/// For each room, each step's picture. And the trace.
fn drawn(scenario: &str) -> ([Vec<String>; 4], Value) {
    let site = Site::with(scenario);
    site.write("templates/embed.html", TEMPLATE);
    site.write("templates/scenario/player.html", TEMPLATE);
    let files = site.build();
    let room = |nth: usize| {
        let page = &files[["scenarios/first/index.html", "embed/first/index.html"][nth / 2]];
        let pictures = page.lines().filter_map(|line| line.trim().strip_prefix('@'));
        pictures.skip(nth % 2).step_by(2).map(str::to_owned).collect()
    };
    (std::array::from_fn(room), serde_json::from_str(&files["scenarios/first/trace.json"]).unwrap())
}

#[track_caller]
fn assert_fit(rooms: &[Vec<String>; 4]) {
    for (pictures, (width, height)) in rooms.iter().zip(ROOMS) {
        let size = |svg: &String| {
            let document = Document::parse(svg).unwrap();
            let number =
                |name| document.root_element().attribute(name).unwrap().parse::<i32>().unwrap();
            for line in tags(document.root(), "text") {
                let [x, y] =
                    ["x", "y"].map(|name| line.attribute(name).unwrap().parse::<i32>().unwrap());
                assert!(
                    (0..=width).contains(&x) && (0..=number("height")).contains(&y),
                    "{}",
                    text(line)
                );
            }
            (number("width"), number("height"))
        };
        let sizes = Vec::from_iter(BTreeSet::from_iter(pictures.iter().map(size)));
        assert!(matches!(sizes[..], [(own, high)] if own == width && high <= height), "{sizes:?}");
    }
}

/// The words drawn in the last step's wide picture, between bars.
pub fn last_words(setup: &[&str], steps: &[&str]) -> String {
    let body: String = steps.iter().map(|lines| step("Next", lines)).collect();
    let (rooms, _) = drawn(&document(setup, &body));
    assert_fit(&rooms);
    let picture = Document::parse(rooms[0].last().unwrap()).unwrap();
    tags(picture.root(), "text").map(|line| text(line) + "|").collect()
}

pub const MEMBER: &str =
    "[consumers.c]\ntopics = ['t']\ngroup.id = 'g'\nenable.auto.commit = false";

#[test]
fn a_reader_has_what_it_repeated_and_what_it_skipped() {
    let steps = [
        "p send t a b\nc poll\nc process\nc seek t-0 1\nc poll\nc process",
        "p send t d e\nc seek t-0 3\nc poll",
    ];
    let words = last_words(&["[topics.t]", "[producers.p]", MEMBER], &steps);
    assert_has(&words, &["|a|b ×2|skipped|e|", "position 4"]);
}

#[test]
fn a_poison_record_has_its_reader_stuck_and_the_exception() {
    let steps = ["p send t a poison=true\np send t b\nc poll"];
    let words = last_words(&["[topics.t]", "[producers.p]", MEMBER], &steps);
    assert_has(&words, &["stuck|unread", "|RecordDeserializationException|"]);
}

#[test]
fn an_offset_is_pending_until_its_transaction_ends_and_an_abort_leaves_no_output() {
    let setup =
        ["[topics.t]\n[topics.u]", "[producers.p]\n[producers.x]\ntransactional.id = 'x'", MEMBER];
    let open = "p send t a\nc poll\nx begin\nx forward c u\nx send-offsets c\nexpect group g t-0 pending=1";
    assert_has(&last_words(&setup, &[open]), &["pending 1", "transaction open"]);
    let words = last_words(&setup, &[open, "x abort\nc commit"]);
    assert!(words.contains("no output") && !words.contains("|pending"), "{words}");
}

#[test]
fn a_truncation_has_its_epochs_and_its_exchange() {
    let steps = [
        "p send t a\nhold replication\np send t b",
        "broker-1 crash\nallow replication\nwait 15s\np send t c",
        "broker-1 start",
    ];
    let words = last_words(&["[topics.t]", "[producers.p]\nacks = 1"], &steps);
    assert_has(
        &words,
        &["1|epoch 1|c|", "1|epoch 0|b|", "epoch 0 ends at 1", "acknowledged, then lost|b|"],
    );
}

#[test]
fn the_preferred_leader_is_named_where_it_is_elected() {
    let steps = ["broker-1 stop", "broker-1 start", "admin elect t-0 preferred"];
    assert_has(
        &last_words(&["[topics.t]\nrecords = 1"], &steps),
        &["broker-1|leader|0|r0|preferred"],
    );
}

#[test]
fn retention_is_shown_against_its_limits() {
    let setup = ["[topics.t]\nretention.ms = 36000000\nretention.bytes = 1048576", "[producers.p]"];
    let words = last_words(&setup, &["p send t a size=300KiB", "wait 4h"]);
    assert_has(
        &words,
        &["retention.ms 10 h|oldest segment: 6 h left", "retention.bytes 1.0 MiB|holds 300 KiB"],
    );
}

#[test]
fn a_table_of_keys_has_the_latest_value_of_each_that_was_not_deleted() {
    let setup = [
        "[topics.t]\ncleanup.policy = 'compact'",
        "[producers.p]",
        "[consumers.c]\ntopics = ['t']",
    ];
    let steps = ["p send t a b key=k\np send t d key=l\nc poll", "p send t null key=l\nc poll"];
    let words = last_words(&setup, &steps);
    assert!(words.contains("its table|k: b|c|"), "{words}");
}

#[test]
fn runs_that_end_differently_have_different_thumbnails() {
    let thumbnail = |lines: &str| {
        let body = step("End {show=log}", &format!("p send t a b\n{lines}"));
        let files = Site::with(&document(&["[topics.t]", "[producers.p]", MEMBER], &body)).build();
        let drawn = regex::Regex::new(r#"<svg[^>]*width="192".*?</svg>"#).unwrap();
        drawn.find(&files["index.html"]).unwrap().as_str().to_owned()
    };
    let endings =
        ["c poll", "c poll\nc commit", "c seek t-0 1\nc poll", "c poll\nc seek t-0 0\nc poll"];
    assert_eq!(BTreeSet::from(endings.map(thumbnail)).len(), endings.len());
}

#[test]
fn at_the_limits_every_target_keeps_its_ring() {
    let reader = |nth| {
        format!(
            "[consumers.a-consumer-with-a-long-name-{nth}]\ntopics = ['long']\nauto.offset.reset = 'earliest'\n"
        )
    };
    let readers: String = (0..20).map(reader).collect();
    let setup = [
        "[cluster]\nbrokers = 12",
        "[topics.t]\npartitions = 255\n[topics.long]\nrecords = 900\nreplication-factor = 12",
        "[producers.p]",
        &readers,
    ];
    let steps = [
        ("p send t a count=40 keys=40", "t-254 hw"),
        ("p send t-150 b", "t-150 leader-epoch"),
        ("a-consumer-with-a-long-name-17 poll", "a-consumer-with-a-long-name-17 long-0 position"),
        ("broker-2 stop", "long-0 broker-9"),
        ("p send long c", "long-0 456"),
        ("p send t-3 d", "p acked"),
    ];
    let words = "A callout of sixty characters, which is all that one may be.";
    let pointing =
        |(lines, target)| step("Next {show=log}", &format!("{lines}\npoint {target} \"{words}\""));
    let (rooms, _) = drawn(&document(&setup, &steps.map(pointing).concat()));
    assert_fit(&rooms);
    for svg in rooms.iter().flatten() {
        assert_eq!(all(Document::parse(svg).unwrap().root(), "ring").count(), 1, "{svg}");
    }
}

#[test]
fn long_names_stay_apart_in_the_picture_and_in_the_panels() {
    let worker = |name| {
        format!(
            "[share-consumers.the-busy-worker-of-the-night-shift-{name}]\ntopics = ['t']\ngroup.id = 's'\n"
        )
    };
    let setup = [
        "[topics.t]",
        "[producers.p]",
        "[groups.s]\nshare.auto.offset.reset = 'earliest'",
        &worker("a"),
        &worker("b"),
    ];
    let lines = "p send t x\nthe-busy-worker-of-the-night-shift-a poll\np send t y\nthe-busy-worker-of-the-night-shift-b poll";
    let (page, _) = built(&scenario(&setup, lines));
    let mut count = 0;
    for svg in regex::Regex::new("<svg.*?</svg>").unwrap().find_iter(&page) {
        let picture = Document::parse(svg.as_str()).unwrap();
        let is_name = |line: &roxmltree::Node| has(*line, "held") || has(*line, "name");
        let names = tags(picture.root(), "text").filter(is_name).map(text);
        if let [first, second] = &Vec::from_iter(names.filter(|name| name.contains('…')))[..] {
            assert_ne!(first, second);
            count += 1;
        }
    }
    assert!(count >= 4, "the picture and the share panel, each in two widths, but found {count}");
}

const SETUP: &str = "[cluster]\nbrokers = 3
[topics.t]\nrecords = {0|3|29}\n{|cleanup.policy = 'compact'|retention.ms = 60000}
[producers.p]\nacks = {1|'all'}
[producers.x]\ntransactional.id = 'x'
[consumers.a]\ntopics = ['t']\ngroup.id = 'g'\nenable.auto.commit = false\nauto.offset.reset = 'earliest'
[consumers.b]\ntopics = ['t']\nisolation.level = {'read_committed'|'read_uncommitted'}
[share-consumers.w]\ntopics = ['t']\ngroup.id = 's'\nstart = {true|false}";

const STEPS: &[&str] = &[
    "p send t {a key=k|b c d key=l|v count=40 keys=40}",
    "x begin\nx send t u key=k{||\nx commit|\nx abort}",
    "{a|b|w} poll",
    "a poll\na {commit|process|seek t-0 beginning}",
    "{a|b} {stall|resume|stop|start|crash}{|\nwait 10m}",
    "broker-{1|2} {crash|crash lose=2|stop}{|\nwait 15s}",
    "broker-{1|2} start",
    "{hold|allow} replication",
    "admin delete-records t-0 before={1|3}",
];

/// The subject and the field in `trace.json` that a flag stands for.
fn field_of(flag: &str) -> (String, &str) {
    match flag.split_once(':') {
        Some(("position", reader)) => (format!("{reader} t-0"), "position"),
        Some((field, group)) => (format!("group {group} t-0"), field),
        None if flag.starts_with("sp") => ("group s t-0".to_owned(), flag),
        None => ("t-0".to_owned(), flag),
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn it_fits_and_its_flags_and_cells_are_those_of_the_trace(
        setup in filled(SETUP),
        steps in prop::collection::vec(select(STEPS).prop_flat_map(filled), 4..10),
    ) {
        let script = playable(&setup, &steps)?;
        let (rooms, trace) = drawn(&script);
        assert_fit(&rooms);
        let played = trace["runs"][0]["steps"].as_array().unwrap();
        let mut flags = 0;
        for (svg, state) in rooms.iter().flat_map(|room| room.iter().zip(played)).map(|(svg, step)| (svg, &step["state"])) {
            let picture = Document::parse(svg).unwrap();
            for flag in all(picture.root(), "flag") {
                let shown = tags(flag, "tspan").next().map(text).unwrap();
                for (subject, field) in flag.attribute("data-flag").unwrap().split(' ').map(field_of) {
                    prop_assert_eq!(&state[&subject][field].to_string(), &shown, "{} {}\n{}", subject, field, script);
                    flags += 1;
                }
            }
            let Some(hw) = state["t-0"]["hw"].as_i64() else { continue };
            for cell in all(picture.root(), "cell").filter(|cell| cell.has_attribute("data-record")) {
                let offset = all(cell, "offset").next().map_or(-1, |offset| text(offset).parse().unwrap());
                prop_assert!(offset < hw || has(cell, "unreplicated"), "offset {}\n{}", offset, script);
            }
        }
        prop_assert!(flags > 0);
    }
}
