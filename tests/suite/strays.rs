//! Text that looks like a script either plays or gets a message at its line.

use crate::support::*;

const LINES: &str = "shop send orders b\nexpect orders-0 hw=99";

fn after_a_step(text: &str) -> String {
    scenario(&[ORDERS, SHOP], "shop send orders a") + "\n" + text
}

#[test]
fn a_script_that_markdown_reads_as_something_else_is_warned_of() {
    for (text, culprit, cause) in [
        (
            format!("<img src='https://example.org/a.png'>\n```kafka\n{LINES}\n```\n"),
            "```kafka",
            "blank line",
        ),
        (format!("<!-- never closed\n\n```kafka\n{LINES}\n```\n"), "```kafka", "blank line"),
        ("    ```kafka\n    shop send orders b\n    ```\n".to_owned(), "```kafka", "four spaces"),
        ("\tshop send orders b\n".to_owned(), "shop send", "four spaces"),
        (format!("```sh\n{LINES}\n```\n"), "```sh", "mark it `text`"),
        ("```\nbroker-1 crash\n```\n".to_owned(), "```\nbroker", "mark it `text`"),
        ("```{kafka}\nshop sned\n```\n".to_owned(), "```{kafka}", "did you mean `kafka`?"),
        (format!("```text\nopen\n\n## Two\n\n```kafka\n{LINES}\n```\n"), "```kafka", "is open"),
        (format!("'''kafka\n{LINES}\n'''\n"), "'''kafka", "between a line"),
        (format!("And then:\n{LINES}\n"), "shop send", "between a line"),
        ("[^1]: Note\n\n    ```kafka\n    wait 1s\n    ```\n".to_owned(), "```kafka", "footnote"),
    ] {
        warned_at(&after_a_step(&text), culprit, &["not run", cause]);
    }
}

#[test]
fn one_that_is_shown_on_purpose_is_not() {
    for text in [
        format!("```text\n{LINES}\n```\n"),
        format!("````markdown\n```kafka\n{LINES}\n```\n````\n"),
        format!("<!--\n```kafka\n{LINES}\n```\n-->\n"),
        "We\nexpect nothing, and\nwait until it is over. `{.key}` marks a step.\n".to_owned(),
        "```sh\nwait\n```\n".to_owned(),
    ] {
        accepted(&after_a_step(&text));
    }
}

#[test]
fn a_file_whose_only_script_is_not_run_says_why() {
    let text = document(&[ORDERS, SHOP], &format!("## One\n\n<br>\n```kafka\n{LINES}\n```\n"));
    refused_at(&text, "```kafka", &["has no steps", "blank line"]);
}

#[test]
fn marks_count_only_on_a_step_s_heading() {
    let block = "\n\n```kafka\nwait 1s\n```\n";
    for (heading, culprit) in [
        ("### What if? {#alt .variant from=only}", "###"),
        ("# Lesson {.key}", "# Lesson"),
        ("> ## What if? {.variant}", "## What"),
        ("## What if?\n{#alt .variant}", "{#alt"),
        ("## What if?\n\n{#alt}", "{#alt"),
        ("**What if?** {.variant}", "{.variant"),
    ] {
        warned_at(
            &after_a_step(&format!("{heading}{block}")),
            culprit,
            &["mark no step or variant"],
        );
    }
    warned_at(&after_a_step(&format!("<hr>\n## Two{block}")), "## Two", &["not a heading"]);
}

#[test]
fn a_step_with_one_mark_too_many_is_warned_of() {
    let block = "\n\n```kafka\nwait 1s\n```\n";
    warned_at(&after_a_step(&format!("### Two {{#two}}{block}")), "###", &["starts no step"]);
    accepted(&after_a_step(&format!("### In detail{block}")));
    accepted(&after_a_step("### In detail {#detail}\n\nWords.\n"));
}

#[test]
fn a_remark_that_cuts_a_word_or_is_sent_is_warned_of() {
    for (line, culprit, phrase) in [
        ("shop send orders order#1 key=a", "#1", "rest of the line is not played"),
        ("shop send orders order #1", "#1", "rest of the line is not played"),
        ("shop send orders b // a remark", "//", "does not start a remark"),
        ("shop send orders b -- a remark", "--", "does not start a remark"),
    ] {
        warned_at(&scenario(&[ORDERS, SHOP], line), culprit, &[phrase]);
    }
    play(&[ORDERS, SHOP], "shop send orders 'a#1' '//' # 2 records\nexpect orders-0 hw=2");
}

#[test]
fn an_open_block_is_the_only_mistake() {
    let open = "## One\n```kafka\nwait 1s\n\nSome prose.\n\n";
    for rest in ["", &step("Two", "wait 1s")] {
        let text = document(&[], &format!("{open}{rest}"));
        let report = refused(&text);
        assert_has(&report, &["never closed", "test.md:6:1"]);
        assert_eq!(report.matches("error:").count(), 1, "{report}");
    }
}

#[test]
fn an_invisible_character_is_named() {
    let (zero, no_break) = ("\u{200b}", "\u{a0}");
    let heading = |heading: &str| document(&[], &step(heading, "wait 1s"));
    for (text, culprit, name) in [
        (
            scenario(&[ORDERS, SHOP], "shop\u{200b} send orders a"),
            zero,
            "zero-width space (U+200B)",
        ),
        (scenario(&[ORDERS, SHOP], "wait 1s") + "{{ shop\u{200b} error }}", zero, "U+200B"),
        (scenario(&[ORDERS, "records\u{a0}= 1"], "wait 1s"), no_break, "no-break space (U+00A0)"),
        (scenario(&[ORDERS, "records =\u{a0}1"], "wait 1s"), no_break, "U+00A0"),
        (scenario(&[ORDERS, "\u{a0}\u{a0}records = 1"], "wait 1s"), "\u{a0}\u{a0}", "U+00A0"),
        (scenario(&[ORDERS, "records = 1\u{a0}"], "wait 1s"), no_break, "U+00A0"),
        (heading("One {#one\u{a0}.key}"), no_break, "U+00A0"),
        (heading("One {#one .key}\u{a0}"), no_break, "U+00A0"),
    ] {
        refused_at(&text, culprit, &[name]);
        assert_lacks(&refused(&text), &["did you mean"]);
    }
    warned_at(&scenario(&[ORDERS, SHOP], "shop send orders a\u{200b}"), zero, &["U+200B"]);
    warned_at(&scenario(&[ORDERS, AUDIT, "group.id = 'g\u{200b}'"], "wait 1s"), zero, &["U+200B"]);
    play(&[ORDERS, SHOP], "shop send orders 👩\u{200d}💻\nexpect orders-0 hw=1");
    assert_has(&refused(&heading("Et si\u{a0}? {.keys}")), &["did you mean `key`?"]);
}

#[test]
fn a_request_timeout_of_zero_is_named() {
    let text = scenario(&[ORDERS, PAY, "request.timeout.ms = 0"], "wait 5s");
    refused_at(&text, "pay]", &["`request.timeout.ms=0`"]);
}

#[test]
fn a_hint_is_never_far_fetched() {
    for (setup, hint) in [
        ("authors = ['me']", "the choices are `title`"),
        (
            "[cluster]\nflavour = 'x'",
            "takes `version`, `brokers`, `controllers`, `elr`, `coordinators`",
        ),
        ("[cluster]\nzookeeper.connect = 'zk:2181'", "removed in Kafka 4.0"),
        ("[topics.t]\nmessage.format.version = '2.8'", "removed in Kafka 4.0"),
        ("[cluster]\n'transaction.version' = 2", "the level of a new cluster"),
        ("[topics.t]\nacks = 1", "that is a producer's setting"),
        ("[topics.t]\nlog.retention.ms = 1", "a broker's setting; did you mean `retention.ms`?"),
        ("[topics.t]\nMIN_INSYNC_REPLICAS = 1", "did you mean `min.insync.replicas`?"),
    ] {
        assert_has(&refused(&scenario(&[setup], "wait 1s")), &[hint]);
    }
}

#[test]
fn what_a_title_or_a_footnote_loses_is_warned_of() {
    let text = document(&[], &step("See [KIP-98](https://example.org/)", "wait 1s"));
    warned_at(&text, "[KIP", &["this link shows as plain words"]);
    let text = after_a_step("A[^1]\n\n[^1]: First\n\n[^1]: Second\n");
    warned_at(&text, "[^1]: Second", &["defined twice"]);
}

#[test]
fn a_setting_that_the_model_reads_is_not_called_ignored() {
    let setup = [THREE_ORDERS, READER, "default.api.timeout.ms = 3000"];
    let held = "reader poll\nhold requests reader OffsetCommit\nreader commit\nwait 5s";
    play(&setup, &format!("{held}\nexpect reader error=TimeoutException"));
}

#[test]
fn librdkafka_s_second_name_for_retries_is_followed() {
    let setup = [ORDERS, SHOP, "client = 'librdkafka'\nmessage.send.max.retries = 0"];
    play(
        &setup,
        "lose response shop\nshop send orders a\nexpect shop failed=a error=NetworkException",
    );
}
