//! Every scenario's traces, stages and pictures, held to what they were.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test --test snapshots` and read the
//! difference. The digests tell which scenarios changed, and the samples show how.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use stepmark::BuildOptions;
use stepmark::playground::Session;

const SAMPLES: [&str; 4] = ["acks-1-loss", "open-transaction", "share-gap", "mirror-gap"];

/// Stands in for the steps of a page and of an embed. Only a variant has steps that the model tells.
const STEPS: &str = r#"{% for step in scenario.steps %}<i id="{{ step.id }}"></i><i id="step-{{ step.number }}"></i>
<!--stage-->{{ step.title }}{{ step.lead }}{{ step.state_html | safe }}
{% for picture in step.pictures %}{{ picture.wide_html | safe }}{{ picture.narrow_html | safe }}{% endfor %}
{% if scenario.variant %}{{ step.prose_html | safe }}{% endif %}<!--/stage-->
{% endfor %}"#;

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    all.map(|file| file.unwrap().into_path())
        .filter(|file| file.to_str().unwrap().ends_with(ending))
        .collect()
}

/// Each as its slug and its text.
fn scenarios(content: &str) -> Vec<(String, String)> {
    let content = checkout(content);
    let is_scenario =
        |file: &PathBuf| file.parent() != Some(&content) && !file.ends_with("_index.md");
    let read = |file: PathBuf| {
        (file.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(file).unwrap())
    };
    files(&content, ".md").into_iter().filter(is_scenario).map(read).collect()
}

fn digest(text: &str) -> String {
    format!("{:.12x}", Sha256::digest(text))
}

#[test]
fn traces() {
    let mut digests = String::new();
    for (slug, text) in [scenarios("content"), scenarios("tests/recorded/content")].concat() {
        let walkthrough = stepmark::run(&slug, &text).unwrap();
        let (json, text) = (walkthrough.trace_json(), walkthrough.trace_text());
        digests += &format!("{} {} {slug}\n", digest(&json), digest(&text));
        if SAMPLES.contains(&&*slug) {
            insta::assert_snapshot!(format!("trace-{slug}"), text);
        }
    }
    insta::assert_snapshot!("traces", digests);
}

#[test]
fn pictures() {
    let sheets = ["base", "diagram", "callout", "map", "log", "timeline"]
        .map(|name| fs::read_to_string(checkout(&format!("static/css/{name}.css"))).unwrap());
    let mut digests = String::new();
    for (slug, text) in scenarios("content") {
        let story = json!({ "source": text });
        let task = json!({ "picture": { "sheets": sheets, "dark": false } });
        let request = json!({ "story": story, "published": story, "task": task });
        let answer = Session::default().answer(&request.to_string());
        let answer: Value = serde_json::from_str(&answer).unwrap();
        let svg = answer.as_str().expect("a picture");
        digests += &format!("{} {slug}\n", digest(svg));
        if SAMPLES.contains(&&*slug) {
            insta::assert_binary_snapshot!(&*format!("picture-{slug}.svg"), svg.into());
        }
    }
    insta::assert_snapshot!("pictures", digests);
}

#[test]
fn stages() {
    let site = tempfile::tempdir().unwrap();
    let write = |path: &Path, bytes: &[u8]| {
        let path = site.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    for file in files(&checkout("content"), ".md") {
        write(file.strip_prefix(checkout("")).unwrap(), &fs::read(&file).unwrap());
    }
    write("stepmark.toml".as_ref(), b"social-cards = false\ndownloads = false");
    write("templates/embed.html".as_ref(), STEPS.as_bytes());
    write("templates/scenario/player.html".as_ref(), STEPS.as_bytes());
    let out = stepmark::build(site.path(), &BuildOptions::default()).unwrap().out;

    let stages = |folder: PathBuf| {
        let pages =
            files(&folder, ".html").into_iter().map(|page| fs::read_to_string(page).unwrap());
        let pages: String = pages.collect();
        let stages = pages.split("<!--stage-->").skip(1);
        let stages: String =
            stages.map(|rest| rest.split_once("<!--/stage-->").unwrap().0).collect();
        assert!(!stages.is_empty());
        digest(&stages)
    };
    let line = |(slug, _): (String, String)| {
        let [page, embed] = ["scenarios", "embed"].map(|kind| stages(out.join(kind).join(&slug)));
        format!("{page} {embed} {slug}\n")
    };
    let digests: String = scenarios("content").into_iter().map(line).collect();
    insta::assert_snapshot!("stages", digests);
}
