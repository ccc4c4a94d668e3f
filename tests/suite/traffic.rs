//! Steady traffic, where no recording can pin it: exact sums, and the limits.

use crate::support::*;

const SETUP: &str = "[cluster]\ncoordinators = 'apart'\n[topics.t]\npartitions = 3\n[producers.p]
[consumers.c]\ntopics = ['t']\ngroup.id = 'g'";

#[test]
fn every_record_that_falls_due_is_sent_and_processed_once() {
    play(
        &[SETUP],
        "c keep-polling rate=1000/s
         p keep-sending t rate=100/s keys=7
         wait 1m
         p keep-sending t rate=30/m keys=7
         wait 10m
         p stop-sending
         wait 10s
         expect p acked.count=6300 pending=none
         expect c processed.count=6300
         expect group g lag=0
         expect invariant processed-once=holds nothing-skipped=holds no-duplicates=holds",
    );
}

#[test]
fn no_consumer_exceeds_its_rate_whatever_the_phase_of_its_polls() {
    for pause in ["1ms", "150ms", "450ms", "800ms"] {
        for setting in
            ["max.poll.records = 500", "auto.commit.interval.ms = 1000", "max.poll.records = 7"]
        {
            let script = format!(
                "c keep-polling rate=100/s
                 wait {pause}
                 p keep-sending t rate=150/s keys=30
                 wait 40s
                 expect c processed.count>3850 processed.count<4100"
            );
            play(&[SETUP, setting], &script);
        }
    }
}

#[test]
fn a_commit_comes_only_after_a_whole_poll() {
    play(
        &[
            &SETUP.replace("partitions = 3", "backlog = 900"),
            "enable.auto.commit = false\nauto.offset.reset = 'earliest'",
        ],
        "c keep-polling rate=10/s commit=true
         wait 40s
         expect group g t-0 committed=none
         wait 20s
         expect group g t-0 committed=500",
    );
}

#[test]
fn a_crash_repeats_what_was_processed_since_the_last_commit() {
    play(
        &[SETUP, "auto.commit.interval.ms = 30000\nauto.offset.reset = 'earliest'"],
        "c keep-polling rate=1000/s
         p keep-sending t rate=100/s keys=30
         wait 50s
         c crash
         p stop-sending
         wait 1m
         c start
         wait 30s
         expect c processed.count>6900 processed.count<7100
         expect invariant processed-once=broken nothing-skipped=holds",
    );
}

#[test]
fn what_cannot_be_played_is_refused_at_its_line() {
    let cases = [
        ("", "p keep-sending t rate=100/s\nwait 30d", "wait 30d", "120000 steps"),
        ("", "p keep-sending t rate=2000000/s", "2000000/s", "at most 1,000,000"),
        ("", "p keep-sending t rate=1000000/s\nwait 1h", "wait 1h", "2000000000 records"),
        ("", "p keep-sending t rate=100", "100", "`100/s`"),
        (
            "[topics.k]\ncleanup.policy = 'compact'",
            "p keep-sending k rate=1/s",
            "p keep",
            "compacted",
        ),
        (
            "[producers.x]\ntransactional.id = 'x'",
            "x keep-sending t rate=1/s",
            "x keep",
            "transactions",
        ),
    ];
    for (more, script, culprit, phrase) in cases {
        assert_has(&refused(&scenario(&[SETUP, more], script)), &[culprit, phrase]);
    }
}
