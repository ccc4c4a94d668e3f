//! A correct consume-transform-produce loop, under seeded random crashes and lost messages.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::random::{config, filled};
use crate::support::*;

const INPUTS: usize = 6;

const SETUP: &str = "[topics.in]\npartitions = 2\nrecords = 3\nmin.insync.replicas = 2
[topics.out]\nmin.insync.replicas = 2
[producers.pay]\ntransactional.id = 'pay'
[consumers.reader]\ntopics = ['in']\ngroup.id = 'billing'\nenable.auto.commit = false
auto.offset.reset = 'earliest'\nmax.poll.records = {1|2|4}\nmax.poll.interval.ms = 50000
{|group.protocol = 'consumer'|partition.assignment.strategy = 'org.apache.kafka.clients.consumer.CooperativeStickyAssignor'}
[consumers.ledger]\ntopics = ['out']\nisolation.level = 'read_committed'";

const LOOP: [&str; 5] =
    ["reader poll", "pay begin", "pay forward reader out", "pay send-offsets reader", "pay commit"];
const RESTART: &str = "pay crash\nreader crash\nwait 50s\npay start\nreader start";

/// Each strikes before one line of the loop. Only the crash is something that the loop is told of.
const FAULTS: &[&str] = &[
    RESTART,
    "{lose request|lose response|refuse request} pay {Produce|TxnOffsetCommit|EndTxn|InitProducerId|}",
    "lose response pay EndTxn",
    "broker-{1|2|3} crash\nwait 15s",
    "reader stall\nwait 55s",
    "wait 75s",
];

/// A script that grows as its application would react to what it sees.
struct Application {
    text: String,
    state: Value,
}

impl Application {
    /// Tells whether the lines went through without an exception or a record left pending.
    fn run(&mut self, script: &str) -> bool {
        self.text += &step("Next", script);
        let run = stepmark::run("test.md", &self.text)
            .unwrap_or_else(|report| panic!("{report}\n{}", self.text));
        self.state =
            json(&run)["runs"][0]["steps"].as_array().unwrap().last().unwrap()["state"].clone();
        self.state["pay"]["error"].is_null() && self.state["pay"]["pending"]["count"] == 0
    }

    /// One transaction. After any trouble, both clients start afresh from the committed offsets.
    fn round(&mut self, fault: Option<&(usize, String)>) {
        let (at, fault) = fault.map_or((0, "wait 1ms"), |(at, fault)| (*at, fault));
        let mut is_sound = self.run(&[&LOOP[..at], &[fault]].concat().join("\n"));
        if let Some(broker) = fault
            .split_once(" crash")
            .map(|(actor, _)| actor)
            .filter(|actor| actor.starts_with("broker"))
        {
            self.run(&format!("{broker} start"));
        }
        for line in LOOP[at..].iter().filter(|_| fault != RESTART) {
            is_sound = is_sound && self.run(&format!("{line}\nwait 1s"));
        }
        if !is_sound {
            self.run(RESTART);
        }
    }

    fn committed(&self) -> u64 {
        ["in-0", "in-1"]
            .iter()
            .filter_map(|id| self.state[format!("group billing {id}")]["committed"].as_u64())
            .sum()
    }
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn each_input_reaches_a_committed_reader_exactly_once(
        setup in filled(SETUP),
        faults in prop::collection::vec((0..LOOP.len(), select(FAULTS).prop_flat_map(filled)), 1..5),
    ) {
        let mut application = Application { text: document(&[&setup], ""), state: Value::Null };
        faults.iter().for_each(|fault| application.round(Some(fault)));
        for _ in 0..2 * INPUTS {
            if application.committed() < INPUTS as u64 {
                application.round(None);
            }
        }
        // Partitions are read in order, and both hold the same three values.
        application.run("ledger poll\nexpect ledger received=r0,r1,r2,r0,r1,r2");
    }
}
