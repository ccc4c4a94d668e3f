//! Seeded random scripts with several members and partitions.

use proptest::prelude::*;
use proptest::sample::select;

use super::{built, falsehoods};
use crate::random::{config, filled, playable};

const SETUP: &str = "[cluster]\nbrokers = {1|2|3}
[topics.t]\npartitions = {1|1|2|3|12|20}\nrecords = {0|3|29}
[topics.unused]
[producers.p]\nacks = {1|'all'}\nmax.request.size = 4096
[producers.x]\ntransactional.id = 'x'
[consumers.a]\ntopics = ['t']\ngroup.id = 'g'\nenable.auto.commit = false
auto.offset.reset = 'earliest'\nmax.poll.records = {2|500}
[consumers.b]\ntopics = ['t']\ngroup.id = 'g'\nenable.auto.commit = {true|false}
isolation.level = {'read_committed'|'read_uncommitted'}
[consumers.c]\ntopics = ['t']\ngroup.id = 'g'\nstart = {true|false}";

/// Most are of several lines, because a step's last state hides what came before it.
const STEPS: &[&str] = &[
    "p send {t|t-0} {a|b c d|v count=40 keys=40}",
    "p send t-0 d e f\n{a|b|c} poll",
    "p send t big size=5KiB{|\np send t small}",
    "x begin\nx send t-0 u{||\nx commit|\nx abort}",
    "{a|b|c} poll\n{a|b|c} poll",
    "a poll\na {commit|process}{|\na poll}",
    "a poll\na seek t-0 {0|beginning}\na poll",
    "{a|b|c} {stall|resume|stop|start|crash}{|\nwait 50s}",
    "a poll\na crash\nwait 50s\na start{|\na poll}",
    "broker-{1|2} {crash|crash lose=2|crash lose=100|stop}{|\nwait 15s}",
    "broker-{1|2} start",
    "{hold|allow} replication",
    "admin delete-records t-0 before={1|3}",
];

fn steps() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(select(STEPS).prop_flat_map(filled), 4..10)
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn the_stage_says_what_the_trace_does(setup in filled(SETUP), steps in steps()) {
        // A line may name a broker that this cluster lacks.
        let is_alone = setup.contains("brokers = 1");
        let fit = |step: &String| if is_alone { step.replace("broker-2", "broker-1") } else { step.clone() };
        let text = playable(&setup, &Vec::from_iter(steps.iter().map(fit)))?;
        let (page, trace) = built(&text);
        let faults = falsehoods(&page, &trace);
        prop_assert!(faults.is_empty(), "{}\n{text}", faults.join("\n"));
    }
}
