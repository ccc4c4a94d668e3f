//! The log picture's words: that each comes when it is true, and not before.

use super::log::{MEMBER, last_words};
use crate::support::*;

const TOPIC: &str = "[topics.t]\n[producers.p]";
const WORKER: &str = "[share-consumers.w]\ntopics = ['t']\ngroup.id = 's'";
const MIRRORED: &str = "[clusters.east]\nbrokers = 1\n[clusters.west]\nbrokers = 1
[topics.t]\ncluster = 'east'\nrecords = 3
[producers.p]\ncluster = 'east'
[mirrors.dr]\nsource = 'east'\ntarget = 'west'\ntopics = ['t']\nreplication.factor = 1";

#[track_caller]
fn assert_says(words: &str, said: &str, unsaid: &str) {
    assert!(words.contains(said) && !words.contains(unsaid), "{words}");
}

#[test]
fn a_reader_is_not_stuck_before_a_poll_throws() {
    let words = last_words(&[TOPIC, MEMBER], &["c poll", "p send t a poison=true"]);
    assert_says(&words, "unread", "stuck");
}

#[test]
fn a_marker_is_never_unread() {
    let setup = [TOPIC, "transactional.id = 'x'", MEMBER];
    let words = last_words(&setup, &["p begin\np send t a\nc poll", "p commit"]);
    assert_says(&words, "|commit|", "unread");
}

#[test]
fn a_crashed_producer_says_so_and_its_losses_are_past_once_it_has_recovered() {
    let crash = "hold responses p Produce\np send t a\np crash\nallow responses";
    assert_has(&last_words(&[TOPIC], &[crash]), &["crashed|pending when it died|a|"]);
    let words = last_words(&[TOPIC], &[crash, "p start\np send t b\nexpect t-0 1 sequence=0"]);
    assert_says(&words, "acknowledged|b|earlier: pending when it died|a|", "crashed");
    assert_has(&words, &["seq 0|seq 0|"]);
}

#[test]
fn records_before_a_share_groups_start_are_not_archived() {
    let setup = ["[topics.t]\nrecords = 3\n[producers.p]", WORKER, "start = false"];
    let words = last_words(&setup, &["w start\nw poll", "p send t a\nw poll"]);
    assert_says(&words, "before the start", "archived");
}

#[test]
fn only_an_implicit_acceptance_leaves_a_record_not_processed() {
    let first = "w poll\np send t a b\nw poll\nw process 1";
    assert_has(&last_words(&[TOPIC, WORKER], &[first, "w poll"]), &["|not "]);
    let setup = [TOPIC, WORKER, "share.acknowledgement.mode = 'explicit'"];
    assert_says(&last_words(&setup, &[first, "w accept t-0 0-1\nw poll"]), "|w|a|b|", "|not ");
}

#[test]
fn a_batch_is_drawn_where_it_outgrows_a_workers_poll() {
    let words = last_words(&[TOPIC, WORKER, "max.poll.records = 2"], &["p send t a b d\nw poll"]);
    assert_has(&words, &["one batch", "max.poll.records=2"]);
}

#[test]
fn a_share_window_is_shown_against_its_limit() {
    let setup = [TOPIC, "[groups.s]\nshare.partition.max.record.locks = 100", WORKER];
    let words = last_words(&setup, &["w poll\np send t a count=100\nw poll"]);
    assert_has(&words, &["share.partition.max.record.locks 100|full|"]);
}

#[test]
fn a_mirror_skips_nothing_until_it_runs() {
    let refill =
        "wait 2m\ndr crash\neast/admin delete-topic t\neast/admin create-topic t\np send t a b c d";
    assert_says(&last_words(&[MIRRORED], &[refill]), "mirror, crashed", "skipped");
    let words = last_words(&[MIRRORED], &[refill, "dr start", "dr stop"]);
    assert_has(&words, &["mirror, stopped", "skipped 0–2"]);
}

#[test]
fn a_merged_flag_has_its_readers_name_first() {
    let words = last_words(&[MIRRORED], &["wait 2m", "wait 1s\nexpect dr t-0 stored=3"]);
    assert_has(&words, &["dr·stored 3|"]);
}

#[test]
fn a_member_without_a_partition_differs_from_one_that_does_not_run() {
    let member = |name| MEMBER.replace("consumers.c", &format!("consumers.{name}"));
    let setup = ["[topics.t]\npartitions = 2\n[producers.p]", MEMBER, &member("d"), &member("e")];
    let polls = "p send t-0 a\np send t-1 b\nc poll\nd poll\ne poll";
    assert_says(&last_words(&setup, &[polls]), "no partition", "not running");
    assert_has(&last_words(&setup, &[polls, "e stop"]), &["not running"]);
}

#[test]
fn a_callout_on_a_replica_keeps_what_it_has_lost_and_its_partitions_name() {
    let other = MEMBER.replace("consumers.c", "consumers.d");
    let setup = ["[topics.t]\npartitions = 2\n[producers.p]\nacks = 1", MEMBER, &other];
    let steps = [
        "p send t-0 a\np send t-1 b\nc poll\nc process\nc commit\nd poll\nd process
point group g t-1 committed 'Not yet.'",
        "broker-1 isolate\np send t-0 refund\nwait 20s",
        "broker-1 rejoin\nwait 10s\npoint t-0 broker-1 1 'Gone.'",
    ];
    assert_has(&last_words(&setup, &steps), &["no longer has|", "|t-0|"]);
}

#[test]
fn a_repeat_that_took_two_members_is_the_groups_and_each_position_has_its_name() {
    let member = |name| {
        MEMBER.replace("consumers.c", name)
            + "\nauto.offset.reset = 'earliest'\nmax.poll.interval.ms = 60000"
    };
    let setup = [TOPIC, &member("consumers.slow"), &member("consumers.quick")];
    let first =
        "quick stop\np send t a\nslow poll\nslow stall\nslow process\nwait 90s\nquick start";
    let words = last_words(&setup, &[first, "quick poll\nquick process"]);
    assert_says(&words, "|g|has processed|a ×2|", "busy");
    assert_says(&words, "|slow at 1|quick at 1|", "position");
}
