//! What each isolation level can read, and where it leaves the position.

use crate::support::*;

#[test]
fn an_open_transaction_hides_everything_behind_it() {
    play(
        &[ORDERS, SHOP, PAY, AUDIT, LEDGER],
        "shop send orders before
         pay begin
         pay send orders inside
         shop send orders after
         audit poll
         ledger poll
         expect orders-0 lso=1 hw=3
         expect audit polled=before,inside,after
         expect ledger polled=before
         expect ledger orders-0 position=1
         pay commit
         audit poll
         ledger poll
         expect audit polled=none
         expect audit orders-0 position=4
         expect ledger polled=inside,after
         expect ledger orders-0 position=4",
    );
}

#[test]
fn only_read_committed_drops_aborted_records() {
    play(
        &[ORDERS, PAY, AUDIT, LEDGER],
        "pay begin
         pay send orders a b
         pay abort
         audit poll
         ledger poll
         expect audit polled=a,b
         expect ledger polled=none
         expect ledger orders-0 position=3
         pay begin
         pay send orders c
         pay commit
         ledger poll
         expect ledger received=c",
    );
}

#[test]
fn an_older_transaction_holds_back_a_committed_one() {
    play(
        &[ORDERS, PAY, "[producers.slow]\ntransactional.id = 'slow'", LEDGER],
        "pay begin
         pay send orders a
         slow begin
         slow send orders x
         pay send orders b
         pay commit
         ledger poll
         expect orders-0 lso=1 hw=4
         expect ledger polled=a
         slow abort
         ledger poll
         expect ledger polled=b
         expect ledger orders-0 position=5",
    );
}

#[test]
fn the_end_of_the_log_depends_on_the_level() {
    play(
        &[THREE_ORDERS, PAY, AUDIT, LEDGER],
        "pay begin
         pay send orders a b
         audit seek orders-0 end
         ledger seek orders-0 end
         expect audit orders-0 position=5
         expect ledger orders-0 position=3",
    );
}

#[test]
fn a_late_reader_starts_at_the_end_that_it_can_see() {
    play(
        &[ORDERS, PAY, LEDGER, "start = false"],
        "pay begin
         pay send orders a
         ledger start
         pay commit
         ledger poll
         expect ledger polled=a",
    );
}

#[test]
fn librdkafka_reads_committed_by_default_and_java_does_not() {
    play(
        &[
            ORDERS,
            PAY,
            AUDIT,
            "[consumers.python]\nclient = 'librdkafka'\ntopics = ['orders']\ngroup.id = 'g'",
        ],
        "pay begin
         pay send orders a
         audit poll
         python poll
         expect audit polled=a
         expect python polled=none",
    );
}

#[test]
fn a_full_poll_stops_before_the_marker() {
    play(
        &[ORDERS, PAY, LEDGER, "max.poll.records = 2"],
        "pay begin
         pay send orders a b
         pay commit
         ledger poll
         expect ledger orders-0 position=2
         ledger poll
         expect ledger polled=none
         expect ledger orders-0 position=3",
    );
}

#[test]
fn a_final_marker_counts_as_lag() {
    play(
        &[ORDERS, PAY, READER],
        "pay begin
         pay send orders a
         pay commit
         reader poll
         reader commit orders-0 1
         expect group billing orders-0 lag=1
         reader commit
         expect group billing orders-0 committed=2 lag=0",
    );
}
