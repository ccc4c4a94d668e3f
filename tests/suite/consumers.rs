//! Positions, polls, commits and restarts of consumers, alone or as the one member of a group.

use crate::support::*;

/// A member of `billing` that commits automatically.
const AUTO: &str =
    "[consumers.reader]\ntopics = ['orders']\ngroup.id = 'billing'\nauto.offset.reset = 'earliest'";
const LIBRARIES: [&str; 2] = ["client = 'java'", "client = 'librdkafka'"];

#[test]
fn a_consumer_starts_at_the_end_by_default() {
    play(
        &[THREE_ORDERS, SHOP, AUDIT, READER],
        "expect audit orders-0 position=3
         expect reader orders-0 position=0
         expect group billing state=Stable members=reader
         shop send orders a
         audit poll
         reader poll
         expect audit polled=a
         expect reader polled=r0,r1,r2,a
         expect orders-0 values.count=4 log-start=0",
    );
}

#[test]
fn a_poll_returns_500_records_by_default() {
    play(
        &[ORDERS, "records = 501", READER],
        "reader poll
         expect reader polled.count=500
         reader poll
         expect reader polled=r500 received.count=501",
    );
}

#[test]
fn a_librdkafka_poll_reads_all_there_is() {
    play(
        &[ORDERS, "records = 501", READER, "client = 'librdkafka'"],
        "reader poll
         expect reader polled.count=501",
    );
}

#[test]
fn max_poll_records_spans_partitions_in_order() {
    play(
        &[TWO_PARTITIONS, "records = 2", READER, "max.poll.records = 3"],
        "expect reader assignment=orders-0,orders-1
         reader poll
         expect reader polled=r0,r1,r0
         expect reader orders-0 position=2
         expect reader orders-1 position=1
         reader poll
         expect reader polled=r1",
    );
}

#[test]
fn process_works_through_polled_records() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         reader process 2
         expect reader processed=r0,r1
         reader process
         reader process
         expect reader processed=r0,r1,r2",
    );
}

#[test]
fn seek_moves_the_position_and_not_the_commit() {
    play(
        &[THREE_ORDERS, READER],
        "reader commit orders-0 1
         reader seek orders-0 2
         reader poll
         expect reader polled=r2
         reader seek orders-0 committed
         reader poll
         expect reader polled=r1,r2
         reader seek orders-0 beginning
         expect reader orders-0 position=0
         expect group billing orders-0 committed=1 lag=2",
    );
}

#[test]
fn nothing_is_committed_with_auto_commit_off() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         wait 1m
         reader stop
         expect group billing orders-0 committed=none lag=none
         expect group billing state=Empty members=none",
    );
}

#[test]
fn auto_commit_comes_every_five_seconds() {
    for library in LIBRARIES {
        play(
            &[THREE_ORDERS, SHOP, AUTO, library],
            "reader poll
             wait 4s
             expect group billing orders-0 committed=none
             wait 2s
             expect group billing orders-0 committed=3
             shop send orders a
             reader poll
             wait until group billing orders-0 committed=4
             expect clock now>9999ms now<10100ms",
        );
    }
}

#[test]
fn a_clean_close_commits_and_a_crash_does_not() {
    for library in LIBRARIES {
        for (ending, committed) in [("stop", "3"), ("crash", "none")] {
            let script = format!(
                "reader poll\nreader {ending}\nwait 10s\nexpect group billing orders-0 committed={committed}"
            );
            play(&[THREE_ORDERS, AUTO, library], &script);
        }
    }
}

/// librdkafka stores an offset only when it hands a record over.
#[test]
fn only_java_commits_a_position_that_no_record_led_to() {
    for (library, committed) in LIBRARIES.into_iter().zip(["0", "none"]) {
        let script = format!("wait 6s\nexpect group billing orders-0 committed={committed}");
        play(&[THREE_ORDERS, AUTO, library], &script);
    }
}

#[test]
fn the_auto_commit_interval_can_be_set() {
    play(
        &[THREE_ORDERS, AUTO, "auto.commit.interval.ms = 1000"],
        "reader poll
         wait 1500ms
         expect group billing orders-0 committed=3",
    );
}

#[test]
fn a_restart_resumes_from_the_committed_offset() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         reader commit orders-0 2
         reader stop
         reader start
         expect clock now>2999ms now<4s
         reader poll
         expect reader polled=r2 received=r0,r1,r2,r2",
    );
}

/// The session runs for 45 s from the last heartbeat, which is at most 3 s old.
#[test]
fn a_restart_without_a_commit_skips_to_the_end() {
    play(
        &[ORDERS, SHOP, READER],
        "reader stop
         shop send orders a
         reader start auto.offset.reset=latest
         reader poll
         expect reader polled=none
         expect reader orders-0 position=1",
    );
}

#[test]
fn a_crashed_member_stays_until_its_session_ends() {
    play(
        &[THREE_ORDERS, READER],
        "reader crash
         wait 41s
         expect group billing state=Stable members=reader
         wait 5s
         expect group billing state=Empty members=none",
    );
}

#[test]
fn a_new_process_waits_for_the_crashed_ones_session() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         reader crash
         reader start
         reader poll
         expect group billing state=PreparingRebalance
         expect reader assignment=none polled=none
         wait until group billing state=Stable
         expect clock now>41s now<46s
         reader poll
         expect reader polled=r0,r1,r2",
    );
}

#[test]
fn an_idle_member_stays_in_its_group() {
    play(
        &[THREE_ORDERS, AUTO],
        "wait 2d
         expect group billing state=Stable members=reader",
    );
}

#[test]
fn a_commit_needs_a_group() {
    play(
        &[ORDERS, AUDIT],
        "audit commit
         expect audit error=InvalidGroupIdException",
    );
}

#[test]
fn only_an_empty_group_can_be_reset() {
    play(
        &[THREE_ORDERS, READER],
        "admin reset-offsets billing orders-0 to=2
         expect admin error=UnknownMemberIdException
         expect group billing orders-0 committed=none
         reader stop
         admin reset-offsets billing orders-0 to=latest
         expect group billing orders-0 committed=3
         admin reset-offsets billing orders-0 to=earliest
         expect group billing orders-0 committed=0
         admin reset-offsets billing orders-0 to=2
         expect admin error=none
         reader start
         reader poll
         expect reader polled=r2",
    );
}
