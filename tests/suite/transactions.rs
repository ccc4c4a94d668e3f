//! The life of a transaction on protocol v2: decisions, markers, epochs, timeouts and fencing.

use crate::support::*;

const SUCCESSOR: &str = "[producers.successor]\ntransactional.id = 'pay-1'\nstart = false";
const FIVE_SECONDS: &str = "transaction.timeout.ms = 5000";

#[test]
fn begin_is_local_and_the_first_write_opens_the_transaction() {
    play(
        &[ORDERS, PAY],
        "expect pay epoch=0 transaction=Empty outcome=none
         pay begin
         expect pay transaction=Empty outcome=open
         pay send orders a
         expect pay transaction=Ongoing acked=a
         expect orders-0 hw=1 lso=0",
    );
}

#[test]
fn each_ending_writes_a_marker_and_raises_the_epoch() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay send orders a b
         pay commit
         expect pay epoch=1 transaction=CompleteCommit outcome=committed
         expect orders-0 1 epoch=0 sequence=1
         expect orders-0 2 kind=commit epoch=1
         pay begin
         pay send orders c
         pay abort
         expect pay epoch=2 transaction=CompleteAbort outcome=aborted
         expect orders-0 3 epoch=1 sequence=0
         expect orders-0 4 kind=abort epoch=2
         expect orders-0 offsets=0-4 values=a,b,c lso=5",
    );
}

#[test]
fn an_empty_transaction_never_leaves_the_producer() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay commit
         expect pay epoch=0 transaction=Empty outcome=committed
         pay begin
         pay abort
         expect pay epoch=0 transaction=Empty outcome=aborted
         expect orders-0 leo=0",
    );
}

#[test]
fn only_enrolled_partitions_get_a_marker() {
    play(
        &[ORDERS, "partitions = 3", PAY],
        "pay begin
         pay send orders-0 a b
         pay send orders-2 c
         pay commit
         expect orders-0 leo=3
         expect orders-1 leo=0
         expect orders-2 leo=2",
    );
}

#[test]
fn commit_returns_before_partitions_show_it() {
    play(
        &[TWO_PARTITIONS, PAY, LEDGER],
        "pay begin
         pay send orders-0 a
         pay send orders-1 b
         hold markers orders-1
         pay commit
         ledger poll
         expect pay outcome=committed transaction=PrepareCommit
         expect orders-1 leo=1 lso=0
         expect ledger polled=a
         allow markers orders-1
         ledger poll
         expect pay transaction=CompleteCommit
         expect ledger polled=b",
    );
}

#[test]
fn a_marker_moves_the_lso_only_once_it_is_replicated() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay send orders a
         hold replication
         pay commit
         expect orders-0 leo=2 hw=1 lso=0
         expect pay transaction=PrepareCommit outcome=committed
         allow replication
         expect orders-0 hw=2 lso=2",
    );
}

#[test]
fn the_next_transaction_waits_for_the_markers_of_the_last() {
    play(
        &[ORDERS, PAY],
        "hold markers
         pay begin
         pay send orders a
         pay commit
         pay begin
         pay send orders b
         expect pay pending=b error=none
         expect orders-0 leo=1
         allow markers
         wait 2s
         expect orders-0 2 value=b epoch=1
         expect pay transaction=Ongoing acked=a,b",
    );
}

#[test]
fn commit_waits_for_outstanding_batches() {
    play(
        &[ORDERS, PAY],
        "pay begin
         hold responses pay Produce
         pay send orders a
         pay commit
         expect pay transaction=Ongoing outcome=unknown
         allow responses
         expect pay transaction=CompleteCommit outcome=committed",
    );
}

#[test]
fn commit_flushes_and_abort_drops_the_buffer() {
    play(
        &[ORDERS, PAY, "linger.ms = 10000"],
        "pay begin
         pay send orders a flush=false
         pay commit
         pay begin
         pay send orders b flush=false
         pay abort
         expect pay acked=a failed=b error=TransactionAbortedException
         expect orders-0 values=a",
    );
}

#[test]
fn a_held_request_and_a_held_response_look_alike_to_the_caller() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay send orders a
         hold requests pay EndTxn
         hold responses pay EndTxn
         pay commit
         expect pay outcome=unknown transaction=Ongoing
         allow requests
         expect pay outcome=unknown transaction=CompleteCommit
         expect orders-0 lso=2
         allow responses
         expect pay outcome=committed epoch=1",
    );
}

#[test]
fn only_the_scan_aborts_a_late_transaction() {
    play_close(
        &[ORDERS, PAY, FIVE_SECONDS],
        "pay begin
         pay send orders a
         wait 9s
         expect pay transaction=Ongoing
         wait until pay transaction=CompleteAbort
         expect clock now>9999ms now<10100ms
         expect orders-0 1 kind=abort epoch=1
         expect pay outcome=open error=none",
    );
}

#[test]
fn a_late_commit_that_beats_the_scan_succeeds() {
    play_close(
        &[ORDERS, PAY, FIVE_SECONDS],
        "pay begin
         pay send orders a
         wait 9s
         pay commit
         expect pay outcome=committed transaction=CompleteCommit",
    );
}

#[test]
fn the_timeout_runs_from_the_first_write() {
    play(
        &[ORDERS, PAY],
        "pay begin
         wait 25s
         pay send orders a
         wait 50s
         pay send orders b
         wait until pay transaction=CompleteAbort
         expect clock now>89999ms now<90100ms",
    );
}

#[test]
fn a_transaction_exactly_as_old_as_its_timeout_survives_the_scan() {
    let opening = "pay begin\npay send orders a";
    let trace = json(&accepted(&scenario(&[ORDERS, PAY], opening)));
    let events = trace["runs"][0]["steps"][0]["events"].as_array().unwrap();
    let enrolment = events.iter().find(|event| event["actors"].to_string().contains("coordinator"));
    let age_at_scan = 10_000 - enrolment.unwrap()["time"].as_u64().unwrap();
    for (timeout, state) in [(age_at_scan, "Ongoing"), (age_at_scan - 1, "CompleteAbort")] {
        play_close(
            &[ORDERS, PAY, &format!("transaction.timeout.ms = {timeout}")],
            &format!("{opening}\nwait 11s\nexpect pay transaction={state}"),
        );
    }
}

#[test]
fn commit_after_a_timeout_is_an_invalid_state() {
    play(
        &[ORDERS, PAY, FIVE_SECONDS],
        "pay begin
         pay send orders a
         wait 16s
         pay commit
         expect pay error=InvalidTxnStateException response=INVALID_TXN_STATE error-kind=fatal
         expect orders-0 leo=2",
    );
}

#[test]
fn send_after_a_timeout_fails_and_abort_recovers() {
    play(
        &[ORDERS, PAY, FIVE_SECONDS],
        "pay begin
         pay send orders a
         wait 16s
         pay send orders b
         expect pay failed=b error=InvalidProducerEpochException error-kind=abortable
         pay abort
         expect pay error=none outcome=aborted epoch=1
         expect orders-0 leo=2
         pay begin
         pay send orders c
         pay commit
         expect orders-0 2 value=c epoch=1 sequence=0",
    );
}

#[test]
fn send_offsets_after_a_timeout_is_fenced() {
    play(
        &[THREE_ORDERS, PAY, FIVE_SECONDS, READER],
        "pay begin
         pay send orders a
         wait 16s
         pay send-offsets reader
         expect pay error=ProducerFencedException
         expect group billing orders-0 pending=none",
    );
}

#[test]
fn a_restart_with_nothing_open_takes_the_next_epoch() {
    play(
        &[ORDERS, PAY],
        "pay crash
         pay start
         expect pay epoch=1 transaction=Empty",
    );
}

#[test]
fn a_successor_aborts_what_is_open_and_fences_the_old_instance() {
    play(
        &[ORDERS, PAY, SUCCESSOR],
        "pay begin
         pay send orders a
         successor start
         expect orders-0 1 kind=abort epoch=1
         expect successor epoch=2
         pay commit
         expect pay error=ProducerFencedException response=PRODUCER_FENCED error-kind=fatal
         expect orders-0 leo=2 lso=2",
    );
}

#[test]
fn a_fenced_send_fails_and_so_does_its_abort() {
    play(
        &[ORDERS, PAY, SUCCESSOR],
        "pay begin
         pay send orders a
         successor start
         pay send orders b
         expect pay error=InvalidProducerEpochException failed=b
         pay abort
         expect pay error=ProducerFencedException
         expect orders-0 values=a",
    );
}

#[test]
fn a_decision_outlives_its_producer() {
    play(
        &[ORDERS, PAY, SUCCESSOR, LEDGER],
        "pay begin
         pay send orders a
         hold markers
         pay commit
         pay crash
         successor start
         expect successor epoch=none
         allow markers
         wait 2s
         ledger poll
         expect ledger polled=a
         expect successor epoch=2",
    );
}

#[test]
fn a_crash_leaves_the_transaction_open_and_a_close_aborts_it() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay send orders a
         pay crash
         expect pay transaction=Ongoing
         pay start
         pay begin
         pay send orders b
         pay stop
         expect orders-0 3 kind=abort
         expect orders-0 lso=4",
    );
}

#[test]
fn a_timeout_above_the_brokers_maximum_fails_the_start() {
    play(
        &[ORDERS, PAY, "start = false"],
        "pay start transaction.timeout.ms=900001
         expect pay error=KafkaException response=INVALID_TRANSACTION_TIMEOUT",
    );
}

#[test]
fn calls_out_of_order_throw() {
    play(
        &[ORDERS, PAY, SHOP],
        "pay commit
         expect pay error=IllegalStateException
         pay begin
         expect pay error=none
         pay begin
         expect pay error=IllegalStateException
         shop begin
         expect shop error=IllegalStateException",
    );
}

#[test]
fn a_dead_producers_late_write_opens_no_transaction() {
    play(
        &[ORDERS, PAY],
        "pay begin
         hold requests pay Produce
         pay send orders a
         pay crash
         pay start
         allow requests
         expect orders-0 leo=0
         expect pay transaction=Empty",
    );
}

#[test]
fn a_start_that_times_out_in_librdkafka_stops_the_run() {
    let settings = "client = 'librdkafka'\nstart = false\ntransaction.timeout.ms = 15000";
    let waiting = |time| {
        scenario(&[ORDERS, PAY, settings], &format!("hold requests pay\npay start\nwait {time}"))
    };
    assert!(stepmark::run("test.md", &waiting("10s")).is_ok());
    refused_at(&waiting("20s"), "wait", &["not modelled yet", "times out in librdkafka"]);
}
