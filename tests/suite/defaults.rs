//! A default of Kafka that the model does not follow warns at the line where it would matter.

use crate::support::*;

const MISSING: &str = "[topics.orders]\nexists = false";

#[test]
fn a_topic_that_kafka_would_create() {
    let script = "shop send orders a\nexpect shop pending=a";
    warned_at(&scenario(&[MISSING, SHOP], script), "shop send", &["would create `orders`"]);
    play(&["[cluster]\nauto.create.topics.enable = false", MISSING, SHOP], script);
    let created = "shop send orders a\nexpect shop acked=a\nexpect orders-0 replicas=broker-1";
    play(&["[cluster]\nauto.create.topics.enable = true", MISSING, SHOP], created);
}

#[test]
fn a_fault_that_could_reach_a_coordinator() {
    let script = "broker-1 stop\nexpect group billing members=reader";
    warned_at(&scenario(&[ORDERS, READER], script), "broker-1 stop", &["reach a coordinator"]);
    play(&["[cluster]\ncoordinators = 'apart'", ORDERS, READER], script);
    let moved = format!("{script} coordinator=broker-2");
    play(&["[cluster]\ncoordinators = 'on-brokers'", ORDERS, READER], &moved);
    play(&[ORDERS, AUDIT], "broker-1 stop\nexpect orders-0 leader=broker-2");
}

#[test]
fn an_internal_topic_that_needs_more_brokers() {
    let text = scenario(&["[cluster]\nbrokers = 1", ORDERS, PAY], "wait 1s");
    warned_at(&text, "pay]", &["`__transaction_state` needs 3 brokers"]);
    let enough = "[cluster]\nbrokers = 1\ntransaction.state.log.replication.factor = 1";
    play(&[enough, ORDERS, PAY], "expect pay epoch=0");
}

#[test]
fn librdkafka_takes_no_mix_of_eager_and_cooperative_assignors() {
    let mixed = "client = 'librdkafka'\npartition.assignment.strategy = 'range,cooperative-sticky'";
    assert_has(&refused(&scenario(&[ORDERS, READER, mixed], "wait 1s")), &["cannot list"]);
}

#[test]
fn a_producer_that_would_forget_its_metadata() {
    let script = "shop send orders a\nbroker-1 stop\nshop send orders b\nexpect shop pending=b";
    let setup = ["[cluster]\nbrokers = 1", ORDERS, SHOP];
    warned_at(&scenario(&setup, script), "shop send orders b", &["forgets its metadata"]);
    play(&[&setup.join("\n"), "metadata.recovery.strategy = 'none'"], script);
    play(&[&setup.join("\n"), "client = 'librdkafka'"], script);
}

#[test]
fn a_fetch_whose_partitions_together_exceed_its_limit() {
    let script = "shop send orders-0 a size=600KiB\nshop send orders-1 b size=600KiB\naudit poll\n\
        expect audit polled=a,b";
    let setup = ["[cluster]\nbrokers = 1", TWO_PARTITIONS, SHOP, AUDIT].join("\n");
    play(&[&setup], script);
    let limited = scenario(&[&setup, "fetch.max.bytes = 1000000"], script);
    warned_at(&limited, "audit poll\n", &["fewer records"]);
}

#[test]
fn an_acl_needs_an_authorizer() {
    let text = scenario(&[ORDERS, SHOP], "admin grant shop Write topic=orders");
    assert_has(&refused(&text), &["authorizer = true"]);
}

#[test]
fn a_tie_between_the_assignors_of_a_group() {
    let tied = |version, second| {
        let member = |name, assignor| {
            format!(
                "[consumers.{name}]\ntopics = ['orders']\ngroup.id = 'g'\nstart = false\n\
                 group.protocol = 'consumer'\ngroup.remote.assignor = '{assignor}'"
            )
        };
        let cluster = format!("[cluster]\nversion = '{version}'");
        let setup = [&cluster, ORDERS, &member("a", "range"), &member("b", second)];
        scenario(&setup, "a start\nb start")
    };
    assert!(accepted(&tied("4.4", "range")).warnings().to_string().is_empty());
    warned_at(&tied("4.3", "uniform"), "b start", &["either assignor"]);
    refused_at(&tied("4.4", "uniform"), "b start", &["endless rebalances"]);
}
