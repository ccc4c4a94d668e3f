//! Record states, the in-flight window and lag in a share group.

use crate::support::*;

const FIVE: &str = "[topics.orders]\nrecords = 5";
const IMPLICIT: &str = "[share-consumers.worker]\ntopics = ['orders']\ngroup.id = 'workers'";

#[test]
fn a_group_starts_at_the_end_as_of_its_first_poll() {
    play(
        &[ORDERS, SHOP, WORKER],
        "shop send orders missed
         expect group workers orders-0 spso=none
         worker poll
         expect worker polled=none
         expect group workers orders-0 spso=1 speo=1
         shop send orders a
         expect group workers orders-0 speo=2 span=1
         worker poll
         expect worker polled=a",
    );
}

#[test]
fn nothing_is_reported_before_the_first_state_write() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         expect group workers orders-0 spso=0 speo=5 span=5 reported-start=none lag=none
         expect group workers orders-0 4 state=acquired deliveries=1 owner=worker
         worker accept orders-0 1
         expect group workers orders-0 spso=0 reported-start=0 lag=4",
    );
}

#[test]
fn the_reported_start_trails_the_spso_by_one_write() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         worker accept orders-0 0-1
         expect group workers orders-0 spso=2 reported-start=0 lag=3
         worker accept orders-0 4
         expect group workers orders-0 spso=2 reported-start=2 lag=2 span=3
         worker accept orders-0 2,3
         expect group workers orders-0 spso=5 speo=5 reported-start=2 lag=0 span=0",
    );
}

#[test]
fn each_acknowledgement_has_its_state() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         worker accept orders-0 1
         worker reject orders-0 2
         worker release orders-0 3
         expect group workers orders-0 1 state=acknowledged owner=none
         expect group workers orders-0 2 state=archived
         expect group workers orders-0 3 state=available deliveries=1 owner=none
         expect group workers orders-0 spso=0 lag=3
         worker reject orders-0 0
         expect group workers orders-0 spso=3 lag=2",
    );
}

#[test]
fn a_released_record_comes_again() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         worker accept orders-0 0,2,4
         worker release orders-0 1,3
         worker poll
         expect worker polled=r1,r3
         expect group workers orders-0 3 state=acquired owner=worker deliveries=2",
    );
}

#[test]
fn a_lock_expires_after_thirty_seconds() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         wait 29s
         expect group workers orders-0 0 state=acquired
         wait 1s
         expect group workers orders-0 0 state=available deliveries=1 owner=none
         expect group workers orders-0 reported-start=0 lag=5",
    );
}

#[test]
fn a_late_acknowledgement_is_refused() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST, "share.record.lock.duration.ms = 15000"],
        "worker poll
         wait 15s
         worker accept orders-0 0
         expect worker error=InvalidRecordStateException response=INVALID_RECORD_STATE
         expect group workers orders-0 0 state=available deliveries=1",
    );
}

#[test]
fn a_record_is_delivered_five_times_in_all() {
    let attempts = "worker poll\nworker release orders-0 0\n".repeat(5);
    play(
        &[ORDERS, "records = 1", WORKER, FROM_EARLIEST],
        &format!(
            "{attempts}worker poll
             expect worker polled=none received.count=5
             expect group workers orders-0 spso=1 lag=0"
        ),
    );
}

/// The record is below the SPSO by then, so the late acknowledgement is ignored.
#[test]
fn an_expiry_at_the_delivery_limit_archives() {
    play(
        &[ORDERS, "records = 1", WORKER, FROM_EARLIEST, "share.delivery.count.limit = 2"],
        "worker poll
         worker release orders-0 0
         worker poll
         expect group workers orders-0 0 deliveries=2
         wait 31s
         expect group workers orders-0 spso=1 lag=0
         worker accept orders-0 0
         expect worker error=none",
    );
}

#[test]
fn an_implicit_poll_accepts_the_last_one() {
    play(
        &[FIVE, IMPLICIT, "max.poll.records = 2", FROM_EARLIEST],
        "worker poll
         expect worker polled=r0,r1
         worker poll
         expect worker polled=r2,r3
         expect group workers orders-0 spso=2 speo=4
         worker commit
         expect group workers orders-0 spso=4 lag=1",
    );
}

#[test]
fn implicit_mode_refuses_acknowledge() {
    play(
        &[FIVE, IMPLICIT, FROM_EARLIEST],
        "worker poll
         worker accept orders-0 0
         expect worker error=IllegalStateException",
    );
}

#[test]
fn explicit_mode_refuses_a_poll_until_all_is_acknowledged() {
    play(
        &[FIVE, WORKER, FROM_EARLIEST],
        "worker poll
         worker accept orders-0 0-3
         worker poll
         expect worker error=IllegalStateException
         worker release orders-0 4
         worker poll
         expect worker error=none polled=r4",
    );
}

#[test]
fn a_record_outside_the_last_poll_cannot_be_acknowledged() {
    play(
        &[FIVE, WORKER, "max.poll.records = 2", FROM_EARLIEST],
        "worker poll
         worker accept orders-0 4
         expect worker error=IllegalStateException
         expect group workers orders-0 spso=0",
    );
}

#[test]
fn a_close_or_a_lost_connection_releases_at_once() {
    for ending in ["stop", "crash"] {
        let script = format!(
            "worker poll
             worker {ending}
             expect group workers orders-0 0 state=available deliveries=1
             wait 1m
             worker start
             worker poll
             expect worker polled.count=5
             expect group workers orders-0 0 deliveries=2"
        );
        play(&[FIVE, IMPLICIT, FROM_EARLIEST], &script);
    }
}

#[test]
fn a_poll_rounds_up_to_the_end_of_a_producer_batch() {
    play(
        &[ORDERS, SHOP, WORKER, "max.poll.records = 2", FROM_EARLIEST],
        "shop send orders a b c
         shop send orders d
         worker poll
         expect worker polled=a,b,c
         expect group workers orders-0 speo=3",
    );
}

#[test]
fn one_stuck_record_fills_the_window() {
    play(
        &[ORDERS, "records = 150", WORKER, FROM_EARLIEST, "share.partition.max.record.locks = 100"],
        "worker poll
         expect worker polled.count=100
         worker accept orders-0 1-99
         worker release orders-0 0
         worker poll
         expect worker polled=r0
         expect group workers orders-0 spso=0 speo=100 lag=51
         worker accept orders-0 0
         worker poll
         expect worker polled.count=50",
    );
}

#[test]
fn a_share_group_reads_up_to_the_high_watermark() {
    play(
        &[ORDERS, PAY, SHOP, "acks = 1", WORKER, FROM_EARLIEST],
        "pay begin
         pay send orders open
         hold replication
         shop send orders unreplicated
         worker poll
         expect worker polled=open",
    );
}

#[test]
fn only_an_empty_share_group_can_be_reset() {
    play(
        &[FIVE, WORKER],
        "admin reset-offsets workers orders-0 to=3
         expect admin error=GroupNotEmptyException
         worker stop
         admin reset-offsets workers orders-0 to=3
         expect group workers orders-0 reported-start=3 lag=2
         worker start
         worker poll
         expect worker polled=r3,r4",
    );
}
