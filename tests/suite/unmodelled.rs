//! What the format allows and the model lacks is refused in so many words.

use crate::support::*;

const NOT_YET: &str = "not modelled yet";

#[test]
fn verbs_options_and_fields() {
    for (line, culprit) in
        [("lose response worker", "lose"), ("hold requests reader Heartbeat", "Heartbeat")]
    {
        refused_at(&scenario(&[ORDERS, SHOP, READER, WORKER], line), culprit, &[NOT_YET]);
    }
}

#[test]
fn tables_and_settings() {
    let cases: &[(&[&str], &str)] = &[
        (&["segment.jitter.ms = 5"], "segment"),
        (&[AUDIT, "auto.offset.reset = 'by_duration:PT1H'"], "auto.offset"),
    ];
    for (setup, culprit) in cases {
        refused_at(&scenario(&[ORDERS, &setup.join("\n")], "wait 1s"), culprit, &[NOT_YET]);
    }
}

/// Each script runs with the shorter wait, and is refused with the longer one.
#[test]
fn waits_that_reach_a_timer_the_model_lacks() {
    let stalled = "pay begin\npay send orders a\nhold replication broker-2\npay commit";
    let short_session = "group.protocol = 'consumer'\n[cluster]\n\
        group.consumer.min.session.timeout.ms = 6000\ngroup.consumer.session.timeout.ms = 6000";
    let cases: &[(&[&str], &str, [&str; 2], &str)] = &[
        (
            &[PAY, "[cluster]\nreplica.lag.time.max.ms = 86400000"],
            stalled,
            ["25s", "2h"],
            "a marker that times out",
        ),
        (&[READER, short_session], "hold responses reader", ["5s", "7s"], "a session that ends"),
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
    let script = "hold responses reader\nshop send orders v count=9 every=10s";
    let setup = [ORDERS, SHOP, READER, "session.timeout.ms = 10000"];
    refused_at(&scenario(&setup, script), "shop send", &[NOT_YET]);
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

#[test]
fn a_fenced_coordinator_that_needs_no_follower() {
    let lone = "[cluster]\nversion = '3.9'\nbrokers = 1\ncoordinators = 'on-brokers'\n\
        transaction.state.log.replication.factor = 1\ntransaction.state.log.min.isr = 1";
    let writing = |before| {
        let script = format!("broker-1 isolate\nwait 15s\n{before}pay begin\npay send orders a");
        scenario(&[ORDERS, PAY, lone], &script)
    };
    accepted(&writing("broker-1 rejoin\n"));
    refused_at(&writing(""), "pay send", &[NOT_YET, "an isolated coordinator"]);
}

#[test]
fn a_share_group_that_is_lost_with_its_log() {
    let lone = "[cluster]\nbrokers = 1\ncoordinators = 'on-brokers'\n\
        offsets.topic.replication.factor = 1\n\
        share.coordinator.state.topic.replication.factor = 1\n\
        share.coordinator.state.topic.min.isr = 1";
    let worker = "[share-consumers.w]\ntopics = ['orders']\ngroup.id = 's'";
    let restarting =
        |how| scenario(&[ORDERS, worker, lone], &format!("broker-1 crash\nbroker-1 start{how}"));
    accepted(&restarting(""));
    refused_at(&restarting(" disk=empty"), "broker-1 start", &[NOT_YET, "lost with its log"]);
}
