//! Java properties files, as people save them.

use crate::site::*;
use crate::support::*;

const SETUP: &str = "[cluster]\ncoordinators = 'apart'\n[topics.t]\nrecords = 5
[consumers.c]\ntopics = ['t']\nproperties = 'c.properties'";
const FILE: &str = "# Production\n! of billing
bootstrap.servers=kafka7.corp.example:9093
sasl.jaas.config=Login required \\\n    password=\"hunter2\";
kafka8.corp.example:9093
group.id : billing\t
  auto.offset.reset earliest
max.poll.records=1
max.poll.records = 2 
schema.registry.url=https://registry.corp.example
db.pw=swordfish";

fn site(setup: &str, properties: impl AsRef<[u8]>, script: &str) -> Site {
    let site = Site::empty();
    site.write("content/m/s.md", scenario(&[setup], script));
    site.write("content/m/c.properties", properties);
    site
}

const RUN: [&str; 2] = ["run", "content/m/s.md"];
const POLL: &str = "c poll\nexpect c polled=r0,r1\nexpect group billing members=c";

#[test]
fn its_settings_count_however_it_was_saved() {
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [b"# M\xfcller\n", FILE.as_bytes()].concat();
    for bytes in [FILE.into(), windows.into_bytes(), utf16, latin1] {
        let told = site(SETUP, bytes, POLL).succeeds(&RUN).err;
        assert_has(
            &told,
            &["does not read 5 keys of `c.properties`", "schema.registry.url and 1 more"],
        );
        assert_eq!(told.matches("note:").count(), 1, "{told}");
    }
}

#[test]
fn the_tables_own_keys_win() {
    let setup = format!("{SETUP}\nmax.poll.records = 3");
    site(&setup, format!("{FILE}\nmax.poll.records=${{N}}"), "c poll\nexpect c polled.count=3")
        .succeeds(&RUN);
}

#[test]
fn no_secret_or_address_is_published_or_printed() {
    let site = site(SETUP, FILE, POLL);
    site.write("stepmark.toml", "social-cards = false");
    let told = site.succeeds(&["build", "--deny-warnings"]).err;
    let all: String = site.output().into_values().chain([told]).collect();
    assert_lacks(&all, &["hunter2", "swordfish", "corp.example"]);
    assert_has(&all, &["the model does not read bootstrap.servers"]);
}

#[test]
fn a_frameworks_name_for_a_setting_is_a_warning_that_names_it() {
    let spring = "spring.kafka.consumer.max-poll-records=2
        spring.kafka.consumer.auto-commit-interval=1000
        spring.kafka.consumer.properties[max.poll.interval.ms]=1000
        spring.kafka.producer.properties.metadata.max.age.ms=1";
    let told = site(SETUP, spring, "c poll").succeeds(&RUN).err;
    assert_has(
        &told,
        &[
            "warning: the model does not read 4 keys",
            "`auto.commit.interval.ms`, `max.poll.records`, `max.poll.interval.ms`",
        ],
    );
    assert_lacks(&told, &["`metadata.max.age.ms`"]);
}

#[test]
fn a_mistake_names_its_line_and_quotes_none() {
    let cases = [
        ("a=hunter2\nmax.poll.records=ten", "c.properties:2:1: `max.poll.records` takes"),
        ("max.poll.records=5 # hunter2", "a `#` after a value"),
        ("\n\nssl.key.password=\\uhunter2", "c.properties:3:1: Java could not read"),
        ("max.poll.records=${hunter2}", "placeholder"),
    ];
    for (properties, phrase) in cases {
        assert_lacks(&site(SETUP, properties, "c poll").fails(&RUN, &[phrase]).err, &["hunter2"]);
    }
    for (name, phrase) in
        [("d.properties", "cannot read `d.properties`"), ("../c", "not in the scenario's folder")]
    {
        site(&SETUP.replace("c.properties", name), "", "c poll")
            .fails(&RUN, &["s.md:9:14", phrase]);
    }
}
