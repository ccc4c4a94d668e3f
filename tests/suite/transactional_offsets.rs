//! Input offsets inside a transaction.

use crate::support::*;

const RECEIPTS: &str = "[topics.receipts]";

#[test]
fn offsets_are_pending_until_the_commit() {
    play(
        &[THREE_ORDERS, RECEIPTS, PAY, READER],
        "reader poll
         pay begin
         pay forward reader receipts
         pay send-offsets reader
         expect group billing orders-0 committed=none pending=3
         pay commit
         expect group billing orders-0 committed=3 pending=none lag=0
         expect receipts-0 values=r0,r1,r2 lso=4",
    );
}

#[test]
fn an_abort_keeps_the_old_offset_and_the_new_position() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader commit orders-0 1
         reader poll
         pay begin
         pay send-offsets reader
         expect pay transaction=Ongoing
         pay abort
         expect group billing orders-0 committed=1 pending=none lag=2
         expect reader orders-0 position=3
         expect pay epoch=1
         expect orders-0 leo=3",
    );
}

#[test]
fn a_timeout_drops_pending_offsets() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         pay begin
         pay send-offsets reader
         wait 71s
         expect group billing orders-0 committed=none pending=none",
    );
}

#[test]
fn a_later_plain_commit_wins() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         pay begin
         pay send-offsets reader
         reader commit orders-0 1
         pay commit
         expect group billing orders-0 committed=1 pending=none",
    );
}

#[test]
fn offsets_apply_with_their_marker() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         pay begin
         pay send-offsets reader
         hold markers
         pay commit
         expect pay outcome=committed
         expect group billing orders-0 committed=none pending=3
         allow markers
         expect group billing orders-0 committed=3 pending=none",
    );
}

#[test]
fn a_restarted_consumer_waits_for_stable_offsets() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader commit orders-0 1
         reader poll
         pay begin
         pay send-offsets reader
         reader stop
         reader start
         reader poll
         expect reader polled=none
         expect reader orders-0 position=none
         pay abort
         wait 2s
         reader poll
         expect reader polled=r1,r2",
    );
}

#[test]
fn a_commit_releases_the_waiting_consumer_at_the_new_offset() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         pay begin
         pay send-offsets reader
         reader stop
         reader start
         pay commit
         wait 2s
         reader poll
         expect reader polled=none
         expect reader orders-0 position=3",
    );
}

#[test]
fn offsets_for_an_isolated_coordinator_stop_the_run() {
    let hosted = "[cluster]\ncoordinators = 'on-brokers'";
    let sending = |broker| {
        let script = format!("reader poll\npay begin\n{broker} isolate\npay send-offsets reader");
        scenario(&[THREE_ORDERS, PAY, READER, hosted], &script)
    };
    assert!(stepmark::run("test.md", &sending("broker-3")).is_ok());
    refused_at(
        &sending("broker-1"),
        "pay send-offsets",
        &["not modelled yet", "an isolated coordinator"],
    );
}
