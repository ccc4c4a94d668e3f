//! A cluster's `version`, transaction protocol v1, and `check --kafka`.

use std::fs;
use std::process::Command;

use crate::support::*;

const OLD: &str = "[cluster]\nversion = '3.9'\ncoordinators = 'apart'";
const NEW: &str = "[cluster]\nversion = '4.4'\ncoordinators = 'apart'";

#[test]
fn a_version_is_read_as_people_type_it() {
    for version in ["3.9", "'3.9'", "' 3.9 '", "'3.9.2'"] {
        let cluster = format!("[cluster]\nversion = {version}");
        let played = play(
            &[&cluster, ORDERS, PAY],
            "pay begin\npay send orders a\npay commit\nexpect pay epoch=0",
        );
        assert_has(&played.trace_json(), &["3.9.2"]);
    }
    refused_at(
        &scenario(&["[cluster]\nversion = '4.1'"], "wait 1s"),
        "'4.1'",
        &["3.9", "4.3", "4.4"],
    );
}

#[test]
fn what_a_release_lacks_is_an_error_that_names_one_that_has_it() {
    let member = format!("{READER}\ngroup.protocol = 'consumer'");
    let queue = "[topics.orders]\nerrors.deadletterqueue.group.enable = true";
    for (setup, phrases) in [
        (
            vec![OLD, ORDERS, FROM_EARLIEST, WORKER],
            ["Kafka 3.9 lacks share groups", "Kafka 4.3 and 4.4 have"],
        ),
        (vec![OLD, ORDERS, &member], ["Kafka 3.9 lacks a finished KIP-848", "version = \"4.3\""]),
        (vec![OLD, "elr = true"], ["Kafka 3.9 lacks eligible leader replicas", "4.3"]),
        (vec![queue], ["Kafka 4.3 lacks", "Kafka 4.4 has"]),
    ] {
        let report = refused(&scenario(&setup, "wait 1s"));
        assert_has(&report, &phrases);
        assert_lacks(&report, &["no client has"]);
    }
}

#[test]
fn defaults_are_the_releases_own() {
    let send = "shop send orders a timestamp=+2h";
    play(&[OLD, ORDERS, SHOP], &format!("{send}\nexpect shop acked=a"));
    play(&[NEW, ORDERS, SHOP], &format!("{send}\nexpect shop error=InvalidTimestampException"));
}

#[test]
fn transactions_of_one_epoch_keep_their_own_outcomes() {
    let librdkafka = format!("{PAY}\nclient = 'librdkafka'");
    for (cluster, producer) in [(OLD, PAY), (NEW, &librdkafka)] {
        play(
            &[cluster, ORDERS, producer, LEDGER],
            "pay begin\npay send orders a\npay abort
            pay begin\npay send orders b\npay commit
            pay begin\npay send orders c
            ledger poll
            expect orders-0 4 epoch=0
            expect ledger polled=b
            expect orders-0 lso=4",
        );
    }
}

#[test]
fn a_late_ending_ends_the_next_transaction_only_on_v1() {
    let script = "pay begin\npay send orders a\ndelay request pay EndTxn\npay commit
        pay begin\npay send orders b\nallow requests\nexpect pay transaction=";
    play(&[OLD, ORDERS, PAY], &format!("{script}CompleteCommit"));
    play(&[NEW, ORDERS, PAY], &format!("{script}Ongoing"));
}

#[test]
fn only_4_4_starts_a_share_group_at_the_beginning_of_an_added_partition() {
    let script = "admin add-partitions orders total=2\nshop send orders-1 a\nwait 10s\nworker poll\nexpect worker polled=";
    play(&[NEW, ORDERS, SHOP, WORKER], &format!("{script}a"));
    play(&[ORDERS, SHOP, WORKER], &format!("{script}none"));
}

#[test]
fn a_racks_outage_starts_a_rebalance_only_before_4_4() {
    for (version, rebalances) in [("4.3", 1), ("4.4", 0)] {
        let cluster = format!(
            "[brokers.a]\nrack = 'x'\n[brokers.b]\nrack = 'y'
            [cluster]\ncoordinators = 'apart'\nversion = '{version}'"
        );
        let reader = "[consumers.c]\ntopics = ['orders']\ngroup.id = 'g'\nclient.rack = 'x'";
        let script = format!("a crash\nwait 20s\nexpect group g rebalances={rebalances}");
        play(&[&cluster, ORDERS, reader], &script);
    }
}

#[test]
fn a_mirror_joins_two_releases() {
    let played = play(
        &[
            "[clusters.east]\nversion = '3.9'\n[clusters.west]",
            "[topics.orders]\ncluster = 'east'\n[producers.shop]\ncluster = 'east'",
            "[mirrors.copy]\nsource = 'east'\ntarget = 'west'\ntopics = ['orders']",
        ],
        "shop send orders a\nwait 5s\nexpect east.orders-0 values=a",
    );
    assert_eq!(json(&played)["kafka"], "3.9.2");
}

#[test]
fn a_commit_that_was_given_up_is_stored_later_only_where_it_reached_a_log() {
    let reader = format!("{READER}\ndefault.api.timeout.ms = 5000");
    for (version, committed) in [("4.3", "3"), ("3.9", "none")] {
        let cluster = format!(
            "[cluster]\nversion = '{version}'\ncoordinators = 'on-brokers'\nmin.insync.replicas = 2"
        );
        play(
            &[&cluster, THREE_ORDERS, &reader],
            &format!(
                "reader poll\nbroker-1 stop\nbroker-2 stop\nreader commit\nwait 10s
                expect reader error=TimeoutException
                broker-1 start\nwait 5s
                expect group billing orders-0 committed={committed}"
            ),
        );
    }
}

#[test]
fn check_on_another_release_tells_each_change_and_each_expectation_that_fails() {
    let site = tempfile::tempdir().unwrap();
    fs::create_dir_all(site.path().join("content/m")).unwrap();
    let write = |name: &str, text: String| {
        fs::write(site.path().join("content/m").join(name), text).unwrap()
    };
    let check = |version: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stepmark"));
        let output = command.args(["check", "--kafka", version]).arg(site.path()).output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    write("shares.md", scenario(&[ORDERS, WORKER], "worker poll"));
    write("epoch.md", scenario(&[ORDERS, PAY], "pay begin\npay send orders a\npay commit"));
    let (status, told) = check("3.9");
    assert_eq!(status, Some(0), "{told}");
    assert_has(&told, &["pay epoch: 1 → 0", "lacks share groups", "values change in 1"]);

    write(
        "stamp.md",
        scenario(
            &[ORDERS, SHOP],
            "shop send orders a timestamp=+2h\nexpect orders-0 leo=0\nexpect shop error=InvalidTimestampException",
        ),
    );
    let (status, told) = check("3.9");
    assert_eq!(status, Some(1));
    assert_has(
        &told,
        &[
            "on Kafka 3.9.2, `orders-0 leo` would be `1`",
            "on Kafka 4.3.1, it is `0`",
            "stamp.md:10:",
        ],
    );
    assert_eq!(check("4.4").0, Some(0));
    assert_has(&check("2.8").1, &["3.9", "4.4"]);
}
