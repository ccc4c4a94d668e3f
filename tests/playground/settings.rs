//! Every setting on offer does something, and only the story on show can refuse it.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Reader, list, other_values, ours, stories, text};

fn find<'a>(run: &'a Value, owner: &str, name: &str) -> Option<&'a Value> {
    list(&run["controls"]).iter().find(|one| one["owner"] == owner && one["name"] == name)
}

/// What is wrong with the view after a choice, if anything.
fn fault(control: &Value, value: &str, source: &str, view: &Value) -> Option<String> {
    let (run, problem) = (&view["run"], &view["problems"][0]);
    if run.is_object() {
        let now = find(run, text(&control["owner"]), text(&control["name"]));
        let is_marked =
            now.is_some_and(|now| now["value"] == value && now["was"] == control["value"]);
        return (run["isPublished"] == true || !is_marked).then(|| "nothing changed".to_owned());
    }
    // The library's variants come last, so this is the story without any other.
    let first_variant = source.find(" .variant").and_then(|class| source[..class].rfind("\n## "));
    let alone = stepmark::run("alone.md", &source[..first_variant.unwrap_or(source.len())]);
    let is_kafkas = problem["message"] == "Kafka refuses these settings"
        && alone.is_err_and(|report| report.to_string().contains(text(&problem["hint"])));
    (!is_kafkas).then(|| problem.to_string())
}

#[test]
fn every_offered_setting_of_every_story_gives_a_new_run_or_kafkas_own_refusal() {
    let try_all = |(source, variant): &(String, Option<String>)| {
        let mut reader = Reader::of(source, variant.as_deref());
        let (run, mut outcomes) = (reader.view(), Vec::new());
        for control in list(&run["controls"]) {
            let values = other_values(control);
            assert!(!values.is_empty(), "{control} leaves no choice");
            for value in values {
                reader.story = reader.published.clone();
                let source = reader.choose(control, &value);
                let fault = fault(control, &value, &source, &reader.ask(json!("view")));
                let (title, owner, name) = (&run["title"], &control["owner"], &control["name"]);
                outcomes
                    .push(fault.map(|fault| format!("{title}, {owner} {name}={value}: {fault}")));
            }
        }
        outcomes
    };
    let stories = stories();
    let outcomes: Vec<_> = stories.par_iter().flat_map(try_all).collect();
    assert!(outcomes.len() > 4 * stories.len());
    let faults = Vec::from_iter(outcomes.into_iter().flatten());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_variant_refuses_a_setting_only_while_it_is_on_show() {
    let mut reader = Reader::of(&ours("producers/retry-reorders"), None);
    reader.set(["Producer", "shop", "acks", "1"]);
    let view = reader.ask(json!("view"));
    assert_eq!(list(&view["run"]["steps"]).len(), 4);
    assert!(list(&view["problems"]).iter().all(|problem| problem["severity"] == "warning"));
    assert!(reader.lines_of("broker-1").contains(&"broker-1 crash".to_owned()));

    reader.story["variant"] = json!("one-in-flight");
    assert!(reader.view().is_object());
    reader.story["variant"] = json!("idempotent");
    let view = reader.ask(json!("view"));
    assert_eq!(view["problems"][0]["message"], "Kafka refuses these settings");
    assert!(view["run"].is_null() && list(&view["variants"]).len() == 2);
}

#[test]
fn a_group_changes_its_protocol_as_one_and_going_back_gives_the_published_text() {
    let source = ours("consumer-groups/which-partitions-pause");
    let mut reader = Reader::of(&source, None);
    reader.set(["Consumer", "pod-a", "group.protocol", "consumer"]);
    assert_eq!(find(&reader.view(), "pod-b", "group.protocol").unwrap()["value"], "consumer");
    assert_eq!(reader.set(["Consumer", "pod-b", "group.protocol", "classic"]), source);
}

#[test]
fn with_fewer_partitions_a_story_plays_up_to_the_line_that_needs_more() {
    let mut reader = Reader::of(&ours("consumer-groups/which-partitions-pause"), None);
    assert_eq!(find(&reader.view(), "orders", "partitions").unwrap()["least"], "2");
    reader.type_over("partitions = 2", "partitions = 1");
    let view = reader.ask(json!("view"));
    assert_eq!(
        json!([list(&view["run"]["steps"]).len(), view["run"]["missingSteps"]]),
        json!([2, 2])
    );
    assert_eq!(view["problems"][0]["message"], "unknown topic or partition `orders-1`");
}

#[test]
fn a_mirror_offers_only_what_its_target_can_take() {
    let mut reader = Reader::of(&ours("mirroring/mirror-copies-aborts"), None);
    let run = reader.view();
    assert!(list(&run["controls"]).iter().all(|control| control["owner"] != "east.orders"));
    assert_eq!(find(&run, "dr", "replication.factor"), None);
    reader.type_over("[clusters.west]\nbrokers = 1", "[clusters.west]\nbrokers = 3");
    assert_eq!(find(&reader.view(), "dr", "replication.factor").unwrap()["most"], "3");
}

#[test]
fn a_share_group_of_a_named_cluster_gets_its_table_there() {
    let mut reader = Reader::of(&ours("mirroring/mirror-copies-aborts"), None);
    let worker =
        "[share-consumers.worker]\ncluster = 'east'\ntopics = ['orders']\n'group.id' = 'jobs'";
    reader.type_over("[mirrors.dr]", &format!("{worker}\n[mirrors.dr]"));
    reader.set(["Group", "jobs", "share.delivery.count.limit", "3"]);
    assert_eq!(find(&reader.view(), "jobs", "share.delivery.count.limit").unwrap()["value"], "3");
}
