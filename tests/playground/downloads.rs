//! A downloaded source tells what the stage told.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Reader, list, other_values, ours, stories, text};

/// The id, title and caption of each step.
fn told(reader: &mut Reader) -> Vec<Value> {
    let run = reader.view();
    let tell = |step: &Value| {
        reader.step = step["id"].clone();
        json!([step["id"], step["title"], reader.view()["captionHtml"]])
    };
    list(&run["steps"]).iter().map(tell).collect()
}

/// Downloads the source, and compares it as a story of its own with the one on show.
#[track_caller]
fn reopen(reader: &mut Reader) -> Value {
    let download = reader.ask(json!("source"));
    let source = text(&download["text"]);
    assert_eq!(download["accepted"], true, "{source}\n{:?}", stepmark::run("", source).err());
    let mut afresh = Reader::of(source, reader.story["variant"].as_str());
    assert_eq!(told(&mut afresh), told(reader), "{source}");
    // A setting can earn a line a warning, such as a hold that no longer holds anything.
    let [before, after] =
        [reader, &mut afresh].map(|one| one.ask(json!("view"))["problems"].take());
    for problem in list(&after) {
        let was_told = list(&before).iter().any(|old| old["message"] == problem["message"]);
        assert!(was_told && problem["severity"] == "warning", "{problem}\n{source}");
    }
    download
}

#[test]
fn every_changed_story_reopens_with_the_same_steps_and_captions() {
    let stories = stories();
    let outcomes = stories.par_iter().enumerate().flat_map(|(nth, (source, variant))| {
        let mut reader = Reader::of(source, variant.as_deref());
        let run = reader.view();
        let choices = list(&run["controls"]).iter().flat_map(|control| {
            other_values(control).into_iter().map(move |value| (control, value))
        });
        let choices = Vec::from_iter(choices);
        // Each story starts at another of its settings.
        let runs = choices.iter().cycle().skip(nth).take(choices.len()).any(|(control, value)| {
            reader.story = reader.published.clone();
            reader.choose(control, value);
            reader.view().is_object()
        });
        let after_setting = runs.then(|| reopen(&mut reader));
        // A pause after the first step upsets later lines of many stories.
        let after_pause = variant.is_none().then(|| {
            reader = Reader::of(source, None);
            reader.act("wait 50s");
            reopen(&mut reader)
        });
        Vec::from_iter(after_setting.into_iter().chain(after_pause))
    });
    let downloads: Vec<Value> = outcomes.collect();
    assert!(downloads.len() > stories.len());
    for change in ["prose", "lines"] {
        assert!(downloads.iter().any(|one| list(&one["changes"]).contains(&json!(change))));
    }
}

#[test]
fn the_authors_words_are_left_out_and_the_readers_stay() {
    let mut reader = Reader::of(&ours("replication/acks-1-loss"), None);
    reader.set(["Producer", "shop", "acks", "all"]);
    reader.type_over("The gap until", "In my test, the gap until");
    let download = reopen(&mut reader);
    let source = text(&download["text"]);
    let authors =
        ["The topic looks safe", "never got it", "summary =", "question =", "The takeaway"];
    for false_now in authors {
        assert!(text(&reader.published["source"]).contains(false_now), "{false_now}");
        assert!(!source.contains(false_now), "{false_now}");
    }
    assert!(source.contains("In my test") && source.contains("changed in the playground"));
    assert!(source.contains("\n# expect invariant acked-writes-survive=broken\n"));
}

#[test]
fn a_story_that_is_as_published_loses_only_its_links() {
    for variant in [None, Some("acks-all")] {
        let download = reopen(&mut Reader::of(&ours("replication/acks-1-loss"), variant));
        assert_eq!(download["changes"], json!(["links"]));
    }
}

#[test]
fn a_title_gives_way_where_its_step_takes_another_course() {
    let source = ours("mirroring/mirror-copies-aborts");
    let mut changed = Reader::of(&source, None);
    changed.set(["Mirror", "dr", "consumer.isolation.level", "read_committed"]);
    reopen(&mut changed);
    for mut reader in [changed, Reader::of(&source, Some("read-committed"))] {
        let steps = reader.view()["steps"].take();
        assert_eq!(steps[3]["title"], "primary polls; standby polls");
    }
}

#[test]
fn steps_that_cannot_be_played_are_quoted() {
    let mut reader = Reader::of(&ours("transactions/open-transaction"), None);
    reader.act("checkout crash");
    let download = reopen(&mut reader);
    let (_, quoted) = text(&download["text"]).split_once("## Not played\n").unwrap();
    assert!(quoted.contains("\ncheckout send"));
    assert!(list(&download["changes"]).contains(&json!("unplayed")));
}

#[test]
fn a_first_step_plays_up_to_the_line_that_fails() {
    let mut reader = Reader::of(&ours("share-groups/implicit-acknowledgement"), None);
    reader.set(["Group", "workers", "share.auto.offset.reset", "latest"]);
    assert_eq!(list(&reader.view()["steps"]).len(), 1);
    assert!(text(&reopen(&mut reader)["text"]).contains("\n# worker-a process"));
}

#[test]
fn a_changed_variant_comes_alone_unless_the_reader_wrote_it() {
    let mut reader = Reader::of(&ours("producers/retry-reorders"), None);
    reader.set(["Producer", "shop", "acks", "1"]);
    reader.story["variant"] = json!("one-in-flight");
    assert_eq!(reopen(&mut reader)["changes"][0], "alone");

    reader.type_over("#one-in-flight", "#mine");
    reader.story["variant"] = json!("mine");
    let download = reader.ask(json!("source"));
    assert!(text(&download["text"]).contains("{#mine .variant") && download["accepted"] == true);
}
