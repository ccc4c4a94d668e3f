//! A callout gives way with the rest of its author's words, and never stops a story.

use serde_json::{Value, json};

use super::{Reader, list, text};

const STORY: &str = r#"+++
title = "Test"
show = "log"
[topics.orders]
[producers.shop]
+++
## A send {#send}
```kafka
shop send orders a
point orders-0 hw "The author's words."
```
## What if nobody waits? {#unacknowledged .variant}
```kafka
with shop acks=0
wait 1s
point orders-0 "The variant's words."
```
"#;

fn stage(reader: &mut Reader) -> String {
    text(&reader.view()["stateHtml"]).to_owned()
}

#[track_caller]
fn downloaded(reader: &mut Reader) -> String {
    let download = reader.ask(json!("source"));
    assert_eq!(download["accepted"], true, "{download}");
    text(&download["text"]).to_owned()
}

fn warnings(reader: &mut Reader) -> Vec<Value> {
    list(&reader.view()["warnings"]).iter().map(|one| one["message"].clone()).collect()
}

#[test]
fn the_stage_has_all_three_pictures_and_the_authors_callout() {
    let mut reader = Reader::of(STORY, None);
    let html = stage(&mut reader);
    for part in [r#""map" hidden"#, r#""log" class="leading""#, r#""timeline" hidden"#, "s words."]
    {
        assert!(html.contains(part), "{part}");
    }
    assert_eq!(downloaded(&mut reader), STORY);
}

#[test]
fn a_changed_run_has_the_models_callout_on_the_stage_and_in_its_files() {
    let mut reader = Reader::of(STORY, None);
    reader.type_over("orders a", "orders a b");
    let picture = reader.ask(json!({ "picture": { "sheets": [], "dark": false } }));
    for shown in [stage(&mut reader), downloaded(&mut reader), text(&picture).to_owned()] {
        assert!(!shown.contains("s words."), "{shown}");
    }
}

#[test]
fn a_variant_that_becomes_the_story_does_not_revive_the_main_storys_callouts() {
    let mut reader = Reader::of(STORY, Some("unacknowledged"));
    reader.act("wait 1s");
    reader.step = json!("send");
    assert!(!stage(&mut reader).contains("s words."));
    assert!(!downloaded(&mut reader).contains("point "));
}

#[test]
fn the_readers_own_callout_stays() {
    let mut reader = Reader::of(STORY, None);
    reader.type_over("orders a", "orders a b");
    reader.type_over("The author's words.", "Mine.");
    assert!(stage(&mut reader).contains("Mine."));
    assert!(downloaded(&mut reader).contains("\npoint orders-0 hw \"Mine.\""));
}

#[test]
fn a_callout_whose_target_is_missing_is_a_warning_and_then_a_comment() {
    let cases = [("nobody", "nobody"), ("orders-0 99", "does not show")];
    for (target, named) in cases {
        let mut reader = Reader::of(STORY, None);
        reader.type_over("orders-0 hw", target);
        let told = warnings(&mut reader);
        assert!(matches!(&told[..], [one] if text(one).contains(named)), "{told:?}");
        assert!(downloaded(&mut reader).contains(&format!("\n# point {target} ")));
    }
}
