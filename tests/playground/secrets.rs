//! A secret that the reader types stays in the editor.

use serde_json::{Value, json};
use stepmark::playground::{BLANK, Session};

use super::{Reader, list, ours, text};

const SECRET: &str = "Zq9hunter";

/// The blank cluster with one in a table, a comment, a script, a heading and prose.
pub fn with_secrets() -> String {
    let table = format!("[producers.shop]\n'ssl.key.password' = '{SECRET}' # a.secret={SECRET}");
    let script = format!("shop crash\nshop start ssl.key.password={SECRET}");
    let step = format!("\n## Try sasl.password={SECRET} {{#try}}\n```kafka\n{script}\n```\n");
    BLANK.replace("[producers.shop]", &table) + &step + &format!("At https://me:{SECRET}@x.org.\n")
}

#[track_caller]
fn assert_hidden(answer: &Value) {
    let all = answer.to_string().to_lowercase();
    assert!(!answer.is_null() && !all.contains(&SECRET.to_lowercase()), "{answer}");
}

#[test]
fn no_view_or_download_has_one() {
    let mut reader = Reader { step: json!("2"), ..Reader::of(BLANK, None) };
    reader.story["source"] = json!(with_secrets());
    for task in ["view", "source", "trace"] {
        assert_hidden(&reader.ask(json!(task)));
    }
    assert_hidden(&reader.ask(json!({ "picture": { "sheets": [], "dark": false } })));
    assert!(text(&reader.view()["scriptHtml"]).contains("xxxxxxxx"));

    let download = reader.ask(json!("source"));
    assert_eq!(json!([download["changes"], download["accepted"]]), json!([["secrets"], true]));
    assert_eq!(download["text"], with_secrets().replace(SECRET, "xxxxxxxx"));
}

#[test]
fn nor_has_a_story_that_does_not_run_or_a_step_that_is_only_quoted() {
    for (old, new) in [
        ("[producers.shop]", "[producers.shop".to_owned()),
        ("shop crash", format!("shopp start ssl.key.password=two {SECRET}")),
    ] {
        let mut reader = Reader::of(BLANK, None);
        reader.story["source"] = json!(with_secrets().replace(old, &new));
        assert_hidden(&reader.ask(json!("view")));
        assert_hidden(&reader.ask(json!("source")));
    }
}

#[test]
fn an_edit_keeps_it_in_the_editor_and_out_of_the_variants_download() {
    let variant = Some("acks-all");
    let mut reader = Reader::of(&ours("replication/acks-1-loss"), variant);
    reader.step = json!(variant);
    reader.type_over("[producers.shop]", &format!("[producers.shop]\nssl.key.password='{SECRET}'"));
    let download = reader.ask(json!("source"));
    assert!(list(&download["changes"]).contains(&json!("alone")));
    assert_hidden(&download);
    assert!(reader.act("wait 1s").contains(SECRET));
}

#[test]
fn a_step_with_one_is_not_taken_for_left_out() {
    let mut reader = Reader::of(BLANK, None);
    reader.story["source"] = json!(with_secrets());
    let answer = reader.ask(json!({ "act": { "title": "Next", "line": "wait 1s" } }));
    assert_eq!(answer["leftOut"], json!([]));
}

#[test]
fn a_text_can_be_had_without_them_and_without_a_run() {
    let answer = Session::default().answer(&json!({ "redact": with_secrets() }).to_string());
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!(answer["text"], with_secrets().replace(SECRET, "xxxxxxxx"));
    assert_eq!(answer["changes"], json!(["secrets"]));
}
