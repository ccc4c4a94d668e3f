//! Which events of one moment are told as one.

use serde_json::{Value, json};

use crate::support::*;

/// The events of a script's one step whose action starts with `start`, as actors and action.
fn told(setup: &[&str], script: &str, start: &str) -> Value {
    let trace = json(&accepted(&scenario(setup, script)));
    let events = trace["runs"][0]["steps"][0]["events"].as_array().unwrap().iter();
    let wanted = events.filter(|event| event["action"].as_str().unwrap().starts_with(start));
    wanted.map(|event| json!([event["actors"], event["action"]])).collect()
}

/// Two producers whose batches a compacted topic refuses at the same moment, for lack of keys.
fn failures(shop: &str, till: &str) -> Value {
    let script = format!(
        "hold requests shop\nhold requests till\n\
         shop send orders {shop}\ntill send orders {till}\nallow requests\n\
         expect shop error=InvalidRecordException\nexpect till error=InvalidRecordException"
    );
    told(&[ORDERS, "cleanup.policy = 'compact'", SHOP, "[producers.till]"], &script, "Gives up")
}

#[test]
fn followers_that_copy_the_same_offsets_share_an_event() {
    let setup = ["[cluster]\nbrokers = 3", ORDERS, "replication-factor = 3", SHOP];
    assert_eq!(
        told(&setup, "shop send orders a", "Copies"),
        json!([[["broker-2", "broker-3"], "Copies offset 0 of orders-0 from the leader"]])
    );
}

#[test]
fn different_records_share_an_event_only_if_their_values_read_alike() {
    assert_eq!(failures("a", "a"), json!([[["shop", "till"], "Gives up on “a”"]]));
    assert_eq!(
        failures("a", "b"),
        json!([[["shop"], "Gives up on “a”"], [["till"], "Gives up on “b”"]])
    );
}

#[test]
fn what_an_event_leaves_out_does_not_keep_it_apart() {
    assert_eq!(
        failures("a b c d e f g", "a b c t u v w"),
        json!([[["shop", "till"], "Gives up on “a”, “b”, “c” and 4 more"]])
    );
    let start = "x".repeat(31);
    assert_eq!(
        failures(&format!("{start}ab"), &format!("{start}cd")),
        json!([[["shop", "till"], format!("Gives up on “{start}…”")]])
    );
}
