//! Seeded random scripts in which brokers, controllers and topics fail and change.

use proptest::prelude::*;
use stepmark::BuildOptions;

use crate::html::assert_sound;
use crate::random::{config, filled, lines_of, playable};
use crate::site::Site;
use crate::support::*;

/// Nothing here loses data from a disk or forces an election.
const SAFE: &[&str] = &[
    "shop send {orders|orders-0} {a|b c|v count=5} keys=3",
    "shop send orders-0 {d|null} key=k{0|1}",
    "shop send orders-0 e key=k size=600KiB",
    "pay begin\npay send orders t key=k0\npay {commit|abort}",
    "{reader|ledger} poll",
    "reader poll\nreader commit",
    "broker-{1|2|3} {stop|crash|isolate}",
    "broker-{1|2|3} {stop|crash|isolate}\nwait 15s",
    "broker-{1|2|3} {start|rejoin}",
    "broker-{1|2|3} start",
    "broker-{1|2|3} rejoin",
    "controller-{1|2|3} {crash|start}",
    "wait {1s|5s|15s|50s|6m}",
    "hold replication {|broker-1|broker-2|broker-3}",
    "allow replication",
    "{lose request|lose response|refuse request} shop",
    "admin elect orders-0 preferred",
    "admin reassign orders-0 {broker-4,broker-3,broker-2|broker-1,broker-2,broker-3|broker-2,broker-4}",
    "admin add-partitions orders total={2|3}",
    "{shop|reader} {stop|crash|start}",
];

const RISKY: &[&str] = &[
    "broker-{1|2|3} crash lose={1|3}",
    "broker-{1|2|3} crash lose=2\nwait 15s",
    "admin elect orders-0 unclean",
    "admin set orders {unclean.leader.election.enable=true|min.insync.replicas=1|retention.ms=1000|retention.bytes=0}",
    "admin delete-records orders-0 before={1|3}",
    "admin delete-topic orders\nadmin create-topic orders {|partitions=2}",
    "admin reassign orders-0 broker-{1|4}",
    "shop send orders-0 f key=k timestamp={-2h|+30m|+2h}",
    "reader seek orders-0 {0|9|end}",
    "wait {2h|2d}",
];

const SAFE_SETUP: &str = "[cluster]\nbrokers = 4\ncontrollers = 3\nelr = {true|false}
[topics.orders]\nrecords = {0|2}\nmin.insync.replicas = 2
[producers.shop]\nenable.idempotence = {true|false}
[producers.pay]\ntransactional.id = 'pay'
[consumers.reader]\ntopics = ['orders']\ngroup.id = 'billing'\nauto.offset.reset = 'earliest'
[consumers.ledger]\ntopics = ['orders']\nisolation.level = 'read_committed'";

const RISKY_SETUP: &str = "[cluster]\nbrokers = 4\ncontrollers = 3\nelr = {true|false}
[topics.orders]\nreplication-factor = {1|2|3}\nmin.insync.replicas = {1|2}
segment.bytes = 1048576\nsegment.ms = {1000|604800000}\nretention.ms = {300000|604800000}
{|cleanup.policy = 'compact'|cleanup.policy = 'compact,delete'|remote.storage.enable = true\nlocal.retention.ms = 1000}
[producers.shop]\nacks = {0|1|'all'}
[producers.pay]\ntransactional.id = 'pay'
[consumers.reader]\ntopics = ['orders']\ngroup.id = 'billing'\nauto.offset.reset = {'earliest'|'latest'}
[consumers.ledger]\ntopics = ['orders']\nisolation.level = 'read_committed'";

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn acknowledged_writes_survive_every_fault_that_spares_the_disks(setup in filled(SAFE_SETUP), lines in lines_of(SAFE.to_vec())) {
        let text = playable(&setup, &lines)?;
        let trace = json(&stepmark::run("test.md", &text).unwrap());
        for step in trace["runs"][0]["steps"].as_array().unwrap() {
            prop_assert!(step["invariants"]["acked-writes-survive"]["verdict"] != "broken", "{text}");
        }
    }

    #[test]
    fn any_faults_keep_the_laws_and_can_be_drawn(setup in filled(RISKY_SETUP), lines in lines_of([SAFE, RISKY].concat())) {
        let site = Site::with(&playable(&setup, &lines)?);
        stepmark::build(&site.path(""), &BuildOptions::default()).unwrap();
        assert_sound(&site.output());
    }
}
