//! `point` lines, and which picture leads.

use std::fs;

use crate::support::*;

const STEPS: &str = r#"{% for step in scenario.steps %}<i id="{{ step.id }}"></i><i id="step-{{ step.number }}"></i>
[{{ step.lead }}: {{ step.callout }}]{% endfor %}"#;

/// Each step's lead and callout, in the embed of the scenario or of a variant.
fn told(text: &str, variant: &str) -> Vec<String> {
    let site = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("stepmark.toml", "social-cards = false\ndownloads = false\nplayground = false"),
        ("templates/embed.html", STEPS),
        ("content/module/test.md", text),
    ] {
        let path = site.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let out = stepmark::build(site.path(), &Default::default()).unwrap().out;
    let html = fs::read_to_string(out.join("embed/test").join(variant).join("index.html")).unwrap();
    html.split('[').skip(1).map(|rest| rest.split_once(']').unwrap().0.to_owned()).collect()
}

#[test]
fn a_callout_has_the_values_of_the_end_of_its_step_and_stays_text() {
    let script =
        "point orders-0 hw 'HW  {{ orders-0 hw }} <b>*x* # \\{{' # a remark\nshop send orders a b";
    let steps = told(&scenario(&[ORDERS, SHOP], script), "");
    assert_eq!(steps, ["log: HW 2 &lt;b&gt;*x* # {{"]);
}

#[test]
fn without_a_point_line_it_tells_a_broken_belief_or_the_weightiest_change() {
    let steps = [
        step("Send", "shop send orders a"),
        step("Again", "shop send orders a"),
        step("Read", "audit poll"),
        step("Read on", "audit poll"),
        step("Stop", "broker-1 stop"),
        step("Sum up", "expect orders-0 hw=2"),
    ];
    let text = document(&["show = 'log'", ORDERS, SHOP, AUDIT], &steps.concat());
    let expected = [
        "log: “a” takes offset 0.",
        "log: A record now stands twice in the log.",
        "log: audit reads offset 2 next.",
        "log: audit polls, and gets nothing.",
        "log: broker-2 now leads orders-0.",
        "log: This is how the run ends.",
    ];
    assert_eq!(told(&text, ""), expected);
}

#[test]
fn a_variant_that_changes_the_setup_drops_the_earlier_callouts() {
    let body = step("Send", "shop send orders a\npoint orders-0 'Three copies.'")
        + &step("If {#if .variant}", "with shop acks=1\npoint orders-0 'Its own.'");
    let steps = told(&document(&[ORDERS, SHOP], &body), "if");
    assert_eq!(steps, ["log: “a” takes offset 0.", "log: Its own."]);
}

#[test]
fn the_lead_is_the_headings_or_the_front_matters_or_suits_the_run_up_to_its_key_step() {
    let leads = |setup: &[&str], steps: &[String]| {
        let steps = told(&document(setup, &steps.concat()), "");
        Vec::from_iter(steps.iter().map(|step| step.split_once(':').unwrap().0)).join(" ")
    };
    let (send, crash) = (step("Send", "shop send orders a"), step("Crash", "broker-2 crash"));
    assert_eq!(leads(&[ORDERS, SHOP], &[send.clone(), crash.clone()]), "map map");
    assert_eq!(
        leads(&[ORDERS, SHOP], &[step("Send {.key}", "shop send orders a"), crash]),
        "log log"
    );
    assert_eq!(leads(&[ORDERS, READER], &[step("Die", "reader crash\nwait 10s")]), "timeline");
    let own = step("More {show=timeline}", "shop send orders b");
    assert_eq!(leads(&["show = 'Map'", ORDERS, SHOP], &[send, own]), "map timeline");
}

#[test]
fn a_client_called_point_keeps_its_verbs() {
    let script =
        "point send orders \"a b\"\npoint flush\nexpect point acked='a b'\npoint orders-0 'Here.'";
    assert_eq!(told(&scenario(&[ORDERS, "[producers.point]"], script), ""), ["log: Here."]);
}

#[test]
fn mistakes_are_named_at_their_place() {
    let refuses = |script: &str, culprit, phrase| {
        refused_at(&scenario(&[THREE_ORDERS, SHOP], script), culprit, &[phrase]);
    };
    refuses("point orders-0 here", "point", "one sentence in quotes");
    refuses("point \"Here.\"", "point", "needs a subject");
    refuses("point orders-0 ' '", "' '", "no words");
    refuses("point order-0 'Here.'", "order-0", "orders-0");
    refuses("point shop ackd 'Here.'", "ackd", "acked");
    refuses("point orders-0 '{{ orders-0 hv }}'", "hv", "no field");
    refuses("point orders-0 '{{ orders-0 hw' # }}", "{{", "never closed");
    refuses("point orders-0 'One.'\npoint orders-0 'Two.'", "point", "two `point` lines");
    refuses(&format!("point orders-0 '{}'", "x".repeat(61)), "'x", "61 characters");
    refuses("point orders-0 99 'Here.'", "orders-0 99", "the log does not show");
    refuses("point broker-3 Produce 'Here.'", "broker-3", "no picture has it");
    let text = scenario(&["show = 'chart'", ORDERS], "wait 1s");
    refused_at(&text, "'chart'", &["`map`, `log` or `timeline`"]);
    refused_at(&document(&[ORDERS], &step("One {show=tape}", "wait 1s")), "## One", &["`tape`"]);
}

#[test]
fn a_target_that_only_another_picture_has_names_that_picture() {
    let script = "reader crash\nwait 10s\npoint reader session.timeout.ms 'Here.'";
    let text = scenario(&["show = 'log'", THREE_ORDERS, READER], script);
    refused_at(&text, "reader session", &["{show=timeline}"]);
    accepted(&text.replace("'log'", "'timeline'"));
}

#[test]
fn a_broken_belief_points_at_the_record_that_breaks_it() {
    let embed = |pointer: &str| {
        let script = format!("shop send orders a b a\n{pointer}");
        let files = crate::site::Site::with(&scenario(&[ORDERS, SHOP], &script)).build();
        files["embed/first/index.html"].clone()
    };
    let [first, last] = [0, 2].map(|offset| {
        embed(&format!("point orders-0 {offset} 'A record now stands twice in the log.'"))
    });
    assert!(embed("") == last && last != first);
}
