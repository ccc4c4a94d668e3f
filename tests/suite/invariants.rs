//! Every verdict that a script can draw from each invariant.

use crate::support::*;

#[test]
fn nothing_applies_to_an_empty_cluster() {
    play(
        &[],
        "expect invariant boundaries-ordered=not-applicable committed-view-clean=not-applicable
         expect invariant replicas-agree=not-applicable one-owner=not-applicable
         expect invariant acked-writes-survive=not-applicable no-duplicates=not-applicable
         expect invariant order-kept=not-applicable nothing-skipped=not-applicable
         expect invariant processed-once=not-applicable abort-rewinds-input=not-applicable
         expect invariant abort-undoes-effects=not-applicable",
    );
}

#[test]
fn the_laws_hold_with_every_boundary_apart() {
    play(
        &[THREE_ORDERS, PAY, LEDGER, READER],
        "pay begin
         pay send orders a
         hold replication broker-2
         pay send orders b
         ledger seek orders-0 0
         ledger poll
         expect orders-0 log-start=0 lso=3 hw=4 leo=5
         expect invariant boundaries-ordered=holds committed-view-clean=holds
         expect invariant replicas-agree=holds one-owner=holds",
    );
}

#[test]
fn laws_need_something_to_judge() {
    play(
        &[THREE_ORDERS, "replication-factor = 1", AUDIT],
        "audit poll
         expect invariant replicas-agree=not-applicable committed-view-clean=not-applicable
         expect invariant one-owner=not-applicable",
    );
}

#[test]
fn an_acquired_record_has_one_owner() {
    play(
        &[THREE_ORDERS, WORKER, FROM_EARLIEST],
        "worker poll
         expect invariant one-owner=holds",
    );
}

#[test]
fn a_write_must_survive_once_it_is_acknowledged() {
    play(
        &[ORDERS, SHOP],
        "hold replication
         shop send orders a
         expect invariant acked-writes-survive=not-applicable
         allow replication
         expect invariant acked-writes-survive=holds",
    );
}

#[test]
fn a_duplicate_has_the_same_topic_key_and_value() {
    play(
        &[TWO_PARTITIONS, "[topics.other]", SHOP],
        "shop send orders-0 a key=k
         shop send orders-0 a key=l
         shop send other a key=k
         expect invariant no-duplicates=holds
         shop send orders-1 a key=k
         expect invariant no-duplicates=broken",
    );
}

#[test]
fn an_aborted_record_is_no_duplicate() {
    play(
        &[ORDERS, PAY],
        "pay begin
         pay send orders a
         pay abort
         pay begin
         pay send orders a
         pay commit
         expect invariant no-duplicates=holds",
    );
}

#[test]
fn order_breaks_when_a_later_send_is_stored_first() {
    play(
        &[ORDERS, SHOP, "[producers.other]"],
        "hold requests shop
         shop send orders a key=k
         other send orders b key=k
         allow requests
         expect orders-0 values=b,a
         expect invariant order-kept=broken",
    );
}

#[test]
fn order_breaks_when_one_key_is_read_from_two_partitions() {
    play(
        &[TWO_PARTITIONS, SHOP, AUDIT],
        "shop send orders-1 first key=k
         shop send orders-0 second key=k
         expect invariant order-kept=holds
         audit poll
         expect audit polled=second,first
         expect invariant order-kept=broken",
    );
}

#[test]
fn order_is_not_promised_across_keys_or_broken_by_a_replay() {
    play(
        &[TWO_PARTITIONS, SHOP, AUDIT],
        "shop send orders-1 a
         shop send orders-0 b
         audit poll
         expect invariant order-kept=not-applicable
         shop send orders-0 c
         audit poll
         audit seek orders-0 0
         audit poll
         expect invariant order-kept=holds",
    );
}

#[test]
fn seeking_past_a_record_skips_it() {
    play(
        &[THREE_ORDERS, READER, "max.poll.records = 1"],
        "expect invariant nothing-skipped=not-applicable
         reader poll
         reader commit
         expect invariant nothing-skipped=holds
         reader seek orders-0 2
         reader poll
         reader commit
         expect invariant nothing-skipped=broken",
    );
}

#[test]
fn committing_before_processing_skips() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         reader process 1
         reader commit
         reader crash
         expect invariant nothing-skipped=broken",
    );
}

#[test]
fn input_whose_output_is_void_is_skipped_once_a_commit_covers_it() {
    play(
        &[THREE_ORDERS, "[topics.invoices]", PAY, READER],
        "reader poll
         pay begin
         pay forward reader invoices
         pay abort
         expect invariant nothing-skipped=holds
         reader commit
         expect invariant nothing-skipped=broken
         pay begin
         pay forward reader invoices
         pay commit
         expect invariant nothing-skipped=holds",
    );
    play(
        &[THREE_ORDERS, "[topics.invoices]", SHOP, "max.request.size = 1", READER],
        "reader poll
         shop forward reader invoices
         expect shop error=RecordTooLargeException
         reader commit
         expect invariant nothing-skipped=broken",
    );
}

#[test]
fn members_that_share_a_partition_are_not_called_its_owners() {
    let second = WORKER.replace("share-consumers.worker", "share-consumers.second");
    let played = play(
        &[THREE_ORDERS, FROM_EARLIEST, WORKER, &second],
        "worker poll
         expect group workers members.count=2 rebalances=none",
    );
    assert_eq!(
        json(&played)["runs"][0]["steps"][0]["invariants"]["one-owner"]["why"],
        "Each of the 3 acquired records is locked by one member."
    );
}

#[test]
fn markers_and_aborted_records_are_not_skipped() {
    play(
        &[ORDERS, SHOP, PAY, READER, "isolation.level = 'read_committed'"],
        "pay begin
         pay send orders a
         pay abort
         shop send orders b
         reader poll
         reader commit
         expect invariant nothing-skipped=holds",
    );
}

#[test]
fn a_replay_processes_twice() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         expect invariant processed-once=not-applicable
         reader process
         expect invariant processed-once=holds
         reader stop
         reader start
         reader poll
         expect invariant processed-once=holds
         reader process 1
         expect invariant processed-once=broken",
    );
}

#[test]
fn two_groups_may_each_process_a_record() {
    play(
        &[THREE_ORDERS, READER, WORKER, FROM_EARLIEST],
        "reader poll
         reader process
         worker poll
         worker process
         expect invariant processed-once=holds
         worker release orders-0 0-2
         worker poll
         worker process
         expect invariant processed-once=broken",
    );
}

#[test]
fn an_abort_does_not_rewind_until_the_consumer_seeks() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader commit
         reader poll
         pay begin
         pay send-offsets reader
         expect invariant abort-rewinds-input=not-applicable abort-undoes-effects=not-applicable
         pay abort
         expect invariant abort-rewinds-input=broken abort-undoes-effects=holds
         reader seek orders-0 committed
         expect invariant abort-rewinds-input=holds",
    );
}

#[test]
fn a_timeout_is_an_abort_and_leaves_its_effects() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         reader process
         pay begin
         pay send-offsets reader
         wait 71s
         expect invariant abort-rewinds-input=broken abort-undoes-effects=broken
         reader stop
         reader start
         expect invariant abort-rewinds-input=holds abort-undoes-effects=broken",
    );
}

/// The transaction's input is the last poll. The offsets before it were committed.
#[test]
fn an_abort_without_input_has_nothing_to_undo() {
    play(
        &[THREE_ORDERS, PAY, READER],
        "reader poll
         reader process
         pay begin
         pay send orders a
         pay abort
         expect invariant abort-rewinds-input=not-applicable abort-undoes-effects=not-applicable",
    );
}

#[test]
fn effects_of_committed_input_do_not_count() {
    play(
        &[THREE_ORDERS, PAY, READER, "max.poll.records = 1"],
        "reader poll
         reader process
         pay begin
         pay send-offsets reader
         pay commit
         reader poll
         pay begin
         pay send-offsets reader
         pay abort
         expect invariant abort-undoes-effects=holds",
    );
}

#[test]
fn every_verdict_in_a_trace_says_why() {
    let trace = json(&accepted(&scenario(&[ORDERS, SHOP], "shop send orders a a")));
    let verdicts = trace["runs"][0]["steps"][0]["invariants"].as_object().unwrap();
    assert_eq!(verdicts["no-duplicates"]["verdict"], "broken");
    assert_has(verdicts["no-duplicates"]["why"].as_str().unwrap(), &["offset 0", "offset 1"]);
    for (name, judgement) in verdicts {
        assert!(judgement["why"].as_str().unwrap().ends_with('.'), "{name}: {judgement}");
    }
}
