//! `stepmark import`, on what Kafka's real tools printed.

use crate::site::*;
use crate::support::*;

const ALL: [&str; 7] = [
    "topics.txt",
    "groups.txt",
    "groups-verbose.txt",
    "earliest.txt",
    "latest.txt",
    "brokers.txt",
    "configs.txt",
];

pub fn printed(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/imported/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn with_output() -> Site {
    let site = Site::empty();
    for name in ALL.into_iter().chain(["members.txt", "topics-degraded.txt"]) {
        site.write(name, printed(name));
    }
    site
}

fn expect(imported: &str, lines: &str) {
    accepted(&imported.replace("wait 1s", lines));
}

#[test]
fn the_scenario_has_the_clusters_brokers_offsets_and_lag() {
    let outcome = with_output().succeeds(&[&["import"], &ALL[..]].concat());
    expect(
        &outcome.out,
        "expect orders-1 replicas=kafka-1042,kafka-1043,kafka-1041 log-start=1100 leo=1990
         expect group billing lag=300 members=billing-c1,billing-c2
         expect group archive lag=1500 members=none
         expect rack eu-west-1b running=kafka-1042
         expect customer.profiles-0 leo=9",
    );
    assert_has(
        &outcome.out,
        &["\"retention.ms\" = 259200000", "\"cleanup.policy\" = \"compact,delete\""],
    );
    assert_lacks(
        &outcome.out,
        &["127.0.0.1", "billing pod", "__consumer_offsets", "/var/lib", "alice"],
    );
    assert_has(
        &outcome.err,
        &["__consumer_offsets", "the records and the lag of customer.profiles", "compression.type"],
    );
}

#[test]
fn the_order_of_files_and_the_way_they_were_saved_do_not_matter() {
    let site = with_output();
    let clean = site.succeeds(&[&["import"], &ALL[..]].concat()).out;
    let pasted =
        ALL.iter().rev().map(|name| format!("$ some-tool.sh --describe\n{}", printed(name)));
    let pasted = pasted.collect::<String>().replace('\t', "    ").replace('\n', "\r\n");
    site.write("pasted.txt", format!("\u{feff}{pasted}"));
    site.write(
        "powershell.txt",
        Vec::from_iter(format!("\u{feff}{pasted}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    for name in ["pasted.txt", "powershell.txt"] {
        assert_eq!(site.succeeds(&["import", name]).out, clean, "{name}");
    }
}

#[test]
fn it_keeps_chosen_topics_and_replaces_names() {
    let renames = [
        "--rename",
        "orders=sales",
        "--rename",
        "billing=b",
        "--rename",
        "kafka-1041=one",
        "--rename",
        "eu-west-1a=a",
    ];
    let outcome =
        with_output().succeeds(&[&["import", "--topics", "orders"], &renames[..], &ALL].concat());
    assert_lacks(&outcome.out, &["orders", "billing", "kafka-1041", "eu-west-1a", "audit"]);
    expect(
        &outcome.out,
        "expect sales-0 leader=one\nexpect group b lag=300\nexpect rack a running=one",
    );
    assert_has(&outcome.err, &["audit and customer.profiles"]);
}

#[test]
fn each_tools_output_will_do_alone() {
    let site = with_output();
    let cases = [
        ("topics.txt", "expect audit-1 replicas=kafka-1043,kafka-1041 leo=0"),
        ("groups.txt", "expect orders-0 log-start=1500 leo=2022\nexpect group billing lag=300"),
        ("latest.txt", "expect orders-2 log-start=1988 leo=1988"),
    ];
    for (name, lines) in cases {
        expect(&site.succeeds(&["import", name]).out, lines);
    }
}

#[test]
fn a_degraded_cluster_starts_whole_and_says_so() {
    let outcome = with_output().succeeds(&["import", "topics-degraded.txt"]);
    expect(&outcome.out, "expect cluster under-replicated=0\nexpect orders-2 leader=kafka-1043");
    assert_has(&outcome.err, &["the leader and the ISR of orders-0, orders-1 and orders-2"]);
}

#[test]
fn a_mistake_names_its_line_and_writes_nothing() {
    let site = with_output();
    site.write(
        "cut.txt",
        printed("topics.txt").replacen("\tReplicas: 1042", "\nReplicas: 1042", 1),
    );
    site.write("error.txt", "\nError while executing topic command : Timed out");
    site.write("huge.txt", "t:4000000000:5");
    let cases: [(&[&str], &[&str]); 7] = [
        (&["cut.txt"], &["cut.txt:3:2", "no `Replicas:`"]),
        (&["topics.txt", "error.txt"], &["error.txt:2:1", "like none"]),
        (&["members.txt"], &["members.txt:2:1", "without `--members`"]),
        (&["huge.txt"], &["the limit is 256"]),
        (&["topics.txt", "--topics", "order"], &["no topic `order`", "`orders`"]),
        (&["topics.txt", "--rename", "audits=x"], &["`audits`", "`audit`"]),
        (&["topics.txt", "--rename", "audit=orders"], &["nothing was imported"]),
    ];
    for (arguments, phrases) in cases {
        site.fails(&[&["import", "--out", "new.md"], arguments].concat(), phrases);
        assert!(!site.path("new.md").exists());
    }
    site.fails(&["import", "topics.txt", "--out", "groups.txt"], &["there already"]);
}
