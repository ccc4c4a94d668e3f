//! What the format allows and the model lacks is refused in so many words.

use crate::support::*;

const NOT_YET: &str = "not modelled yet";

#[test]
fn verbs_options_and_fields() {
    for (line, culprit) in [
        ("lose response reader", "lose"),
        ("refuse request shop EndTxn", "refuse"),
        ("reader stall", "stall"),
        ("worker resume", "resume"),
        ("worker renew orders-0 0", "renew"),
        ("broker-1 stop", "stop"),
        ("broker-1 crash lose=1", "crash"),
        ("broker-1 start", "start"),
        ("broker-2 isolate", "isolate"),
        ("broker-2 rejoin", "rejoin"),
        ("controller-1 crash", "crash"),
        ("admin create-topic new", "create-topic"),
        ("admin delete-topic orders", "delete-topic"),
        ("admin add-partitions orders total=2", "add-partitions"),
        ("admin set orders retention.ms=1", "set"),
        ("admin delete-records orders-0 before=1", "delete-records"),
        ("admin elect orders-0 preferred", "elect"),
        ("admin reassign orders-0 broker-2", "reassign"),
        ("shop send orders a poison=true", "poison"),
        ("shop send orders a timestamp=-1h", "timestamp"),
        ("hold requests reader Heartbeat", "Heartbeat"),
        ("expect orders-0 elr=none", "elr"),
        ("expect orders-0 local-start=0", "local-start"),
        ("expect orders-0 segments.count=1", "segments"),
        ("expect orders-0 bytes>0", "bytes"),
        ("expect reader revoked=none", "revoked"),
        ("expect group billing rebalances=0", "rebalances"),
        ("expect broker-1 state=running", "broker-1"),
        ("expect quorum active=controller-1", "quorum"),
        ("expect invariant mirror-complete=holds", "mirror-complete"),
    ] {
        refused_at(&scenario(&[ORDERS, SHOP, READER, WORKER], line), culprit, &[NOT_YET]);
    }
}

#[test]
fn tables_and_settings() {
    let cases: &[(&[&str], &str)] = &[
        (&["[clusters.west]"], "clusters"),
        (&["[mirrors.dr]"], "mirrors"),
        (&["cluster = 'west'"], "cluster"),
        (&["cleanup.policy = 'compact'"], "cleanup"),
        (&["retention.bytes = 1"], "retention"),
        (&["remote.storage.enable = true"], "remote"),
        (&[PAY, "client = 'librdkafka'"], "pay]"),
        (&[READER, "group.protocol = 'consumer'"], "group.protocol"),
        (&[READER, "group.instance.id = 'a'"], "group.instance"),
        (&[AUDIT, "auto.offset.reset = 'by_duration:PT1H'"], "auto.offset"),
        (&[AUDIT, "auto.offset.reset = 'none'"], "audit"),
        (&[WORKER, "share.acquire.mode = 'record_limit'"], "share.acquire"),
        (&[WORKER, FROM_EARLIEST, "share.isolation.level = 'read_committed'"], "share.isolation"),
        (&[READER, "[consumers.second]\ntopics = ['orders']\ngroup.id = 'billing'"], "second"),
        (
            &[WORKER, "[share-consumers.second]\ntopics = ['orders']\ngroup.id = 'workers'"],
            "second",
        ),
    ];
    for (setup, culprit) in cases {
        refused_at(&scenario(&[ORDERS, &setup.join("\n")], "wait 1s"), culprit, &[NOT_YET]);
    }
}

#[test]
fn situations() {
    for script in [
        "pay begin\npay send orders a size=2MiB",
        "pay send orders a",
        "reader seek orders-0 9\nreader poll",
        "pay begin\npay send orders a\npay commit\nworker poll",
    ] {
        let text = scenario(&[ORDERS, SHOP, PAY, READER, WORKER, FROM_EARLIEST], script);
        refused_at(&text, script.lines().last().unwrap(), &[NOT_YET]);
    }
}

/// Each script runs with the shorter wait, and is refused with the longer one.
#[test]
fn waits_that_reach_a_timer_the_model_lacks() {
    let stalled = "pay begin\npay send orders a\nhold replication broker-2\npay commit";
    let unanswered = "hold responses shop\nshop send orders a";
    let cases: &[(&[&str], &str, [&str; 2], &str)] = &[
        (&[PAY], stalled, ["25s", "40s"], "a marker that is sent again"),
        (&[SHOP, "client = 'librdkafka'"], unanswered, ["25s", "31s"], "request.timeout.ms"),
        (&[READER], "hold requests reader\nreader commit", ["25s", "61s"], "a timeout"),
        (&[SHOP], "shop send orders a", ["6d", "8d"], "retention.ms"),
        (&["records = 1\nretention.ms = 60000"], "", ["50s", "10m"], "retention.ms"),
        (&["records = 1\n[cluster]\nlog.retention.hours = 1"], "", ["50m", "2h"], "retention"),
        (&[PAY], "", ["6d", "8d"], "transactional.id.expiration.ms"),
        (&[READER], "reader commit\nreader stop", ["6d", "8d"], "offsets.retention.minutes"),
    ];
    for (setup, script, [short, long], phrase) in cases {
        let waiting =
            |time| scenario(&[ORDERS, &setup.join("\n")], &format!("{script}\nwait {time}"));
        accepted(&waiting(short));
        refused_at(&waiting(long), "wait", &[NOT_YET, phrase]);
    }
}

#[test]
fn a_timer_that_runs_out_inside_another_line_counts_too() {
    for (setup, script) in [
        ("client = 'librdkafka'", "hold responses shop\nshop send orders v count=9 every=10s"),
        ("", "shop send orders v count=2 every=8d"),
        ("", "shop send orders a\nwait until orders-0 log-start=1"),
    ] {
        let text = scenario(&[ORDERS, SHOP, setup], script);
        refused_at(&text, script.lines().last().unwrap(), &[NOT_YET]);
    }
}

/// `initTransactions()` throws after `max.block.ms`, which is a minute.
#[test]
fn a_start_that_stays_blocked_reaches_its_timeout() {
    let script = "pay begin\npay send orders a\nhold markers\npay crash\npay start\nwait 2m";
    refused_at(&scenario(&[ORDERS, PAY], script), "wait", &[NOT_YET]);
}

#[test]
fn unlimited_retention_allows_any_wait() {
    play(&[THREE_ORDERS, "retention.ms = -1"], "wait 300d\nexpect orders-0 log-start=0");
}

#[test]
fn a_record_cannot_linger_past_its_delivery_timeout() {
    let settings = "client = 'librdkafka'\nlinger.ms = 10000\nmessage.timeout.ms = 2000";
    let text = scenario(&[ORDERS, SHOP, settings], "shop send orders a flush=false\nwait 15s");
    assert_has(&refused(&text), &["timeout"]);
}
