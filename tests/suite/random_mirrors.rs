//! Seeded random scripts in which a mirror and its two clusters fail.

use proptest::prelude::*;
use stepmark::BuildOptions;

use crate::html::assert_sound;
use crate::random::{config, filled, lines_of, playable};
use crate::site::Site;
use crate::support::*;

/// Nothing here takes a record from the source.
const SAFE: &[&str] = &[
    "shop send {orders|orders-0} {a|b c|v count=120} keys=3",
    "pay begin\npay send orders t key=k0\npay {commit|abort}",
    "reader poll\nreader commit",
    "dr {stop|crash|start}",
    "dr start",
    "{hold|allow} requests dr {Fetch|Produce}",
    "{east|west}/broker-{1|2} {stop|crash|start}",
    "wait {1s|15s|70s|11m}",
];

const RISKY: &[&str] = &[
    "admin delete-records orders-0 before={1|3}",
    "admin delete-topic orders\nadmin create-topic orders partitions=2",
    "admin set orders {retention.ms=1000|cleanup.policy=compact segment.ms=1000}",
    "dr stop\ndr start consumer.auto.offset.reset={none|latest}",
];

const SETUP: &str = "[clusters.east]\nbrokers = 2\n[clusters.west]\nbrokers = 2
[topics.orders]\ncluster = 'east'\npartitions = 2\nrecords = {0|2}
[producers.shop]\ncluster = 'east'
[producers.pay]\ncluster = 'east'\ntransactional.id = 'pay'
[consumers.reader]\ncluster = 'east'\ntopics = ['orders']\ngroup.id = 'billing'
[mirrors.dr]\nsource = 'east'\ntarget = 'west'\ntopics = ['orders']\nguard = {true|false}
sync.group.offsets.enabled = {true|false}
consumer.isolation.level = {'read_committed'|'read_uncommitted'}";

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_mirror_skips_nothing_while_the_source_keeps_its_records(setup in filled(SETUP), lines in lines_of(SAFE.to_vec())) {
        let text = playable(&setup, &lines)?;
        let trace = json(&stepmark::run("test.md", &text).unwrap());
        let last = trace["runs"][0]["steps"].as_array().unwrap().last().unwrap();
        prop_assert_eq!(&last["invariants"]["mirror-complete"]["verdict"], "holds", "{}", text);
    }

    #[test]
    fn any_faults_keep_the_laws_and_can_be_drawn(setup in filled(SETUP), lines in lines_of([SAFE, RISKY].concat())) {
        let site = Site::with(&playable(&setup, &lines)?);
        stepmark::build(&site.path(""), &BuildOptions::default()).unwrap();
        assert_sound(&site.output());
    }
}
