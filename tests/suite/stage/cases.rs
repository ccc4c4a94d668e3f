//! Runs that were once misreported, each with the right words.

use regex::Regex;

use super::{built, falsehoods};
use crate::site::Site;
use crate::support::*;

const P: &str = "[producers.p]";

fn member(name: &str) -> String {
    format!(
        "[consumers.{name}]\ntopics = ['t']\ngroup.id = 'g'\nenable.auto.commit = false\n\
         auto.offset.reset = 'earliest'"
    )
}

fn plain(html: &str) -> String {
    Regex::new("<[^>]*>").unwrap().replace_all(html, "").into_owned()
}

/// The words of a page on which the trace contradicts nothing.
#[track_caller]
fn words(text: &str) -> String {
    let (page, trace) = built(text);
    assert_eq!(falsehoods(&page, &trace), [""; 0]);
    plain(&page)
}

#[test]
fn a_member_counts_its_own_partitions() {
    let setup = ["[topics.t]\npartitions = 2", P, &member("a"), &member("b")];
    let body = step("One", "a commit\nb commit\np send t-0 x y z\nb poll") + &step("Two", "a poll");
    assert_has(
        &words(&document(&setup, &body)),
        &[
            "a group g  3 offsets unread, lag 3",
            "polled nothing caught up",
            "all fetched, 3 not committed",
        ],
    );
}

#[test]
fn a_spare_member_has_no_lag() {
    let setup = ["[topics.t]", P, &member("a"), &member("b")];
    let (page, _) = built(&scenario(&setup, "a commit\nb commit\np send t x y z"));
    assert_eq!(page.matches(">lag 3<").count(), 1);
}

#[test]
fn the_overview_says_what_its_rows_are() {
    let body = step("One", "p send t v count=200 keys=200\np send t-39 w count=50")
        + &step("Two", "wait 1s")
        + &step("Three", "broker-1 stop");
    let text = document(&["[topics.t]\npartitions = 40", P], &body);
    assert_has(
        &words(&text),
        &["the 16 of 40 that grew most in this step", "the 16 longest of 40", "changed most"],
    );
}

#[test]
fn a_lost_run_is_torn_and_named() {
    let setup = ["[cluster]\nbrokers = 1\n[topics.t]\nrecords = 29", &member("a")];
    let body = step("One", "wait 1s") + &step("Two", "broker-1 crash lose=100\nwait 15s");
    assert_has(&words(&document(&setup, &body)), &["lost 29 records", "3–25"]);
}

#[test]
fn a_log_that_is_drawn_from_the_middle_starts_with_a_break() {
    for (records, is_torn) in [(3, false), (20, true)] {
        let text = scenario(&[&format!("[topics.t]\nrecords = {records}"), P], "p send t a");
        let (page, trace) = built(&text);
        assert_eq!(falsehoods(&page, &trace), [""; 0]);
        let wide = page.split(r#"<div class="wide">"#).nth(1).unwrap().split("</svg>").next();
        assert_eq!(wide.unwrap().contains("torn"), is_torn);
    }
}

#[test]
fn every_members_share_shows() {
    let setup = ["[topics.t]\npartitions = 12", &member("a"), &member("b"), &member("c")];
    let page = words(&scenario(&setup, "wait 1s"));
    assert_has(&page, &["owns t 0–3", "owns t 4–7", "owns t 8–11"]);
    let members = Vec::from_iter((0..10).map(|nth| member(&format!("m{nth}")))).join("\n");
    let page = words(&scenario(&["[topics.t]\npartitions = 10", &members], "wait 1s"));
    assert_has(&page, &["owns t 9"]);
}

#[test]
fn a_restart_and_each_delivery_count() {
    let script = "a poll\na commit t-0 1\na crash\nwait 55s\na start\na poll";
    let page = words(&scenario(&["[topics.t]\nrecords = 3", &member("a")], script));
    assert_has(&page, &["running → crashed and started again", "received 5 records"]);
}

#[test]
fn a_failed_commit_is_not_a_failed_poll() {
    let setup = ["[topics.t]\nrecords = 3", &member("a"), "max.poll.interval.ms = 10000"];
    let script = "a poll\na stall\nwait 20s\na commit\nexpect a error=CommitFailedException";
    assert_has(&words(&scenario(&setup, script)), &["received 3 records", "a gets CommitFailed"]);
}

#[test]
fn a_caption_names_a_failed_send() {
    let script = "p send t big size=2MiB\nexpect p error=RecordTooLargeException\np send t small";
    assert_has(
        &words(&scenario(&["[topics.t]", P], script)),
        &["The send of “big” fails: p gets RecordTooLargeException."],
    );
}

#[test]
fn a_change_to_a_partition_that_is_not_drawn_names_it() {
    let setup = ["[topics.t]\nrecords = 1\n[topics.unused]\npartitions = 3"];
    assert_has(&words(&scenario(&setup, "broker-3 stop")), &["unused-0 ISR"]);
}

#[test]
fn a_producer_has_the_acks_of_its_latest_start() {
    let body = step("One", "p send t a\nq send t b") + &step("Two", "p stop\np start acks=1");
    let page = words(&document(&["[topics.t]", P, "[producers.q]"], &body));
    assert_has(&page, &["p acks=all acknowledged", "p acks=1 acknowledged"]);
}

#[test]
fn a_variant_keeps_no_title_of_a_step_that_goes_another_way() {
    let body = step("An order opens", "pay begin\npay send orders a")
        + &step("The reader gets it", "audit poll\nexpect audit polled=a")
        + &step("What if not? {#not .variant}", "with audit isolation.level=read_committed");
    let trace = json(&accepted(&document(&[ORDERS, PAY, AUDIT], &body)));
    assert_eq!(trace["runs"][0]["steps"][1]["title"], "The reader gets it");
    assert_eq!(
        column(&trace["runs"][1]["steps"], "title"),
        serde_json::json!(["An order opens", "audit polls", "What if not?"])
    );
    let vouched = body.replace(".variant", ".variant .same-titles");
    let trace = json(&accepted(&document(&[ORDERS, PAY, AUDIT], &vouched)));
    assert_eq!(trace["runs"][1]["steps"][1]["title"], "The reader gets it");
}

#[test]
fn the_commands_set_up_the_controllers_and_eligible_leaders() {
    let page = |setup, script| plain(&built(&scenario(&[setup, ORDERS], script)).0);
    assert_lacks(&page("", "wait 1s"), &["kafka-features.sh", "controller.quorum.voters"]);
    let off = page("[cluster]\nelr = false", "wait 1s");
    assert_has(&off, &["9092 downgrade", "--feature eligible.leader.replicas.version=0"]);
    let on = page("", "wait 1s\nexpect orders-0 elr=none");
    assert_has(&on, &["9092 upgrade", "--feature eligible.leader.replicas.version=1"]);
    assert_has(
        &page("[cluster]\ncontrollers = 2", "wait 1s"),
        &[
            "For 2 controllers",
            "controller.quorum.voters=101@localhost:19091,102@localhost:19092\n",
        ],
    );
}

#[test]
fn the_guards_exception_is_not_called_javas() {
    let setup = "[clusters.east]\n[clusters.west]\n[topics.t]\ncluster = 'east'
[producers.p]\ncluster = 'east'
[mirrors.dr]\nsource = 'east'\ntarget = 'west'\ntopics = ['t']\nguard = true";
    let script = "p send t a\ndr stop\np send t b c\neast/admin delete-records t-0 before=2
dr start\nexpect dr error=DataLossException
p send t big size=2MiB\nexpect p error=RecordTooLargeException";
    let index = &Site::with(&scenario(&[setup], script)).build()["settings.html"];
    let entry =
        |name: &str| index.split(&format!("id=\"{name}\"")).nth(1).unwrap().split("</dt>").next();
    assert_has(entry("DataLossException").unwrap(), &["Not part of Kafka"]);
    assert_lacks(entry("RecordTooLargeException").unwrap(), &["Not part of Kafka"]);
}

#[test]
fn an_offline_copy_points_to_no_trace_file() {
    let site = Site::with(&scenario(&[ORDERS, SHOP], "shop send orders v count=20 every=1s"));
    assert_has(&site.build()["scenarios/first/index.html"], &["more events, in trace.json."]);
    site.succeeds(&["export", "content/basics/first.md", "--format", "html", "--out", "copy.html"]);
    let copy = std::fs::read_to_string(site.path("copy.html")).unwrap();
    assert_has(&copy, &["which this copy leaves out"]);
    assert_lacks(&copy, &["trace.json"]);
}
