//! The map, as a template gets it: true to `trace.json`, within its room, and still from step to step.

use proptest::prelude::*;
use proptest::sample::select;
use roxmltree::{Document, Node};
use serde_json::Value;

use super::{Faults, all, has, tags, text};
use crate::random::{config, filled, playable};
use crate::site::Site;

/// Widths and heights: on a page, then in an embed.
const ROOMS: [(f64, f64); 4] = [(672.0, 380.0), (296.0, 380.0), (672.0, 300.0), (296.0, 270.0)];

const TEMPLATE: &str = r#"{% for step in scenario.steps %}<i id="{{ step.id }}"></i>
{% for picture in step.pictures %}{% if picture.name == "map" %}
@@{{ picture.wide_html | safe }}@@{{ picture.narrow_html | safe }}@@{% endif %}{% endfor %}{% endfor %}"#;

/// For each room, each step's map.
struct Maps {
    rooms: Vec<Vec<String>>,
    trace: Value,
}

fn maps(scenario: &str) -> Maps {
    let site = Site::with(scenario);
    site.write("templates/embed.html", TEMPLATE);
    site.write("templates/scenario/player.html", TEMPLATE);
    let files = site.build();
    let mut rooms = Vec::new();
    for page in ["scenarios/first/index.html", "embed/first/index.html"] {
        let parts: Vec<&str> = files[page].split("@@").collect();
        rooms.extend(
            [1, 2]
                .map(|nth| parts.iter().skip(nth).step_by(3).map(|svg| svg.to_string()).collect()),
        );
    }
    Maps { rooms, trace: serde_json::from_str(&files["scenarios/first/trace.json"]).unwrap() }
}

fn scenario(setup: &str, steps: &[&str]) -> String {
    let step = |(nth, lines)| format!("\n## Step {nth} {{#s{nth}}}\n\n```kafka\n{lines}\n```\n");
    let steps: String = steps.iter().enumerate().map(step).collect();
    format!("+++\ntitle = 'Map'\nshow = 'map'\n{setup}\n+++\n{steps}")
}

fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

/// Left, top, right and bottom.
fn edges(rect: Node) -> [f64; 4] {
    let (x, y) = (number(rect, "x"), number(rect, "y"));
    [x, y, x + number(rect, "width"), y + number(rect, "height")]
}

fn bodies<'a>(root: Node<'a, 'a>, class: &'a str) -> Vec<[f64; 4]> {
    let body = |group: Node| group.children().find(|part| has(*part, "body")).map(edges);
    all(root, class).filter_map(body).collect()
}

fn overlap(one: [f64; 4], other: [f64; 4]) -> bool {
    one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3]
}

/// Each arrow's words, in the order drawn.
fn arrows(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let words = |trip| Vec::from_iter(tags(trip, "text").map(text)).join(" ");
    all(document.root_element(), "trip").map(words).collect()
}

impl Maps {
    fn misfits(&self) -> Faults {
        let mut faults = Faults::new();
        for (steps, (width, most)) in self.rooms.iter().zip(ROOMS) {
            assert_eq!(steps.len(), self.trace["runs"][0]["steps"].as_array().unwrap().len());
            let mut first = None;
            for (nth, svg) in steps.iter().enumerate() {
                let document = Document::parse(svg).unwrap();
                let root = document.root_element();
                let (height, boxes) = (number(root, "height"), bodies(root, "node"));
                let covers = [bodies(root, "callout"), bodies(root, "rider")].concat();
                let is_inside = |[left, top, right, bottom]: &[f64; 4]| {
                    *left >= 0.0 && *top >= 0.0 && *right <= width && *bottom <= height
                };
                let checks = [
                    (number(root, "width") == width && height <= most, "does not fit"),
                    (boxes.iter().chain(&covers).all(is_inside), "reaches out"),
                    (
                        *first.get_or_insert((height, boxes.clone())) == (height, boxes.clone()),
                        "moves",
                    ),
                    (
                        !covers.iter().any(|one| boxes.iter().any(|other| overlap(*one, *other))),
                        "covers a box",
                    ),
                    (all(root, "callout").count() == 1, "lacks its callout"),
                    (all(root, "trip").count() <= 6, "has too many arrows"),
                ];
                let failed = checks.iter().filter(|(holds, _)| !holds);
                faults.extend(
                    failed.map(|(_, fault)| format!("step {nth} at {width} × {most} {fault}")),
                );
            }
        }
        faults
    }

    /// For a run whose only partition is `t-0`.
    fn falsehoods(&self) -> Faults {
        let mut faults = Faults::new();
        for (svg, step) in
            self.rooms[0].iter().zip(self.trace["runs"][0]["steps"].as_array().unwrap())
        {
            let (document, state) = (Document::parse(svg).unwrap(), &step["state"]);
            for node in all(document.root_element(), "node") {
                let Some(name) =
                    all(node, "name").next().map(text).filter(|name| name.starts_with("broker-"))
                else {
                    continue;
                };
                let role = all(node, "role").next().map(text).unwrap();
                let is_down = state[&name]["state"] == "down";
                let leads = state["t-0"]["leader"] == *name;
                let in_isr = state["t-0"]["isr"].as_array().unwrap().contains(&name.clone().into());
                let is_true = has(node, "down") == is_down
                    && role.starts_with("down") == is_down
                    && role.starts_with("leader") == (leads && !is_down)
                    && (role != "in sync" || in_isr)
                    && (role != "out of sync" || !in_isr);
                let drawn: Vec<i64> = all(node, "cell")
                    .filter_map(|cell| cell.attribute("data-record")?.parse().ok())
                    .collect();
                let runs = state[format!("t-0 {name}")]["values"]["records"].as_array();
                let ids = |run: &Value| run[0].as_i64().unwrap()..=run[1].as_i64().unwrap();
                let log: Vec<i64> = runs.into_iter().flatten().flat_map(ids).collect();
                let has_them =
                    drawn.is_empty() || log.windows(drawn.len()).any(|part| part == drawn);
                if !is_true || !(is_down || has_them) {
                    faults.push(format!(
                        "{}: {name} is drawn as {role} with {drawn:?}, and has {log:?}",
                        step["id"]
                    ));
                }
            }
        }
        faults
    }
}

const SHOP: &str = "[topics.t]\n[producers.shop]\nacks = 1\n[consumers.c]\ntopics = ['t']";

#[test]
fn a_lost_answer_stops_at_a_cross_and_the_retry_follows() {
    let setup = format!("[cluster]\nbrokers = 1\n{SHOP}");
    let maps = maps(&scenario(&setup, &["lose response shop\nshop send t desk"]));
    let expected = ["desk 1 Produce", "2 answer lost", "desk 3 Produce again", "4 offset 1"];
    assert_eq!(arrows(&maps.rooms[0][0]), expected);
    assert_eq!(maps.rooms[0][0].matches(r#"class="cross""#).count(), 1);
    assert!(maps.rooms[1][0].contains("Message 2, broker-1 to shop: answer lost."));
}

#[test]
fn a_commit_whose_answer_is_lost_is_asked_for_again() {
    let setup = "[cluster]\nbrokers = 1\n[topics.t]\n[producers.x]\ntransactional.id = 'x'";
    let maps = maps(&scenario(setup, &["x begin\nx send t a", "lose response x EndTxn\nx commit"]));
    let drawn = arrows(&maps.rooms[0][1]);
    let words = ["EndTxn commit", "answer lost", "EndTxn again commit", "done"];
    let places = words.map(|words| drawn.iter().position(|arrow| arrow.ends_with(words)));
    assert!(places[0].is_some() && places.is_sorted(), "{drawn:?}");
}

#[test]
fn a_held_fetch_waits_at_its_gate_until_it_is_allowed() {
    let steps = ["hold replication broker-3\nshop send t book", "wait 1s", "allow replication"];
    let maps = maps(&scenario(SHOP, &steps));
    assert_eq!(arrows(&maps.rooms[0][1]), ["Fetch held"]);
    assert_eq!(arrows(&maps.rooms[0][2]), ["book 1 Fetch"]);
}

#[test]
fn a_cut_tears_the_cluster_for_as_long_as_it_lasts() {
    let maps = maps(&scenario(SHOP, &["broker-1 isolate\nwait 15s", "broker-1 rejoin"]));
    for steps in &maps.rooms {
        let torn = Vec::from_iter(steps.iter().map(|svg| svg.contains(r#"class="cut loss""#)));
        assert_eq!(torn, [true, false]);
    }
    assert!(maps.rooms[0][0].contains(">thinks it leads<"));
}

#[test]
fn only_acks_all_is_answered_after_the_followers_have_fetched() {
    let setup = format!("{SHOP}\n[producers.bank]\nacks = 'all'");
    let maps = maps(&scenario(&setup, &["shop send t a", "bank send t b"]));
    let has = |step: usize, words: &str| arrows(&maps.rooms[0][step]).contains(&words.to_owned());
    assert!(has(0, "2 offset 0") && has(1, "3 offset 1"), "{:?}", arrows(&maps.rooms[0][0]));
}

#[test]
fn a_marker_is_not_counted_among_the_records_on_an_arrow() {
    let setup = format!("[cluster]\nbrokers = 1\n{SHOP}\n[producers.x]\ntransactional.id = 'x'");
    let maps = maps(&scenario(&setup, &["x begin\nx send t rent\nx commit", "c poll"]));
    let drawn = arrows(&maps.rooms[0][1]).join(", ");
    assert!(drawn.contains("rent") && !drawn.contains("+1"), "{drawn}");
}

#[test]
fn a_leader_says_when_its_isr_is_under_the_minimum() {
    let steps = ["broker-3 stop", "broker-2 stop"];
    let maps = maps(&scenario("[topics.t]\nmin.insync.replicas = 2", &steps));
    let says = Vec::from_iter(maps.rooms[0].iter().map(|svg| svg.contains("ISR &lt; min")));
    assert_eq!(says, [false, true]);
}

#[test]
fn a_mirror_stands_between_its_clusters() {
    let setup =
        "[clusters.east]\nbrokers = 1\n[clusters.west]\nbrokers = 1\n[topics.t]\ncluster = 'east'
[producers.shop]\ncluster = 'east'
[mirrors.dr]\nsource = 'east'\ntarget = 'west'\ntopics = ['t']\nreplication.factor = 1";
    let steps = [
        "hold requests dr Fetch\nshop send t a b",
        "admin delete-records t-0 before=1\nallow requests",
    ];
    let maps = maps(&scenario(setup, &steps));
    assert!(maps.rooms[0][0].contains("Waiting, dr to east/broker-1: Fetch: held."));
    assert!(maps.rooms[0][0].contains(">2 behind<"));
    assert!(maps.rooms[0][1].contains(">skipped offset 0<"));
    assert!(maps.rooms[0][1].contains("dr to west/broker-1: Produce b."));
    assert_eq!(maps.misfits(), Faults::new());
}

#[test]
fn the_largest_cluster_folds_and_keeps_what_the_callout_points_at() {
    let clients = (0..32).map(|nth| {
        format!("[producers.writer-{nth}]\n[consumers.pod-{nth}]\ntopics = ['t']\ngroup.id = 'g'\n")
    });
    let setup = format!(
        "[cluster]\nbrokers = 12\ncontrollers = 7\n[topics.t]\npartitions = 256\n{}",
        String::from_iter(clients)
    );
    let wide = format!("writer-3 send t v count=40 keys=40\npoint pod-20 '{}'", "語".repeat(60));
    let steps =
        [&wide, "broker-5 crash\nbroker-7 isolate\ncontroller-1 crash\npoint broker-11 'Here.'"];
    let maps = maps(&scenario(&setup, &steps));
    assert_eq!(maps.misfits(), Faults::new());
    for steps in &maps.rooms {
        assert!(steps[0].contains(">pod-20<") && steps[0].contains(r#"class="ring""#));
        assert!(steps[1].contains("11</text>") && steps[1].contains(r#"class="ring""#));
    }
}

#[test]
fn four_full_clusters_fit() {
    let clusters = ["a", "b", "c", "d"].map(|name| {
        format!("[clusters.{name}]\nbrokers = 12\n[topics.t{name}]\ncluster = '{name}'\n[producers.p{name}]\ncluster = '{name}'\n")
    });
    let mirrors = [("a", "b"), ("a", "c"), ("b", "c"), ("d", "c")].map(|(from, to)| {
        format!("[mirrors.{from}{to}]\nsource = '{from}'\ntarget = '{to}'\ntopics = ['t{from}']\n")
    });
    let long = format!("pd send td y\npoint d/broker-9 '{}'", "語".repeat(60));
    let maps = maps(&scenario(&(clusters.concat() + &mirrors.concat()), &["pa send ta x", &long]));
    assert_eq!(maps.misfits(), Faults::new());
}

const SETUP: &str = "[cluster]\nbrokers = {3|3|4|7}\ncontrollers = 3
[topics.t]\nrecords = {0|2}\n[producers.p]\nacks = {1|'all'}\n[producers.q]
[consumers.a]\ntopics = ['t']\ngroup.id = 'g'\n[consumers.b]\ntopics = ['t']\n{group.id = 'g'|}";

const STEPS: &[&str] = &[
    "{p|q} send t {a|b c}",
    "p send t d\nq send t e\n{a|b} poll",
    "{lose request|lose response|refuse request} p\np send t f",
    "{hold|allow} {replication|replication broker-2|responses p}",
    "broker-{1|2|3} {crash|crash lose=1|stop|isolate}{|\nwait 15s}",
    "broker-{1|2|3} {start|rejoin}",
    "controller-{1|2} {crash|start}",
    "a {crash|stop|start|commit}",
];

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn the_map_fits_and_says_what_the_trace_does(
        setup in filled(SETUP),
        steps in prop::collection::vec(select(STEPS).prop_flat_map(filled), 3..8),
    ) {
        let text = playable(&setup, &steps)?;
        let maps = maps(&text);
        let faults = [maps.misfits(), maps.falsehoods()].concat();
        prop_assert!(faults.is_empty(), "{}\n{text}", faults.join("\n"));
    }
}
