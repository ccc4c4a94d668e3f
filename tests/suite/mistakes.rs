//! A mistake in a scenario gets a message, its place in the file and a hint.

use crate::support::*;

#[test]
fn mistakes_in_a_script_line() {
    for (line, culprit, phrase) in [
        ("shpo send orders a", "shpo", "did you mean `shop`?"),
        ("shop sned orders a", "sned", "did you mean `send`?"),
        ("shop send ordres a", "ordres", "did you mean `orders`?"),
        ("shop send orders-1 a", "orders-1", "unknown topic or partition"),
        ("shop send orders", "shop", "sends no value"),
        ("shop poll", "poll", "unknown producer verb"),
        ("shop", "shop", "needs a verb"),
        ("shop flush now", "now", "one too many"),
        ("shop send orders a cuont=2", "cuont", "did you mean `count`?"),
        ("shop send orders a count=0", "0", "above 0"),
        ("shop send orders a size=big", "big", "16KiB"),
        ("shop send orders a key=k keys=2", "keys=2", "twice"),
        ("shop send orders a,b", "a,b", "not a list"),
        ("shop send orders \"a b", "\"", "never closed"),
        ("shop send orders “a”", "“", "curly quote"),
        ("shop send orders é🔥 flush=maybe", "maybe", "`true` or `false`"),
        ("reader seek orders-0", "reader", "incomplete"),
        ("reader seek orders-0 -1", "-1", "an offset"),
        ("reader commit other-0 1", "other-0", "does not read"),
        ("worker accept orders-0 4-2", "4-2", "`0-4`"),
        ("shop send-offsets worker", "worker", "unknown consumer"),
        ("wait 5", "5", "`45s`"),
        ("wait 99999999999999999999d", "99999999999999999999d", "a duration"),
        ("hold replicaton", "replicaton", "did you mean `replication`?"),
        ("hold replication broker-4", "broker-4", "unknown broker"),
        ("hold requests shop produce", "produce", "did you mean `Produce`?"),
        ("hold requests", "hold", "incomplete"),
        ("admin reset-offsets biling orders-0 to=0", "biling", "did you mean `billing`?"),
        ("shop start", "shop", "already running"),
        ("shop stop\nshop flush", "shop flush", "not running"),
        ("reader process 1", "reader", "polled"),
        ("hold requests reader\nreader commit\nreader poll", "reader poll", "still inside"),
    ] {
        let text = scenario(&[ORDERS, "[topics.other]", SHOP, READER, WORKER], line);
        refused_at(&text, culprit, &[phrase]);
    }
}

#[test]
fn mistakes_in_an_expectation() {
    for (line, culprit, phrase) in [
        ("expect orders-0 leo=3 hw=2", "hw=2", "expected `orders-0 hw=2`, but the model has `3`"),
        ("expect orders-0 hw>3", "hw>3", "the model has `3`"),
        ("expect orders-0 hw<3", "hw<3", "the model has `3`"),
        ("expect orders-0 values=r0,r2,r1", "values=", "`r0,r1,r2`"),
        ("expect orders-0 values=none", "values=", "`r0,r1,r2`"),
        ("expect orders-0 9 value=r9", "value=", "`none`"),
        ("expect group billing orders-0 committed<1", "committed<", "`none`"),
        ("expect invariant replicas-agree=broken", "replicas-agree", "the model has `holds`"),
        ("expect invariant no-duplicate=holds", "no-duplicate", "did you mean `no-duplicates`?"),
        ("expect invariant order-kept=true", "true", "`not-applicable`"),
        ("expect orders-0 hwm=3", "hwm", "did you mean `hw`?"),
        ("expect order-0 hw=3", "order-0", "did you mean `orders-0`?"),
        ("expect orders-0 hw=three", "three", "a whole number"),
        ("expect orders-0 hw.count=3", "hw.count", "not a list"),
        ("expect orders-0 values>3", "values>", "only numbers"),
        ("expect orders-0", "expect", "FIELD=VALUE"),
        ("expect shop transaction=ongoing", "ongoing", "did you mean `Ongoing`?"),
    ] {
        refused_at(&scenario(&[THREE_ORDERS, SHOP, READER], line), culprit, &[phrase]);
    }
}

#[test]
fn mistakes_in_the_front_matter() {
    let cases: &[(&[&str], &str, &str)] = &[
        (&["sumary = 'x'"], "sumary", "did you mean `summary`?"),
        (&["level = 'easy'"], "'easy'", "`introductory`"),
        (&["weight = 'first'"], "'first'", "a whole number"),
        (&["reading = [{ title = 'x', url = 'ftp:x' }]"], "'ftp:x'", "https://"),
        (&["[topic.orders]"], "topic.", "did you mean `topics`?"),
        (&[ORDERS, "partitons = 2"], "partitons", "did you mean `partitions`?"),
        (&[ORDERS, "partitions = 0"], "0", "from 1"),
        (&[ORDERS, "replication-factor = 4"], "4", "3"),
        (&[ORDERS, "min.insync.replicas = 0"], "0", "min.insync.replicas"),
        (&["[topics.'a b']"], "'a b'", "cannot be a name"),
        (&["[producers.admin]"], "admin", "cannot be a name"),
        (&[ORDERS, "[topics.orders-0]"], "orders-0", "name of a partition"),
        (&[SHOP, "acks = 2"], "2", "acks"),
        (&[SHOP, "linger_ms = 2"], "linger_ms", "did you mean `linger.ms`?"),
        (&[SHOP, "client = 'go'"], "'go'", "`librdkafka`"),
        (&[SHOP, "linger.ms = 1\n'linger.ms' = 2"], "'linger.ms'", "set twice"),
        (&[SHOP, "acks = 1\nenable.idempotence = true"], "shop", "Kafka refuses"),
        (&[SHOP, "max.in.flight.requests.per.connection = 6"], "shop", "at most 5"),
        (&[SHOP, "delivery.timeout.ms = 100"], "shop", "`linger.ms` plus"),
        (&[PAY, "acks = 1"], "pay]", "Kafka refuses"),
        (&[ORDERS, "[consumers.c]"], "c]", "reads no topic"),
        (&[ORDERS, "[consumers.c]\ntopics = ['order']"], "'order'", "did you mean `orders`?"),
        (&[ORDERS, AUDIT, "isolation.level = 'committed'"], "'committed'", "read_committed"),
        (&[ORDERS, AUDIT, "[producers.audit]"], "audit", "is taken"),
        (&[ORDERS, "[share-consumers.w]\ntopics = ['orders']"], "w]", "`group.id`"),
        (&[ORDERS, WORKER, "auto.offset.reset = 'earliest'"], "auto.offset", "[groups.NAME]"),
        (&[ORDERS, WORKER, "[groups.worker]"], "worker]", "did you mean `workers`?"),
        (
            &[ORDERS, WORKER, "[groups.workers]\nshare.record.lock.duration.ms = 5000"],
            "workers]",
            "from 15000 to 60000",
        ),
    ];
    for (setup, culprit, phrase) in cases {
        refused_at(&scenario(setup, "wait 1s"), culprit, &[phrase]);
    }
}

#[test]
fn mistakes_in_the_outline() {
    let one = step("One {#one .key}", "wait 1s");
    for (rest, culprit, phrase) in [
        (step("Two {.key}", "wait 1s"), "## Two", "two steps are marked"),
        (step("Two {.kye}", "wait 1s"), "## Two", "did you mean `key`?"),
        (step("Two {#step-2}", "wait 1s"), "## Two", "reserved"),
        (step("Two {#sm-main}", "wait 1s"), "## Two", "reserved"),
        (step("Two {#../up .variant}", "wait 1s"), "## Two", "cannot be an id"),
        (step("Two {#one}", "wait 1s"), "## Two", "first used here"),
        ("## Two {.variant}\nWords.".to_owned(), "## Two", "no `kafka` block"),
        ("## Two\n```kafka\nwait 1s\n".to_owned(), "```kafka", "never closed"),
        ("Write {{ key }} here.".to_owned(), "{{", "`\\{{`"),
        ("Café {{ orders-0 hwm }}.".to_owned(), "hwm", "did you mean `hw`?"),
        ("Half {{ orders-0 hw.".to_owned(), "{{", "never closed"),
    ] {
        refused_at(&document(&[ORDERS], &format!("{one}{rest}")), culprit, &[phrase]);
    }
}

#[test]
fn mistakes_in_the_shape_of_the_file() {
    let body = step("One", "wait 1s");
    refused_at(&format!("+++\ntitle = 'x'\n{body}"), "+++", &["never closed"]);
    refused_at(&format!("---\ntitle: x\n--- \n{body}"), "---\n", &["TOML, not YAML"]);
    refused_at(&format!("+++\ntitle = 'x'\n\nweight = = 1\n+++\n{body}"), "= 1", &["invalid TOML"]);
    refused_at(&body, "## One", &["no title"]);
    refused_at(&document(&[], "Only words."), "+++\ntitle", &["no steps"]);
    refused_at(&document(&[], &format!("```kafka \n```\n{body}")), "```kafka ", &["in no step"]);
    assert_has(&refused(""), &["no title", "test.md"]);
}

#[test]
fn one_run_reports_several_mistakes_in_the_order_of_the_file() {
    let body = step("One", "shop sned orders a") + &step("Two", "wait soon");
    let report = refused(&document(&[ORDERS, "colour = 1", SHOP], &body));
    let places = ["`colour`", "`sned`", "`soon`"].map(|word| report.find(word));
    assert!(places[0].is_some() && places.is_sorted(), "{report}");
}

#[test]
fn a_wrong_heading_of_a_table_is_not_buried_under_the_uses_of_its_names() {
    for table in ["[producer.shop]", "[Producers.shop]", "[[producers]]\nname = 'shop'"] {
        let report = refused(&scenario(&[ORDERS, table], "shop send orders a\nshop flush"));
        assert_has(&report, &["test.md:4:", "producers"]);
        assert_eq!(report.matches("error:").count(), 1, "{report}");
    }
}

#[test]
fn a_shared_step_is_reported_once() {
    let body = step("One", "expect orders-0 hw=1") + &step("V {.variant}", "wait 1s");
    assert_eq!(refused(&document(&[ORDERS], &body)).matches("error:").count(), 1);
}

/// A block that lost its language would otherwise drop out of the run with its expectations.
#[test]
fn a_misspelt_fence_is_not_passed_over_in_silence() {
    let body = step("One", "wait 1s") + "## Two\n```kafak\nexpect orders-0 hw=9\n```\n";
    assert_has(&messages(&document(&[ORDERS], &body)), &["`kafka`", "test.md:10:"]);
}

/// Its block would otherwise join the step before.
#[test]
fn a_heading_that_markdown_does_not_see_is_not_passed_over_in_silence() {
    for heading in ["##\u{a0}Two", "##Two"] {
        let body = step("One", "wait 1s") + &step("Two", "wait 1s").replace("## Two", heading);
        let text = document(&[ORDERS], &body);
        match messages(&text).as_str() {
            "" => {
                let steps = &json(&accepted(&text))["runs"][0]["steps"];
                assert_eq!(column(steps, "id"), serde_json::json!(["one", "two"]));
            }
            found => assert_has(found, &["test.md:9:"]),
        }
    }
}

/// The errors or warnings about a file.
fn messages(text: &str) -> String {
    match stepmark::run("test.md", text) {
        Ok(walkthrough) => walkthrough.warnings().to_string(),
        Err(report) => report.to_string(),
    }
}

#[track_caller]
fn warnings(setup: &[&str], script: &str) -> String {
    stepmark::run("test.md", &scenario(setup, script)).unwrap().warnings().to_string()
}

#[test]
fn an_ignored_setting_is_a_warning() {
    let found = warnings(&[SHOP, "compression.type = 'zstd'"], "wait 1s");
    assert_has(&found, &["warning: the model ignores `compression.type`", "test.md:4:1"]);
}

#[test]
fn an_unexpected_exception_is_a_warning() {
    let found = warnings(&[PAY], "pay commit");
    assert_has(&found, &["warning:", "test.md:8:1", "expect pay error=IllegalStateException"]);
}

#[test]
fn braces_in_the_middle_of_a_heading_are_not_taken_for_words() {
    let text = document(&[ORDERS], &step("What if {.variant} it fails?", "wait 1s"));
    refused_at(&text, "## ", &["not at the end of the heading"]);
}

#[test]
fn json_without_quotes_is_not_sent_as_two_records() {
    refused_at(
        &scenario(&[ORDERS, SHOP], "shop send orders {\"id\": 1}"),
        "\"id",
        &["inside a word"],
    );
}

#[test]
fn a_hold_on_a_leader_says_that_it_holds_nothing() {
    let walkthrough =
        stepmark::run("test.md", &scenario(&[ORDERS], "hold replication broker-1")).unwrap();
    assert_has(&walkthrough.warnings().to_string(), &["holds nothing"]);
}

#[test]
fn librdkafka_refuses_a_poll_interval_below_its_session() {
    let setup = [ORDERS, READER, "client = 'librdkafka'\nmax.poll.interval.ms = 20000"];
    assert_has(&refused(&scenario(&setup, "wait 1s")), &["at least `session.timeout.ms`"]);
}
