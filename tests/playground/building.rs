//! A cluster that is built by clicking, from the blank one.

use serde_json::{Value, json};
use stepmark::playground::BLANK;

use crate::Reader;

impl Reader {
    #[track_caller]
    fn build(&mut self, title: &str) -> String {
        let view = self.view();
        let offer =
            view["changes"].as_array().unwrap().iter().find(|offer| offer["title"] == title);
        self.edit(
            json!({ "build": offer.unwrap_or_else(|| panic!("{}", view["changes"]))["change"] }),
        )
    }

    #[track_caller]
    fn click(&mut self, actor: &str, words: &str) -> String {
        let offers = self.ask(json!({ "actions": { "actor": actor } }));
        let is_it = |offer: &&Value| offer["title"].as_str().unwrap().contains(words);
        self.edit(json!({ "act": offers.as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("{offers}")) }))
    }

    #[track_caller]
    fn finds(&mut self, claim: &str) {
        let source = self.act(&format!("expect {claim}"));
        stepmark::run("built.md", &source).unwrap_or_else(|report| panic!("{report}"));
    }
}

#[test]
fn a_rebalance_and_a_growing_lag_can_be_staged() {
    let mut reader = Reader::of(BLANK, None);
    reader.build("Add a partition to orders");
    reader.build("Add a consumer to group billing");
    reader.click("clock", "10 seconds");
    reader.finds("consumer-a assignment.count=1");
    assert!(reader.click("shop", "keeps sending").contains("```chart\ngroup billing lag\n```"));
    reader.click("billing", "up to 200");
    reader.click("clock", "A minute");
    reader.finds("group billing lag>2500");
}

#[test]
fn every_offer_leaves_a_story_that_runs() {
    let mut start = Reader::of(BLANK, None);
    start.act("shop send orders a");
    start.act("broker-3 crash");
    let source = start.build("Add a topic");
    for offer in start.view()["changes"].as_array().unwrap() {
        let mut reader = Reader::of(&source, None);
        let built = reader.build(offer["title"].as_str().unwrap());
        assert_ne!(built, source, "{offer}");
        stepmark::run("built.md", &built).unwrap_or_else(|report| panic!("{offer}\n{report}"));
    }
}

#[test]
fn a_question_that_has_lost_its_answer_does_not_spoil_the_download() {
    let script =
        "ask 'Q?'\nchoice 'A' orders-0 leo=1\nchoice 'B' orders-0 leo=5\nshop send orders a";
    let mut reader = Reader::of(&BLANK.replace("billing poll", script), None);
    reader.build("Remove shop");
    assert_eq!(reader.ask(json!("source"))["accepted"], true);
}
