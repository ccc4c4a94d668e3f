//! Seeded random scripts and random damage to a file.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use stepmark::{BuildOptions, Report};

use crate::html::assert_sound;
use crate::site::Site;
use crate::support::*;

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.
pub fn config(cases: u32) -> Config {
    let default = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => default,
        None => Config { cases, rng_seed: RngSeed::Fixed(2026), ..default },
    }
}

/// Any text in braces is a choice among the parts between its bars.
const LINES: &[&str] = &[
    "shop send {orders|orders-0|jobs} {a|b c|null|v count=30|v count=3 every=200ms} {|key=k|keys=3} {|size=9KiB|flush=false}",
    "shop send {orders|jobs} d e",
    "pay begin\npay send {orders|orders-0} {t|u keys=2 count=4|w flush=false}",
    "pay begin\npay forward reader orders\npay send-offsets reader",
    "pay {commit|abort}",
    "pay {commit|abort|flush|send orders x|send-offsets reader}",
    "rival {start|begin|send orders y|commit|abort}",
    "{reader|ledger|worker} poll",
    "{reader|ledger|worker} poll\n{reader|worker} process",
    "{reader|worker} commit",
    "{reader|second} {stall|resume|poll|commit}",
    "second {start|stop|crash}",
    "{lose request|lose response|refuse request} {pay|pay EndTxn}",
    "shop send orders-0 bad poison=true",
    "reader commit orders-0 {0|1}",
    "{reader|ledger} seek orders-0 {0|1|beginning|end|committed}",
    "worker poll\nworker {accept|release|reject} jobs-0 {0|1|0-1|2,3}",
    "{shop|pay|reader|ledger|worker} {stop|crash}",
    "{shop|pay|reader|ledger|worker} start",
    "admin reset-offsets {billing orders-0|workers jobs-0} to={0|1|earliest|latest}",
    "wait {1ms|5ms|1s|5s|11s|31s|1m|125s}",
    "hold {replication|replication broker-1|replication orders-0|markers|markers orders-0}",
    "hold {requests|responses} {shop|pay|reader|ledger|worker|pay EndTxn|pay Produce|reader OffsetCommit}",
    "{lose request|lose response|refuse request} {shop|pay} Produce",
    "allow {replication|markers|requests|responses}",
    "allow replication\nallow markers\nallow requests\nallow responses",
];

const SETUP: &str = "[cluster]\nbrokers = {1|2|3|5}
[topics.orders]\npartitions = {1|1|2|4}\nrecords = {0|2|40}\nmin.insync.replicas = {1|2}
[topics.jobs]\npartitions = {1|2}\nrecords = {0|4}
[producers.shop]\nacks = {0|1|'all'}\nclient = {'java'|'librdkafka'}\nlinger.ms = {0|5|3000}
[producers.pay]\ntransactional.id = 'pay'\ntransaction.timeout.ms = {2000|60000}
[producers.rival]\ntransactional.id = {'pay'|'rival'}\nstart = false
[consumers.reader]\ntopics = ['orders']\ngroup.id = 'billing'\nenable.auto.commit = {true|false}
auto.offset.reset = {'earliest'|'latest'}\n{client = 'librdkafka'|max.poll.records = 2|group.instance.id = 'r'|}
[consumers.second]\ntopics = ['orders']\ngroup.id = 'billing'\nstart = {true|false}\nmax.poll.interval.ms = 20000
[consumers.ledger]\ntopics = ['orders', 'jobs']\nisolation.level = 'read_committed'
auto.offset.reset = 'earliest'
[share-consumers.worker]\ntopics = ['jobs']\ngroup.id = 'workers'
share.acknowledgement.mode = {'explicit'|'implicit'}
[groups.workers]\nshare.auto.offset.reset = {'earliest'|'latest'}\nshare.delivery.count.limit = {2|5}";

pub fn filled(pattern: &'static str) -> impl Strategy<Value = String> {
    let parts = pattern.split(['{', '}']).map(|part| select(part.split('|').collect::<Vec<_>>()));
    parts.collect::<Vec<_>>().prop_map(|parts| parts.concat())
}

/// Refusals of a line that the state of the run rules out, as opposed to faults in the model.
fn is_fair(report: &Report) -> bool {
    let report = report.to_string();
    let reasons = [
        "not modelled yet",
        "not running",
        "already running",
        "still inside",
        "only a part",
        "is down",
        "isolated",
        "still starting",
    ];
    !report.contains("bug in Stepmark") && reasons.iter().any(|reason| report.contains(reason))
}

/// A file with a step for each of `lines` that can follow those before it.
pub fn playable(setup: &str, lines: &[String]) -> Result<String, TestCaseError> {
    let mut text = scenario(&[setup], "wait 1ms");
    for line in lines {
        let longer = text.clone() + &step("Next", line);
        match stepmark::run("test.md", &longer) {
            Ok(_) => text = longer,
            Err(report) => prop_assert!(is_fair(&report), "{report}\n{longer}"),
        }
    }
    Ok(text)
}

pub fn lines_of(patterns: Vec<&'static str>) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(select(patterns).prop_flat_map(filled), 1..25)
}

fn lines() -> impl Strategy<Value = Vec<String>> {
    lines_of(LINES.to_vec())
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn scripts_keep_the_laws_and_repeat_exactly(setup in filled(SETUP), lines in lines()) {
        let text = playable(&setup, &lines)?;
        let [first, second] = [(); 2].map(|()| stepmark::run("test.md", &text).unwrap());
        prop_assert!(first.trace_json() == second.trace_json(), "{text}");
        prop_assert!(first.trace_text() == second.trace_text(), "{text}");
        let trace = json(&first);
        let steps = trace["runs"][0]["steps"].as_array().unwrap();
        let events = steps.iter().flat_map(|step| step["events"].as_array().unwrap());
        prop_assert!(events.map(|event| event["time"].as_u64()).is_sorted(), "{text}");
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn scripts_make_sound_sites(setup in filled(SETUP), lines in lines()) {
        let site = Site::with(&playable(&setup, &lines)?);
        stepmark::build(&site.path(""), &BuildOptions::default()).unwrap();
        assert_sound(&site.output());
    }
}

const WHOLE: &str =
    "+++\ntitle = \"Café\"\ntags = ['a']\n[topics.orders]\nrecords = 2\n[producers.shop]
linger.ms = 5\n[consumers.reader]\ntopics = [\"orders\"]\n\"group.id\" = \"billing\"\n+++
Start at {{ orders-0 hw }}, *with* [a link](#one).\n\n## One {#one .key}\n```kafka
shop send orders 'a b' key=k count=2 size=1KiB # two\nwait 5s\nreader seek orders-0 1\nreader poll
expect orders-0 offsets=0-3 hw>1\n```\n> Now `code` and {{ reader polled.count }}.\n
## Other {#other .variant from=one}\n```kafka\nwith shop acks=1\nwait until orders-0 hw=2\n```\n";

const SCRAPS: &[&str] = &[
    "",
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\u{feff}",
    "é",
    "🔥",
    "\"",
    "'",
    "=",
    ",",
    "#",
    "-",
    ".",
    "<",
    "\\",
    "{{",
    "}}",
    "{",
    "[",
    "]",
    "*",
    "`",
    "&amp;",
    "+++\n",
    "```",
    "\n## ",
    "\n> ",
    "\n- ",
    "0",
    "-1",
    "99",
    "9223372036854775807",
    "18446744073709551616",
    "none",
    "null",
];

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn a_damaged_file_runs_or_gets_a_placed_error(
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(SCRAPS)), 1..4),
    ) {
        let mut text = WHOLE.to_owned();
        for (at, length, scrap) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), scrap);
        }
        match stepmark::run("test.md", &text) {
            Ok(walkthrough) => prop_assert!(json(&walkthrough)["runs"][0].is_object()),
            Err(report) => assert_has(&report.to_string(), &["error: ", "test.md:", "help: "]),
        }
    }
}

#[test]
fn the_file_to_damage_is_whole() {
    assert_eq!(accepted(WHOLE).title(), "Café");
}
