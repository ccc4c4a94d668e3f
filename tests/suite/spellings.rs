//! Different ways to type or save one scenario give the same trace.

use crate::support::*;

const PLAIN: &str = "+++
title = 'Test'
[topics.orders]
[producers.shop]
acks = 1
\"linger.ms\" = 7
+++
## One {#one}
```kafka
hold replication
shop send orders a key=k
wait 2s
expect shop acked=a
```
";

#[track_caller]
fn assert_same(text: &str) {
    assert_ne!(text, PLAIN);
    assert_eq!(accepted(text).trace_json(), accepted(PLAIN).trace_json(), "{text}");
}

#[test]
fn byte_order_marks_and_line_endings() {
    assert_same(&format!("\u{feff}{PLAIN}"));
    assert_same(&PLAIN.replace('\n', "\r\n"));
    assert_same(&PLAIN.replace('\n', "\r"));
    assert_same(&PLAIN.replace('\n', " \t\n"));
    assert_same(&PLAIN.replace('\n', "\n\n"));
    assert_same(PLAIN.trim_end());
}

#[test]
fn errors_keep_their_place_whatever_the_line_endings() {
    let text = PLAIN.to_owned() + &step("Two", "shop send orders é count=x");
    assert_has(&refused(&text), &["test.md:17:26"]);
    assert_eq!(refused(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), refused(&text));
}

#[test]
fn keys_and_values_in_the_front_matter() {
    for (plain, other) in [
        ("acks = 1", "acks = \"1\""),
        ("acks = 1", "\"acks\"='1' # the leader alone"),
        ("\"linger.ms\" = 7", "linger.ms = 7"),
        ("\"linger.ms\" = 7", "linger . ms = '7'"),
        ("[topics.orders]", "topics.orders = {}"),
        ("[topics.orders]", "[topics.\"orders\"]\npartitions = 1"),
    ] {
        assert_same(&PLAIN.replace(plain, other));
    }
}

#[test]
fn words_in_a_script() {
    for (plain, other) in [
        ("shop send orders a", "  shop\tsend   orders \t a"),
        ("shop send orders a", "shop\u{a0}send orders a"),
        ("a key=k", "\"a\" key='k'"),
        ("a key=k", "key=k a # it's a comment"),
        ("wait 2s", "# A pause.\n\nwait 2000ms"),
        ("wait 2s", "```\nWords between two blocks.\n```kafka\nwait 2s"),
        ("```", "~~~"),
        ("```kafka", "``` Kafka"),
    ] {
        assert_same(&PLAIN.replace(plain, other));
    }
}

#[test]
fn quotes_keep_what_would_split_a_word() {
    let walkthrough = play(
        &[ORDERS, SHOP],
        r#"shop send orders "a b" 'c,d' "e=f" 'g#h' 'say "hi"' '' 'none'
           expect orders-0 values="a b",'c,d',"e=f",'g#h','say "hi"','','none'
           expect orders-0 6 value='none'"#,
    );
    let values = column(&json(&walkthrough)["runs"][0]["records"], "value");
    assert_eq!(values, serde_json::json!(["a b", "c,d", "e=f", "g#h", "say \"hi\"", "", "none"]));
}

#[test]
fn only_a_whole_line_ends_the_front_matter() {
    assert_eq!(accepted(&PLAIN.replace("Test", "a +++ b")).title(), "a +++ b");
}

#[test]
fn topic_names_may_hold_dots_dashes_and_digits() {
    play(
        &["[topics.'east.orders-2']\npartitions = 2", SHOP],
        "shop send east.orders-2-1 a\nexpect east.orders-2-1 hw=1\nexpect east.orders-2 spread=0,1",
    );
}
