//! `ask` and `choice`: the model marks the answer.

use crate::site::Site;
use crate::support::*;

const SEND: &str = "shop send orders a";

fn asking(lines: &str) -> String {
    scenario(&[ORDERS, SHOP], &format!("{lines}\n{SEND}"))
}

#[test]
fn the_model_marks_the_choice_that_holds_at_the_steps_end() {
    let lines = "ask 'It ends at {{ orders-0 hw }}. And after `<send>`?'\nchoice 'There' orders-0 hw<1\n\
                 choice 'Further' orders-0 hw>0 values=a\nchoice 'Lost' invariant acked-writes-survive=broken";
    let files = Site::with(&asking(lines)).build();
    let asked = "It ends at 0. And after <code>&lt;send&gt;</code>?";
    for page in ["index", "slides"] {
        let html = &files[&format!("scenarios/first/{page}.html")];
        assert_has(html, &[asked, "data-answer=\"1\"", "<code>orders-0 hw=1</code>"]);
        assert_lacks(html, &["hw&lt;1"]);
    }
    assert_lacks(&files["embed/first/index.html"], &["predict", "Further"]);
}

#[test]
fn exactly_one_choice_must_hold() {
    let none = asking("ask 'Q?'\nchoice 'A' orders-0 hw=5\nchoice 'B' orders-0 hw=6");
    refused_at(&none, "ask", &["no choice holds", "`orders-0 hw=1`"]);
    let both = asking("ask 'Q?'\nchoice 'A' orders-0 hw=1\nchoice 'B' orders-0 leo=1");
    refused_at(&both, "choice", &["two choices hold"]);
}

#[test]
fn a_malformed_question_is_told_at_its_line() {
    let (right, wrong) = ("choice 'A' orders-0 hw=1", "choice 'B' orders-0 hw=2\n");
    let all = [
        (right.to_owned(), "choice", "answers no question"),
        (format!("ask 'Q?'\n{right}"), "ask", "at least two"),
        (format!("ask 'Q?'\n{right}\nask 'R?'"), "ask", "two questions"),
        (format!("ask Why\n{right}\n{wrong}"), "ask", "words in quotes"),
        (format!("ask Why so\n{right}\n{wrong}"), "Why", "one sentence in quotes"),
        (format!("ask 'Q?'\n{right}\nchoice 'B'"), "choice", "when it is right"),
        (format!("ask 'Q?'\n{right}\nchoice"), "choice", "words in quotes"),
        (format!("ask 'Q?'\n{right}\nchoice 'B' orders-0 hx=2"), "hx", "no field"),
        (format!("ask 'Q?'\n{right}\n{}", wrong.repeat(6)), "choice", "6 choices"),
    ];
    for (lines, culprit, phrase) in all {
        refused_at(&asking(&lines), culprit, &[phrase]);
    }
}

#[test]
fn a_client_may_be_called_ask_or_choice() {
    let setup = [ORDERS, "[producers.ask]", "[producers.choice]"];
    let script = "ask 'Q?'\nchoice 'A' orders-0 hw=3\nchoice 'B' orders-0 hw=0\n\
                  ask send orders a\nchoice send orders <b>\nchoice 'send' orders c\nexpect orders-0 hw=3";
    play(&setup, script);
}

#[test]
fn a_question_changes_no_run_and_is_asked_only_in_its_own() {
    let question = "ask 'Q?'\nchoice 'A' orders-0 hw=1\nchoice 'B' orders-0 hw=0";
    assert_eq!(accepted(&asking(question)).trace_json(), accepted(&asking("")).trace_json());
    let files = Site::with(&(asking(question) + &step("Later {#v .variant}", SEND))).build();
    assert_lacks(&files["scenarios/first/v/index.html"], &["Predict first"]);
}
