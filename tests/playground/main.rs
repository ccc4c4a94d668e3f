//! The playground's engine: the committed module against the native code, and what it answers.
//!
//! The long tests take a sample of the library, or with `EVERY_PAGE=1` all of it.

mod building;
mod downloads;
mod edits;
mod module;
mod pointing;
mod secrets;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stepmark::playground::{BLANK, Session};

use self::module::Committed;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A reader at some point of a story.
struct Reader {
    session: Session,
    /// Is asked the same, if there is one.
    module: Option<Committed>,
    published: Value,
    story: Value,
    step: Value,
}

impl Reader {
    fn of(source: &str, variant: Option<&str>) -> Reader {
        let story = json!({ "source": source, "variant": variant });
        Reader {
            session: Session::default(),
            module: None,
            published: story.clone(),
            story,
            step: Value::Null,
        }
    }

    #[track_caller]
    fn ask(&mut self, task: Value) -> Value {
        let request = json!({ "story": self.story, "published": self.published, "step": self.step, "task": task }).to_string();
        let answer = self.session.answer(&request);
        if let Some(module) = &mut self.module {
            assert!(
                module.answer(&request) == answer,
                "playground/engine.wasm.xz is out of date: run `playground/build.sh`\n{request:.200}"
            );
        }
        serde_json::from_str(&answer).unwrap()
    }

    fn view(&mut self) -> Value {
        self.ask(json!("view"))["run"].take()
    }

    #[track_caller]
    fn edit(&mut self, task: Value) -> String {
        let answer = self.ask(task);
        (self.story, self.step) = (json!({ "source": answer["source"] }), answer["step"].clone());
        answer["source"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    fn set(&mut self, [table, owner, name, value]: [&str; 4]) -> String {
        self.edit(
            json!({ "set": { "table": table, "owner": owner, "name": name, "value": value } }),
        )
    }

    fn act(&mut self, line: &str) -> String {
        self.edit(json!({ "act": { "title": "Next", "line": line } }))
    }

    /// Chooses a value in one of a view's controls.
    #[track_caller]
    fn choose(&mut self, control: &Value, value: &str) -> String {
        let [table, owner, name] = ["table", "owner", "name"].map(|key| text(&control[key]));
        self.set([table, owner, name, value])
    }

    fn type_over(&mut self, old: &str, new: &str) {
        let source = text(&self.story["source"]);
        assert!(source.contains(old), "{old}");
        self.story["source"] = json!(source.replacen(old, new, 1));
    }

    fn lines_of(&mut self, actor: &str) -> Vec<String> {
        let actions = self.ask(json!({ "actions": { "actor": actor } }));
        actions
            .as_array()
            .unwrap()
            .iter()
            .map(|action| action["line"].as_str().unwrap().to_owned())
            .collect()
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// The main story and each variant of each scenario in the sample.
fn stories() -> Vec<(String, Option<String>)> {
    let of = |source: String| {
        let ids = [None].into_iter().chain(variants(&source).into_iter().map(Some));
        ids.map(move |id| (source.clone(), id))
    };
    sample().into_iter().flat_map(of).collect()
}

/// A control's other choices, or a smaller and a larger number within its bounds.
fn other_values(control: &Value) -> Vec<String> {
    let mut values =
        Vec::from_iter(list(&control["choices"]).iter().map(|one| text(one).to_owned()));
    if values.is_empty() {
        let number = |key: &str, otherwise: f64| text(&control[key]).parse().unwrap_or(otherwise);
        let (now, least, most) = (number("value", 0.0), number("least", 0.0), number("most", 1e15));
        let numbers: [f64; 2] = [now.min(1e15) / 2.0, (now * 2.0).max(now + 2.0)];
        let round = |one: f64| if control["isWhole"] == true { one.floor() } else { one };
        values.extend(numbers.map(|one| round(one).min(most).min(1e15).max(least).to_string()));
        values.dedup();
    }
    values.retain(|value| control["value"] != **value);
    values
}

fn files() -> Vec<PathBuf> {
    let files =
        walkdir::WalkDir::new(Path::new(ROOT).join("content")).min_depth(2).sort_by_file_name();
    let files = files.into_iter().map(|file| file.unwrap().into_path());
    let is_scenario = |file: &PathBuf| {
        file.extension().is_some_and(|kind| kind == "md") && !file.ends_with("_index.md")
    };
    files.filter(is_scenario).collect()
}

fn scenarios() -> Vec<String> {
    files().iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

/// The first scenario of each module, or all with `EVERY_PAGE=1`.
fn sample() -> Vec<String> {
    let mut files = files();
    if std::env::var_os("EVERY_PAGE").is_none() {
        files.dedup_by(|next, kept| next.parent() == kept.parent());
    }
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

fn ours(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(format!("content/{name}.md"))).unwrap()
}

fn variants(source: &str) -> Vec<String> {
    let listed = Reader::of(source, None).ask(json!("view"))["variants"].take();
    listed
        .as_array()
        .unwrap()
        .iter()
        .map(|variant| variant[0].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_variant_can_be_taken_further_and_what_is_downloaded_builds_alone() {
    let site = tempfile::tempdir().unwrap();
    fs::create_dir_all(site.path().join("content/own")).unwrap();
    fs::write(site.path().join("stepmark.toml"), "downloads = false").unwrap();
    let sources = sample();
    for (nth, source) in sources.iter().enumerate() {
        for variant in variants(source) {
            let mut reader = Reader { step: json!(variant), ..Reader::of(source, Some(&variant)) };
            let state = |reader: &mut Reader| {
                let trace: Value =
                    serde_json::from_str(reader.ask(json!("trace")).as_str().unwrap()).unwrap();
                trace["runs"][0]["steps"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|step| step["id"] == *variant)
                    .unwrap()["state"]
                    .clone()
            };
            let before = state(&mut reader);
            reader.act("wait 1ms");
            assert_eq!(state(&mut reader), before, "{variant}");
        }
        // A pause after the first step upsets later lines of many stories.
        let mut reader = Reader::of(source, None);
        reader.act("wait 50s");
        let download = reader.ask(json!("source"));
        assert_eq!(download["accepted"], true, "{source:.80}");
        fs::write(
            site.path().join(format!("content/own/s{nth}.md")),
            download["text"].as_str().unwrap(),
        )
        .unwrap();
    }
    assert_eq!(stepmark::check(site.path()).unwrap().scenarios, sources.len());
}

#[test]
fn a_changed_setting_is_marked_and_the_authors_words_give_way() {
    let mut reader = Reader {
        step: json!("replicated"),
        ..Reader::of(&ours("transactions/open-transaction"), None)
    };
    let tells = |view: &Value| {
        view["captionHtml"].as_str().unwrap().contains("Every broker has both records")
    };
    assert!(tells(&reader.view()));
    reader.set(["Consumer", "audit", "isolation.level", "read_uncommitted"]);
    let view = reader.view();
    assert!(!tells(&view) && view["isPublished"] == false);
    assert!(
        view["differences"]
            .as_array()
            .unwrap()
            .contains(&json!({ "field": "audit polled", "was": "none", "now": "paid, shipped" }))
    );
    let differing: Vec<_> =
        view["steps"].as_array().unwrap().iter().map(|step| step["differs"] == true).collect();
    assert_eq!(differing, [false, false, false, true, true, true]);
    assert!(
        view["controls"]
            .as_array()
            .unwrap()
            .iter()
            .any(|control| control["was"] == "read_committed")
    );
    reader.set(["Consumer", "audit", "isolation.level", "read_committed"]);
    assert!(tells(&reader.view()));
}

#[test]
fn a_setting_finds_its_place_however_the_table_is_written() {
    for (table, expected) in [
        ("[producers.shop] # ours\n", "[producers.shop] # ours\nacks = 1\n"),
        ("[producers.shop]\n'acks' = 'all' # safe\n", "'acks' = 1 # safe\n"),
        ("producers.shop.retries = 3\n", "producers.shop.acks = 1\nproducers.shop.retries"),
        ("[producers]\nshop = {}\n", "shop = { acks = 1 }"),
        ("producers = { shop = { retries = 3 } }\n", "{ acks = 1, retries = 3 }"),
    ] {
        let mut reader = Reader::of(
            &format!("\u{feff}+++\ntitle = 'T'\n{table}+++\n## A\n```kafka\nwait 1s\n```\n")
                .replace('\n', "\r\n"),
            None,
        );
        assert!(reader.set(["Producer", "shop", "acks", "1"]).contains(expected), "{table}");
        assert!(
            reader
                .set(["Cluster", "cluster", "min.insync.replicas", "2"])
                .contains("[cluster]\n\"min.insync.replicas\" = 2\n+++")
        );
        assert!(reader.view().is_object());
    }
}

#[test]
fn actions_follow_the_state_of_their_actor() {
    let mut reader = Reader::of(BLANK, None);
    assert_eq!(
        reader.lines_of("broker-1"),
        ["broker-1 crash", "broker-1 stop", "broker-1 isolate"]
    );
    reader.act("hold replication broker-2");
    assert!(reader.lines_of("broker-2").contains(&"allow replication broker-2".to_owned()));
    reader.act("shop crash");
    assert_eq!(reader.lines_of("shop"), ["shop start"]);
    reader.act("payments begin");
    assert!(reader.lines_of("payments").contains(&"payments abort".to_owned()));
    let refused = reader.ask(json!({ "act": { "title": "Next", "line": "shop sned orders a" } }));
    assert_eq!(refused["refusal"]["hint"], "did you mean `send`?");
}

#[test]
fn a_story_is_shown_up_to_the_line_that_cannot_be_played() {
    let mut reader = Reader::of(&ours("transactions/open-transaction"), None);
    let source = reader.act("checkout crash");
    let view = reader.ask(json!("view"));
    let line = source.lines().position(|line| line.starts_with("checkout send")).unwrap() + 1;
    assert_eq!(
        json!([view["problems"][0]["severity"], view["problems"][0]["line"]]),
        json!(["error", line])
    );
    assert_eq!(view["run"]["steps"].as_array().unwrap().len(), 3);
}

#[test]
fn typed_markdown_can_neither_run_nor_load() {
    let prose = "<img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://example.org/b.png) <javascript:alert(1)>\n\n\
                 <script>alert(1)</script>\n\n### c {onclick=alert(1) #own}\n\n[d](https://example.org)";
    let mut reader = Reader::of(BLANK, None);
    reader.story = json!({ "source": BLANK.replace("billing poll", "shop send orders '<img src=x>'") + prose });
    let view = reader.view();
    let html = ["captionHtml", "scriptHtml", "stateHtml"]
        .map(|part| view[part].as_str().unwrap())
        .concat();
    for active in ["<img", "<script", "href=\"java", " onclick", "id=\"own"] {
        assert!(!html.contains(active), "{active}");
    }
    assert!(
        html.contains("&lt;script&gt;") && html.contains("<a href=\"https://example.org\">d</a>")
    );
}
