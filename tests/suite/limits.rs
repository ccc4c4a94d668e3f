//! Each limit is reached without complaint, or passed with an error that names it.

use crate::support::*;

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn assert_limit(limit: usize, file: impl Fn(usize) -> String) {
    accepted(&file(limit));
    assert_has(&refused(&file(limit + 1)), &["limit", &limit.to_string(), "test.md:"]);
}

fn idle(setup: String) -> String {
    scenario(&[&setup], "wait 1s")
}

#[test]
fn steps_variants_and_actions() {
    let sections = |count, heading| numbered(count, |_| step(heading, "wait 1s"));
    assert_limit(200, |count| document(&[], &sections(count, "Step")));
    assert_limit(20, |count| document(&[], &(sections(1, "S") + &sections(count, "V {.variant}"))));
    assert_limit(1000, |count| scenario(&[], &"wait 1s\n".repeat(count)));
}

#[test]
fn brokers_and_controllers() {
    assert_limit(12, |count| idle(format!("[cluster]\nbrokers = {count}")));
    assert_limit(7, |count| idle(format!("[cluster]\ncontrollers = {count}")));
}

#[test]
fn partitions_of_one_topic_and_of_all() {
    assert_limit(256, |count| idle(format!("{ORDERS}\npartitions = {count}")));
    assert_limit(256, |count| idle(numbered(count, |nth| format!("[topics.t{nth}]\n"))));
}

#[test]
fn clients() {
    assert_limit(64, |count| idle(numbered(count, |nth| format!("[producers.p{nth}]\n"))));
}

#[test]
fn model_time() {
    assert_limit(400, |days| scenario(&[], &format!("wait 1d\nwait {}d", days - 1)));
}

#[test]
fn records_however_they_are_made() {
    for (topic, script) in [
        ("records = 100001", "wait 1s"),
        ("records = 50001\npartitions = 2", "wait 1s"),
        ("", "shop send orders v count=100001"),
        ("", "shop send orders v count=4000000000"),
        ("", "shop send orders v count=60000\nshop send orders w count=60000"),
        ("records = 10", "shop send orders v count=99991"),
    ] {
        assert_has(&refused(&scenario(&[ORDERS, topic, SHOP], script)), &["limit of 100"]);
    }
}

#[test]
fn the_size_of_a_file() {
    let text = scenario(&[], "wait 1s");
    let padded = |size: usize| text.clone() + &"x".repeat(size - text.len());
    accepted(&padded(1 << 20));
    assert_has(&refused(&padded((1 << 20) + 1)), &["1 MiB"]);
}

#[test]
fn text_spelt_out_by_a_short_line() {
    let line = format!("shop send orders {} count=70000", "v".repeat(1000));
    assert_has(&refused(&scenario(&[ORDERS, SHOP], &line)), &["limit of 64 MiB"]);
}

#[test]
fn events() {
    let text = scenario(&[ORDERS, SHOP], "shop send orders v count=100000 every=1s");
    assert_has(&refused(&text), &["limit", "events"]);
}

#[test]
fn a_run_of_offsets() {
    let text = scenario(&[ORDERS], "expect orders-0 offsets=0-4000000000");
    refused_at(&text, "0-4000", &["longer than any log"]);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let lists = format!("tags = {}{}", "[".repeat(5000), "]".repeat(5000));
    assert_has(&refused(&idle(lists)), &["test.md:3:"]);
    assert_has(&refused(&idle(format!("{SHOP}\n{}b = 1", "a.".repeat(5000)))), &["test.md"]);
    accepted(&(scenario(&[], "wait 1s") + &"> ".repeat(5000) + "deep"));
}

#[test]
fn deliveries_to_one_consumer() {
    let setup = [ORDERS, "records = 2100", READER, "max.poll.records = 2100"];
    let text = scenario(&setup, &"reader seek orders-0 0\nreader poll\n".repeat(480));
    assert_has(&refused(&text), &["limit", "deliveries"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_costliest_are_refused_under_a_memory_cap_of_1_gib() {
    let topics = numbered(2000, |nth| format!("[topics.t{nth}]\n"));
    let wide = [ORDERS, "partitions = 256", SHOP];
    for text in [
        scenario(&wide, "shop send orders v count=100000 keys=1000 every=1s"),
        scenario(&[ORDERS, "records = 100000", SHOP], "shop send orders v"),
        document(&[&topics], &(step("S", "wait 1s") + &step("V {.variant}", "wait 1s").repeat(20))),
    ] {
        let site = crate::site::Site::with(&text);
        let script = "ulimit -v 1048576; exec \"$0\" check";
        let output = std::process::Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_stepmark")])
            .current_dir(site.path(""))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has(&String::from_utf8_lossy(&output.stderr), &["past the limit"]);
    }
}
