//! Named brokers, racks, declared offsets, the wall clock and charts.

use crate::support::*;

const BROKERS: &str = "[brokers.b]\nid = 20\nrack = 'x'\n[brokers.a]\nid = 10\nrack = 'x'
[brokers.c]\nid = 30\nrack = 'y'\n[brokers.d]\nid = 40\nrack = 'y'";
const CLOCK: &str = "starts = 2025-12-31T23:30:00Z\n[topics.t]";

#[test]
fn no_partition_has_two_replicas_in_a_rack_while_another_has_none() {
    play(
        &[BROKERS, "[topics.t]\npartitions = 4\nreplication-factor = 2"],
        "expect t-0 replicas=a,c
         expect t-1 replicas=c,b
         rack x crash
         wait 15s
         expect cluster offline=0 under-replicated=4
         expect rack y running=c,d",
    );
}

#[test]
fn the_highest_offsets_stay_exact() {
    let setup = ["[topics.t]\nfirst-offset = 4611686018427387904\n[producers.p]"];
    let played = play(
        &setup,
        "p send t a\nexpect t-0 leo=4611686018427387905\nexpect t-0 4611686018427387904 value=a",
    );
    assert_has(&played.trace_json(), &["\"leo\":4611686018427387905"]);
    let text = scenario(&["[topics.t]\nfirst-offset = 4611686018427387905"], "wait 1s");
    refused_at(&text, "4611686018427387905", &["limit of 4611686018427387904"]);
}

#[test]
fn a_mistake_in_a_cluster_is_named_at_its_place() {
    let cases = [
        ("[topics.t]\nreplicas = [['a', 'e']]", "'e'", "unknown broker"),
        ("[topics.t]\nreplicas = [['a', 'b'], ['c']]", "['c']", "not as long"),
        ("[topics.t]\npartitions = 3\nfirst-offset = [1, 2]", "[1, 2]", "each of the 3"),
        ("[topics.t]\n[groups.g]\ncommitted = { t-1 = 0 }", "t-1", "unknown partition"),
    ];
    for (setup, culprit, phrase) in cases {
        let text = scenario(&[BROKERS, setup], "wait 1s");
        assert_has(&refused(&text), &[phrase, culprit]);
    }
    assert_has(&refused(&scenario(&[BROKERS], "rack z crash")), &["unknown rack `z`"]);
}

#[test]
fn a_released_file_may_call_a_client_rack() {
    play(&["[topics.t]\n[producers.rack]"], "rack send t a\nrack crash\nexpect rack acked=a");
}

#[test]
fn the_wall_clock_passes_midnight_and_never_goes_back() {
    let played = play(
        &[CLOCK],
        "wait until 0:15\nexpect clock now=45m\nwait until 2026-01-02T00:00\nexpect clock now=1470m",
    );
    assert_has(&played.trace_text(), &["1 Jan 00:15"]);
    assert_has(
        &refused(&scenario(&[CLOCK], "wait 10m\nwait until 23:35")),
        &["already shows 23:40"],
    );
    assert_has(&refused(&scenario(&["[topics.t]"], "wait until 10:00")), &["no wall clock"]);
}

#[test]
fn a_chart_takes_only_numbers() {
    let text = |line: &str| {
        scenario(&["[topics.t]"], "wait 1s") + &format!("\n```chart\nt-0 hw\n{line}\n```\n")
    };
    accepted(&text("t-0 isr.count"));
    refused_at(&text("t-0 isr"), "t-0 isr", &["is no number", "`t-0 isr.count` is one"]);
}

#[test]
fn an_assignor_that_would_go_by_racks_is_warned_of() {
    let member =
        |name| format!("[consumers.{name}]\ntopics = ['t']\ngroup.id = 'g'\nclient.rack = 'x'");
    let text = |copies| {
        let topic = format!("[topics.t]\npartitions = 2\nreplication-factor = {copies}");
        scenario(&[BROKERS, &topic, &member("one"), &member("two")], "wait 1s")
    };
    accepted(&text(2));
    warned_at(&text(1), "one]", &["near its rack"]);
}

#[test]
fn a_consumer_without_a_position_reads_from_nobody() {
    let setup = [ORDERS, AUDIT, "client.rack = 'a'\nauto.offset.reset = 'none'"];
    play(&setup, "expect audit orders-0 reads-from=none");
}
