//! `wait`, `wait until`, `hold` and `allow`.

use crate::support::*;

#[test]
fn waits_add_up_and_elapsed_starts_again_in_each_step() {
    let first = step("First", "wait 500ms\nwait 45s\nexpect clock now=45500ms");
    let second = step("Second", "wait 5m\nwait 2h\nexpect clock elapsed=125m now=7545500ms");
    accepted(&document(&[ORDERS], &(first + &second)));
}

#[test]
fn an_empty_cluster_can_wait_to_the_limit() {
    play(
        &[ORDERS],
        "wait 400d
         expect clock now=400d",
    );
}

#[test]
fn a_task_due_as_a_wait_ends_runs_first() {
    play(
        &[THREE_ORDERS, "[consumers.reader]\ntopics = ['orders']\ngroup.id = 'billing'"],
        "wait 4999ms
         expect group billing orders-0 committed=none
         wait 1ms
         expect group billing orders-0 committed=3",
    );
}

#[test]
fn waiting_for_what_is_already_so_takes_no_time() {
    play(
        &[THREE_ORDERS],
        "wait until orders-0 hw=3
         wait until orders-0 hw>2
         expect clock now=0ms",
    );
}

#[test]
fn waiting_for_what_never_comes_is_an_error() {
    let text = scenario(&[ORDERS, SHOP, READER], "wait until orders-0 hw=1");
    refused_at(&text, "wait until", &["never comes", "hw=0"]);
}

#[test]
fn a_blocked_line_takes_one_second() {
    play(
        &[ORDERS, SHOP],
        "hold requests shop
         shop send orders a
         expect clock now>999ms now<1100ms
         expect shop pending=a",
    );
}

#[test]
fn a_blocked_start_takes_fifteen_seconds() {
    play(
        &[ORDERS, READER, "start = false"],
        "hold requests reader JoinGroup
         reader start
         expect clock now>14999ms now<15100ms
         expect reader assignment=none
         allow requests reader JoinGroup
         wait 4s
         expect reader assignment=orders-0",
    );
}

#[test]
fn replication_can_be_held_for_one_follower_of_one_partition() {
    play(
        &[TWO_PARTITIONS, SHOP, "acks = 1"],
        "hold replication broker-3 orders-0
         shop send orders-0 a
         shop send orders-1 b
         expect orders-0 broker-2 leo=1
         expect orders-0 broker-3 leo=0
         expect orders-1 hw=1
         allow replication broker-3 orders-0
         expect orders-0 hw=1",
    );
}

#[test]
fn holding_a_broker_leaves_what_it_leads_alone() {
    play(
        &[TWO_PARTITIONS, SHOP, "acks = 1"],
        "hold replication broker-2
         shop send orders-0 a
         shop send orders-1 b
         expect orders-0 hw=0
         expect orders-1 leader=broker-2 hw=1",
    );
}

#[test]
fn a_bare_allow_lifts_every_hold_of_its_kind_and_no_other() {
    play(
        &[ORDERS, SHOP],
        "hold replication broker-2
         hold replication broker-3 orders-0
         hold responses shop
         shop send orders a
         allow replication
         expect orders-0 hw=1
         expect shop pending=a
         allow responses
         expect shop acked=a",
    );
}

#[test]
fn a_hold_is_for_one_client_and_one_api() {
    play(
        &[ORDERS, SHOP, PAY],
        "hold requests shop Produce
         hold requests pay EndTxn
         shop send orders a
         pay begin
         pay send orders b
         expect orders-0 values=b
         allow requests shop
         expect orders-0 values=b,a",
    );
}

#[test]
fn held_requests_keep_their_order() {
    play(
        &[ORDERS, SHOP],
        "hold requests shop
         shop send orders a
         shop send orders b
         shop send orders c
         allow requests
         expect orders-0 values=a,b,c",
    );
}

#[test]
fn a_held_fetch_makes_an_empty_poll() {
    play(
        &[THREE_ORDERS, READER],
        "hold responses reader Fetch
         reader poll
         expect reader polled=none
         expect reader orders-0 position=0
         allow responses
         expect reader received=none
         reader poll
         expect reader received=r0,r1,r2",
    );
}

#[test]
fn a_commit_counts_when_its_request_arrives() {
    play(
        &[THREE_ORDERS, READER],
        "reader poll
         hold requests reader OffsetCommit
         reader commit
         expect group billing orders-0 committed=none
         allow requests reader OffsetCommit
         expect group billing orders-0 committed=3",
    );
}

#[test]
fn tries_that_are_held_for_a_whole_session_stop_the_run() {
    let waiting = |time| {
        let held = "reader poll\nhold requests reader OffsetCommit\nreader commit";
        scenario(&[THREE_ORDERS, READER], &format!("{held}\nwait {time}"))
    };
    accepted(&waiting("40s"));
    refused_at(&waiting("50s"), "wait", &["held again and again"]);
}

#[test]
fn part_of_a_hold_cannot_be_lifted() {
    let text = scenario(&[ORDERS], "hold replication\nallow replication broker-2");
    refused_at(&text, "allow", &["only a part"]);
}
