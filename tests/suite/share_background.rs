//! What a share consumer acquires between an empty poll and its next one.

use crate::support::*;

const OTHER: &str = "[share-consumers.other]\ntopics = ['orders']\ngroup.id = 'workers'";

#[test]
fn a_waiting_member_takes_what_a_crash_frees() {
    play(
        &[THREE_ORDERS, WORKER, OTHER, FROM_EARLIEST],
        "worker poll
         other poll
         worker crash
         expect group workers orders-0 0 state=acquired owner=other deliveries=2
         expect other received=none
         other poll
         expect other polled=r0,r1,r2",
    );
}

#[test]
fn a_member_fetches_only_after_an_empty_poll_and_only_until_it_has_something() {
    play(
        &[ORDERS, SHOP, OTHER, FROM_EARLIEST],
        "shop send orders a
         expect group workers orders-0 speo=none
         other poll
         other commit
         shop send orders b
         expect group workers orders-0 speo=1
         other poll
         other poll
         shop send orders c
         shop send orders d
         expect group workers orders-0 speo=3
         other poll
         expect other polled=c",
    );
}

#[test]
fn the_lock_runs_from_the_fetch_and_not_from_the_poll() {
    play(
        &[ORDERS, SHOP, WORKER, FROM_EARLIEST],
        "worker poll
         shop send orders a
         wait 31s
         worker poll
         expect worker polled=a
         worker accept orders-0 0
         expect worker error=InvalidRecordStateException",
    );
}

#[test]
fn waiting_members_are_served_by_name() {
    play(
        &[ORDERS, SHOP, WORKER, OTHER, FROM_EARLIEST],
        "worker poll
         other poll
         shop send orders a
         shop send orders b
         expect group workers orders-0 0 owner=other
         expect group workers orders-0 1 owner=worker",
    );
}

#[test]
fn a_member_that_has_left_its_group_fetches_nothing() {
    play(
        &[ORDERS, SHOP, WORKER, FROM_EARLIEST],
        "worker poll
         worker stall
         wait 6m
         shop send orders a
         expect group workers orders-0 speo=0",
    );
}
