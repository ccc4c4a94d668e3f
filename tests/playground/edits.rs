//! What the reader is told after an edit.

use serde_json::{Value, json};
use stepmark::playground::BLANK;

use super::{Reader, list, ours, text};

fn at(step: &str, scenario: &str) -> Reader {
    Reader { step: json!(step), ..Reader::of(&ours(scenario), None) }
}

fn act(reader: &mut Reader, line: &str) -> Value {
    reader.ask(json!({ "act": { "title": "Mine", "line": line } }))
}

#[test]
fn a_producer_that_is_told_no_offset_is_a_difference() {
    let mut reader = at("leader-only", "replication/acks-1-loss");
    reader.set(["Producer", "shop", "acks", "0"]);
    let run = reader.view();
    assert!(list(&run["steps"]).iter().all(|step| step["differs"] == true));
    let told = json!({ "field": "offsets confirmed to shop", "was": "0, 1", "now": "none" });
    assert!(list(&run["differences"]).contains(&told), "{}", run["differences"]);
}

#[test]
fn every_difference_is_listed_and_shows_two_values() {
    let mut reader = at("returned", "replication/acks-1-loss");
    reader.set(["Topic", "orders", "partitions", "3"]);
    let run = reader.view();
    let differences = list(&run["differences"]);
    assert!(differences.len() > 12 && differences.iter().all(|one| one["was"] != one["now"]));
    assert!(differences.iter().any(|one| one["field"] == "orders-2 leader"));
}

#[test]
fn a_follower_that_falls_behind_is_a_difference_and_so_is_the_middle_of_a_long_list() {
    let values = Vec::from_iter((0..30).map(|nth| format!("v{nth}"))).join(" ");
    let source = BLANK.replace("billing poll", &format!("shop send orders {values}"));
    let mut reader = Reader::of(&source, None);
    reader.type_over("v15", "other");
    reader.type_over("shop send", "hold replication broker-3\nshop send");
    let run = reader.view();
    let now = |field: &str| {
        let found = list(&run["differences"]).iter().find(|one| one["field"] == field);
        found.map(|difference| text(&difference["now"]))
    };
    assert_eq!(now("orders-0 broker-3 leo"), Some("0"));
    assert_eq!(now("orders-0 broker-2 values"), None);
    assert!(now("orders-0 values").unwrap().starts_with("… other, v16"));
}

#[test]
fn a_line_that_does_nothing_adds_no_step() {
    for line in ["", "  ", "# a remark", "```", "expect nobody acked=a"] {
        let answer = act(&mut at("lost", "replication/acks-1-loss"), line);
        assert!(answer["refusal"].is_object(), "{line}: {answer}");
    }
}

#[test]
fn the_readers_false_expectation_shows_at_its_step_and_the_authors_do_not() {
    let mut reader = at("lost", "replication/acks-1-loss");
    reader.set(["Producer", "shop", "acks", "all"]);
    assert_eq!(reader.view()["warnings"], json!([]));
    reader.act("expect orders-0 leader=broker-3");
    let run = reader.view();
    assert_eq!(
        run["warnings"][0]["message"],
        "expected `orders-0 leader=broker-3`, but the model has `broker-2`"
    );
    assert!(text(&run["scriptHtml"]).contains("broker-3"));
}

#[test]
fn taking_a_variant_further_names_the_readers_steps_that_it_leaves_out() {
    for (after, left_out) in [("alone", json!([])), ("paused", json!(["Next"]))] {
        let mut reader = at(after, "consumer-groups/which-partitions-pause");
        reader.act("wait 1ms");
        (reader.story["variant"], reader.step) = (json!("cooperative"), json!("cooperative"));
        let answer = act(&mut reader, "wait 2ms");
        assert_eq!(answer["leftOut"], left_out);
        assert_eq!(text(&answer["source"]).contains("wait 1ms"), after == "alone");
    }
}
