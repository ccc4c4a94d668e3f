//! The model against the committed recordings of real Kafka. These tests need no Java.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use stepmark::BuildOptions;
use tempfile::TempDir;

/// The pages that may be "Model only": those with a mirror's guard, which Kafka does not have.
const MODEL_ONLY: [&str; 7] = [
    "mirror-cut-off/guard",
    "mirror-cut-off/guard-no-reset",
    "mirror-false-alarms/guard-compaction",
    "mirror-false-alarms/guard-markers",
    "mirror-gap/guard",
    "mirror-recreated-topic/guard-longer",
    "mirror-recreated-topic/guard-shorter",
];

const SHARE_GAP: &str = "content/share-groups/share-gap";
/// Pictures and single-file copies take most of a build's time, and show no mark of their own.
const WITHOUT_PICTURES: &str = "social-cards = false\ndownloads = false";

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A site of one copied scenario. Only the copies are ever changed.
struct Site(TempDir);

impl Site {
    fn with(scenario: &str) -> Site {
        let site = Site(TempDir::new().unwrap());
        fs::create_dir_all(site.0.path().join("content/m")).unwrap();
        fs::write(site.0.path().join("stepmark.toml"), WITHOUT_PICTURES).unwrap();
        for extension in ["md", "kafka.json"] {
            fs::copy(checkout(&format!("{scenario}.{extension}")), site.file(extension)).unwrap();
        }
        site
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.0.path().join(format!("content/m/s.{extension}"))
    }

    fn replace(self, extension: &str, old: &str, new: &str) -> Site {
        let text = fs::read_to_string(self.file(extension)).unwrap();
        assert!(text.contains(old), "{old}");
        fs::write(self.file(extension), text.replacen(old, new, 1)).unwrap();
        self
    }

    /// Turns links to other scenarios into links to this one.
    fn without_links(self) -> Site {
        let text = fs::read_to_string(self.file("md")).unwrap();
        let mut parts = text.split("](");
        let first = parts.next().unwrap().to_owned();
        let text =
            parts.fold(first, |text, part| text + "](s.md)" + part.split_once(')').unwrap().1);
        fs::write(self.file("md"), text).unwrap();
        self
    }

    /// The warnings, and the page of the scenario or one of its variants.
    fn build(&self, page: &str) -> (String, String) {
        let summary = stepmark::build(self.0.path(), &BuildOptions::default()).unwrap();
        let html = fs::read_to_string(summary.out.join(format!("scenarios/s/{page}index.html")));
        (summary.warnings.to_string(), html.unwrap())
    }

    fn error(&self) -> String {
        stepmark::check(self.0.path()).unwrap_err().to_string()
    }
}

fn has_mark(page: &str) -> bool {
    let has_mark = page.contains("Checked against Apache Kafka ");
    assert_ne!(has_mark, page.contains("Model only"));
    has_mark
}

fn without_pictures(site: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in walkdir::WalkDir::new(site.join("content")).into_iter().map(Result::unwrap) {
        let place = copy.path().join(entry.path().strip_prefix(site).unwrap());
        match entry.file_type().is_dir() {
            true => fs::create_dir(place).unwrap(),
            false => _ = fs::copy(entry.path(), place).unwrap(),
        }
    }
    fs::write(copy.path().join("stepmark.toml"), WITHOUT_PICTURES).unwrap();
    copy
}

#[test]
fn every_scenario_and_variant_agrees_with_a_fresh_recording() {
    let mut unmarked = Vec::new();
    for site in ["", "tests/recorded"] {
        let copy = without_pictures(&checkout(site));
        let summary = stepmark::build(copy.path(), &BuildOptions::default())
            .unwrap_or_else(|report| panic!("{report}"));
        let warnings = summary.warnings.to_string();
        // Scripts that teach nothing may rest on luck, or on a cluster that is not a stock one.
        let kinds = [
            ": timing decides",
            "can reach a coordinator",
            "finds no coordinator",
            ": stock Kafka would create",
            ": with no broker left",
        ];
        let harmless = kinds.map(|kind| warnings.matches(kind).count()).into_iter().sum();
        let allowed = if site.is_empty() { 0 } else { harmless };
        assert_eq!(warnings.matches("warning: ").count(), allowed, "{warnings}");
        let scenarios = summary.out.join("scenarios");
        let files =
            walkdir::WalkDir::new(&scenarios).sort_by_file_name().into_iter().map(Result::unwrap);
        let pages: Vec<_> = files.filter(|file| file.file_name() == "index.html").collect();
        assert!(pages.len() > summary.scenarios);
        for page in pages.iter().filter(|_| site.is_empty()) {
            let is_unchecked = fs::read_to_string(page.path()).unwrap().contains("<b>Not checked.");
            let is_mirror = page.path().to_string_lossy().contains("mirror-")
                || page.path().ends_with("failover-repeats/index.html");
            assert!(is_mirror || !is_unchecked, "{}", page.path().display());
        }
        for page in pages.iter().filter(|page| !has_mark(&fs::read_to_string(page.path()).unwrap()))
        {
            unmarked
                .push(page.path().parent().unwrap().strip_prefix(&scenarios).unwrap().to_owned());
        }
    }
    assert_eq!(unmarked, MODEL_ONLY.map(PathBuf::from));
}

#[test]
fn a_wrong_value_fails_the_build_and_names_step_field_and_both_values() {
    let error =
        Site::with(SHARE_GAP).replace("kafka.json", r#"-0":{"lag":1"#, r#"-0":{"lag":4"#).error();
    assert!(error.contains("the model disagrees with Kafka 4.3.1 in the step `gap`"), "{error}");
    assert!(
        error.contains("`group workers jobs-0 lag` is `1` in the model and `4` on the cluster"),
        "{error}"
    );
    assert!(
        error.contains("worker accept jobs-0 3,4") && error.contains("model-only = "),
        "{error}"
    );
}

#[test]
fn a_wrong_value_that_nobody_expects_is_caught_too() {
    let error =
        Site::with(SHARE_GAP).replace("kafka.json", r#""sequence":4"#, r#""sequence":5"#).error();
    assert!(
        error.contains("`jobs-0 4 sequence` is `4` in the model and `5` on the cluster"),
        "{error}"
    );
}

#[test]
fn a_reason_publishes_a_disagreeing_scenario_as_model_only() {
    let site = Site::with(SHARE_GAP).replace("kafka.json", r#""lag":1"#, r#""lag":4"#);
    let (warnings, page) =
        site.replace("md", "level =", "model-only = 'Under <review>.'\nlevel =").build("");
    assert!(warnings.is_empty() && !has_mark(&page) && page.contains("Under &lt;review&gt;."));
}

#[test]
fn a_reason_can_be_for_one_variant() {
    let site = Site::with("content/transactions/open-transaction");
    let site = site.replace("md", "level =", "model-only = { hang = 'Too slow.' }\nlevel =");
    assert_eq!(
        ["", "abort/", "hang/"].map(|page| has_mark(&site.build(page).1)),
        [true, true, false]
    );
    assert!(site.replace("md", "{ hang", "{ hung").error().contains("did you mean `hang`?"));
}

#[test]
fn prose_expectations_and_spelling_keep_a_recording_valid() {
    let site = Site::with(SHARE_GAP)
        .replace("md", "The group has one worker", "Other words.")
        .replace("md", "worker poll\n", "worker   poll # a comment\nexpect worker polled.count=5\n")
        .replace("md", "3,4", "3-4")
        .replace("md", "\"group.id\"", "group.id");
    let (warnings, page) = site.build("");
    assert!(warnings.is_empty() && has_mark(&page), "{warnings}");
}

#[test]
fn the_comparison_quotes_a_line_without_its_secret_or_that_secrets_length() {
    let site = Site::with("content/transactions/new-instance-fences-old").without_links();
    let (_, page) = site.replace("md", "new start\n", "new start ssl.key.password=Zq9\n").build("");
    let (_, rows) = page.split_once("The model beside the cluster").unwrap();
    assert!(rows.contains("new start ssl.key.password=xxxxxxxx<") && !page.contains("Zq9"));
}

#[test]
fn a_changed_action_or_setting_makes_a_recording_stale() {
    for (old, new) in
        [("a b c d e", "a b c d f"), ("[producers.scheduler]", "[producers.scheduler]\nacks = 1")]
    {
        let (warnings, page) = Site::with(SHARE_GAP).replace("md", old, new).build("");
        assert!(warnings.contains("the recording is stale") && !has_mark(&page), "{warnings}");
    }
}

#[test]
fn a_missing_recording_means_model_only() {
    let site = Site::with(SHARE_GAP);
    fs::remove_file(site.file("kafka.json")).unwrap();
    let (warnings, page) = site.build("");
    assert!(warnings.is_empty() && !has_mark(&page) && page.contains("has not been played"));
}

#[test]
fn a_key_step_that_rests_on_an_unobserved_field_earns_no_mark() {
    // The leader has forgotten the records before its start offset.
    let site = Site::with(SHARE_GAP).replace(
        "md",
        "jobs-0 3 state=acknowledged",
        "jobs-0 0 state=acknowledged",
    );
    let (_, page) = site.build("");
    assert!(
        !has_mark(&page)
            && page.contains("group workers jobs-0 0 state, which could not be compared")
    );
}

#[test]
fn a_recording_typed_from_the_key_step_earns_no_mark() {
    let site = Site::with(SHARE_GAP);
    let text = fs::read_to_string(site.file("kafka.json")).unwrap();
    let mut recording: serde_json::Value = serde_json::from_str(&text).unwrap();
    for observation in recording["runs"][0]["observations"].as_array_mut().unwrap() {
        if let Some(changed) = observation["changed"].as_object_mut() {
            changed.retain(|subject, _| subject.starts_with("group workers jobs-0"));
        }
    }
    fs::write(site.file("kafka.json"), recording.to_string()).unwrap();
    let (warnings, page) = site.build("");
    assert!(warnings.contains("the recording is incomplete") && !has_mark(&page), "{warnings}");
}

#[test]
fn one_missing_field_or_another_commit_costs_the_mark() {
    for (old, new, fault) in [
        (r#""sequence":4,"#, "", "it lacks `jobs-0 4 sequence` in the step `backlog`"),
        ("26b251a451ce941d", "unknown", "was not played on commit 26b251a451ce941d"),
    ] {
        let (warnings, page) = Site::with(SHARE_GAP).replace("kafka.json", old, new).build("");
        assert!(warnings.contains(fault) && !has_mark(&page), "{warnings}");
    }
}

#[test]
fn the_replays_bookkeeping_is_not_counted_and_earns_no_mark_alone() {
    let site = Site::with("tests/recorded/content/shrunk/stop-waits-for-silent");
    let (_, page) = site.build("");
    assert!(has_mark(&page) && page.contains("Not counted") && !page.contains("<td>down</td>"));
    let own = "expect quorum voters=controller-1 active=controller-1";
    let site = site.replace("md", "expect broker-1 state=running\n", "");
    let (warnings, page) = site.replace("md", "expect t-0 isr=broker-2", own).build("");
    assert!(warnings.contains("the key step rests only on broker-1 state"), "{warnings}");
    assert!(!has_mark(&page));

    let site = Site::with(SHARE_GAP).replace(
        "md",
        "expect group workers jobs-0 spso=2 speo=5 lag=1 span=3\nexpect group workers jobs-0 3 state=acknowledged",
        "expect worker processed=none",
    );
    assert!(site.build("").0.contains("rests only on worker processed"));
}

#[test]
fn a_recording_that_held_a_share_consumer_back_is_outdated_and_not_wrong() {
    let name = "implicit-acknowledgement";
    let site = Site::with(&format!("content/share-groups/{name}")).without_links();
    fs::copy(
        checkout(&format!("tests/recorded/outdated/{name}.kafka.json")),
        site.file("kafka.json"),
    )
    .unwrap();
    let (warnings, page) = site.build("");
    assert!(warnings.contains("the recording is outdated") && !has_mark(&page), "{warnings}");
    assert!(warnings.contains("worker-a crash"), "{warnings}");
    let current = site.replace("kafka.json", r#""features""#, r#""replay":2,"features""#);
    assert!(current.error().contains("the model disagrees with Kafka"));
}

#[test]
fn a_long_comparison_is_listed_to_its_end() {
    let (_, page) = Site::with("content/share-groups/full-window").without_links().build("");
    let rows = page.split("The model beside the cluster").nth(1).unwrap();
    let rows = rows.split("</table>").next().unwrap();
    let count = rows.matches("<tr><td>").count();
    assert!(count > 400 && page.contains(&format!("Kafka 4.3.1: {count} values")), "{count}");
    assert!(rows.contains("<td>worker-b polled</td><td>x,y,z</td>"));
}

#[test]
fn a_mark_says_whose_word_it_is_and_what_was_steered() {
    let site = Site::with(SHARE_GAP);
    let (_, page) = site.build("");
    let summary = fs::read_to_string(site.0.path().join("public/checked/index.html")).unwrap();
    for page in [page, summary] {
        for phrase in ["site’s author", "spare broker", "fetched ahead", "producer ids"] {
            assert!(page.contains(phrase), "{phrase}");
        }
    }
}

#[test]
fn reading_links_name_a_release() {
    for file in walkdir::WalkDir::new(checkout("content")).into_iter().map(Result::unwrap) {
        if file.path().extension().is_some_and(|extension| extension == "md") {
            let text = fs::read_to_string(file.path()).unwrap();
            for target in text.split("/blob/").skip(1) {
                let is_pinned = ["3.9.2/", "4.3.1/", "4.4.0/", "v2.16.0/"]
                    .iter()
                    .any(|tag| target.starts_with(tag));
                assert!(is_pinned, "{}", file.path().display());
            }
        }
    }
}

#[test]
fn the_count_is_of_changed_values_and_the_table_shows_each() {
    let (_, page) = Site::with("content/log-basics/send-to-poll").build("crash/");
    assert!(page.contains("Checked against Apache Kafka 4.3.1: 3 values"));
    for row in [
        "shop pending</td><td>book</td><td>book",
        "shop pending</td><td>none</td><td>none",
        "shop epoch</td><td>none",
    ] {
        assert!(page.contains(row), "{row}");
    }
}

#[test]
fn unobserved_and_arbitrary_fields_are_listed_and_not_counted() {
    let (_, page) = Site::with("content/transactions/isolation-defaults").build("");
    assert!(
        page.contains("did not show it") && page.contains("<code>python orders-0 position</code>")
    );
    let (_, page) = Site::with("tests/recorded/content/engine/keyless").build("");
    assert!(page.contains("keyless record at random") && !page.contains(" leo</td>"));
    assert!(page.contains("<td>t spread</td><td>0,0,3</td><td>0,0,3</td>"));
}

#[test]
fn freedom_over_partitions_does_not_excuse_a_lost_record() {
    let site = Site::with("tests/recorded/content/engine/keyless");
    let error = site.replace("kafka.json", r#""spread":[0,0,3]"#, r#""spread":[0,0,2]"#).error();
    assert!(
        error.contains("`t spread` is `0,0,3` in the model and `0,0,2` on the cluster"),
        "{error}"
    );
}

#[test]
fn the_race_of_timeouts_excuses_one_code_and_only_after_a_timeout() {
    let answered = |code: &str| format!(r#""failed":["book"],"response":"{code}""#);
    let site = |code| {
        Site::with("content/producers/send-timed-out")
            .replace("md", "(retry-duplicates.md)", "(#retry)")
            .replace("kafka.json", r#""failed":["book"]"#, &answered(code))
    };
    assert!(site("REQUEST_TIMED_OUT").build("").1.contains("either can be first"));
    assert!(site("NOT_ENOUGH_REPLICAS").error().contains("`shop response` is `none` in the model"));
    let early = Site::with(SHARE_GAP).replace(
        "kafka.json",
        r#""acked":["a""#,
        r#""response":"REQUEST_TIMED_OUT","acked":["a""#,
    );
    assert!(early.error().contains("`scheduler response` is `none` in the model"));
}

#[test]
fn luck_excuses_its_own_values_and_no_other() {
    let site = || Site::with("tests/recorded/content/luck/wait-ends-between-lag-checks");
    let shrunk = r#""isr":["broker-1"]"#;
    for site in [site(), site().replace("kafka.json", shrunk, r#""isr":["broker-1","broker-2"]"#)] {
        let (warnings, page) = site.build("");
        assert!(warnings.contains("timing decides `t-0 isr`"), "{warnings}");
        assert!(has_mark(&page) && page.contains("iming decides it"));
        assert_eq!(stepmark::check(site.0.path()).unwrap().checked, 1);
    }
    let error = site().replace("kafka.json", shrunk, &format!(r#"{shrunk},"leader-epoch":1"#));
    assert!(
        error.error().contains("`t-0 leader-epoch` is `0` in the model and `1` on the cluster")
    );
}

#[test]
fn a_recording_survives_windows_and_damage_is_named() {
    let site = Site::with(SHARE_GAP);
    let text = fs::read_to_string(site.file("kafka.json")).unwrap();
    fs::write(site.file("kafka.json"), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert!(has_mark(&site.build("").1));
    let error = Site::with(SHARE_GAP).replace("kafka.json", "  \"hash\"", "<<<<<<< HEAD").error();
    assert!(
        error.contains("this recording is damaged") && error.contains("s.kafka.json:3:1"),
        "{error}"
    );
    let error =
        Site::with(SHARE_GAP).replace("kafka.json", "\"version\": 1", "\"version\": 2").error();
    assert!(error.contains("format version 2"), "{error}");
}

const DEFAULTS: &str = "content/versions/changed-defaults";

impl Site {
    fn on_every_release(scenario: &str) -> Site {
        let site = Site::with(scenario).without_links();
        for extension in ["kafka-3.9.json", "kafka-4.4.json"] {
            fs::copy(checkout(&format!("{scenario}.{extension}")), site.file(extension)).unwrap();
        }
        site
    }

    fn built(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join("public").join(path)).unwrap()
    }
}

#[test]
fn a_page_says_where_its_lesson_is_the_same_and_shows_where_it_differs() {
    let site = Site::on_every_release(DEFAULTS);
    let (warnings, page) = site.build("");
    assert!(warnings.is_empty(), "{warnings}");
    assert!(page.contains("The same on 4.4") && page.contains("Differs on 3.9"));
    for path in ["scenarios/s/kafka-3.9.html", "upgrade/index.html"] {
        assert!(site.built(path).contains("InvalidTimestampException"), "{path}");
    }
    assert!(site.built("upgrade/index.html").contains("linger.ms"));
    assert!(!site.0.path().join("public/scenarios/s/kafka-4.4.html").exists());
    assert!(site.build("on-3/").1.contains("Checked against Apache Kafka 3.9.2: "));
}

#[test]
fn a_recording_vouches_for_no_other_release() {
    let site = Site::on_every_release(DEFAULTS);
    fs::copy(site.file("kafka.json"), site.file("kafka-4.4.json")).unwrap();
    let (warnings, page) = site.build("");
    assert!(has_mark(&page) && !page.contains("The same on 4.4"));
    assert!(
        warnings.contains("s.kafka-4.4.json") || warnings.contains("--kafka 4.4"),
        "{warnings}"
    );

    let site = Site::with(DEFAULTS).without_links().replace(
        "md",
        "[cluster]",
        "[cluster]\nversion = '4.4'",
    );
    assert!(!has_mark(&site.build("").1));
}

#[test]
fn a_wrong_value_on_another_release_fails_the_build() {
    let site = Site::on_every_release(DEFAULTS);
    let error = site.replace("kafka-3.9.json", r#""leo":3"#, r#""leo":4"#).error();
    assert!(error.contains("the model disagrees with Kafka 3.9.2"), "{error}");
}

#[test]
fn check_ends_with_the_tally() {
    let site = Site::with(SHARE_GAP);
    fs::copy(site.file("md"), site.0.path().join("content/m/unrecorded.md")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_stepmark"))
        .arg("check")
        .arg(site.0.path())
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "2 scenarios, 1 checked against Kafka 4.3.1\n"
    );
}

#[test]
fn verify_says_that_java_is_missing() {
    let site = Site::with(SHARE_GAP);
    let mut verify = Command::new(env!("CARGO_BIN_EXE_stepmark"));
    let output =
        verify.arg("verify").arg(site.file("md")).env("PATH", site.0.path()).output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        error.contains("cannot run `java`") && error.contains("Java 17 or later and Maven"),
        "{error}"
    );
}
