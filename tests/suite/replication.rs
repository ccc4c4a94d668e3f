//! Where replicas live, how the high watermark moves, and what each `acks` waits for.

use crate::support::*;

#[test]
fn replicas_sit_on_consecutive_brokers() {
    play(
        &["[cluster]\nbrokers = 4", ORDERS, "partitions = 5"],
        "expect orders partitions=5 spread=0,0,0,0,0
         expect orders-0 leader=broker-1 replicas=broker-1,broker-2,broker-3 leader-epoch=0
         expect orders-3 leader=broker-4 replicas=broker-4,broker-1,broker-2
         expect orders-3 isr=broker-1,broker-2,broker-4
         expect orders-4 leader=broker-1",
    );
}

#[test]
fn a_small_cluster_lowers_the_replication_factor() {
    play(&["[cluster]\nbrokers = 2", ORDERS], "expect orders-0 replicas=broker-1,broker-2");
}

#[test]
fn initial_records_are_replicated_off_the_clock() {
    play(
        &[TWO_PARTITIONS, "records = 3"],
        "expect clock now=0ms
         expect orders spread=3,3
         expect orders-1 log-start=0 lso=3 hw=3 leo=3 offsets=0-2 values=r0,r1,r2
         expect orders-1 broker-1 leo=3 values=r0,r1,r2",
    );
}

#[test]
fn a_send_reaches_every_replica() {
    play(
        &[ORDERS, SHOP],
        "shop send orders a b
         expect orders-0 leo=2 hw=2 lso=2
         expect orders-0 broker-2 values=a,b
         expect orders-0 broker-3 values=a,b
         expect shop acked=a,b pending=none failed=none error=none
         expect clock elapsed<1s",
    );
}

#[test]
fn followers_learn_the_high_watermark_within_one_fetch_wait() {
    play(
        &[ORDERS, SHOP],
        "shop send orders a
         wait 500ms
         expect orders-0 broker-2 hw=1
         expect orders-0 broker-3 hw=1",
    );
}

#[test]
fn acks_all_waits_for_the_whole_isr_not_the_minimum() {
    play(
        &[ORDERS, "min.insync.replicas = 2", SHOP],
        "hold replication broker-3
         shop send orders a
         expect orders-0 leo=1 hw=0 lso=0 isr.count=3
         expect orders-0 broker-2 leo=1 hw=0
         expect orders-0 broker-3 leo=0
         expect shop acked=none pending=a
         allow replication broker-3
         expect orders-0 hw=1
         expect shop acked=a pending=none",
    );
}

#[test]
fn acks_one_is_answered_before_anyone_can_read() {
    play(
        &[ORDERS, SHOP, "acks = 1", AUDIT],
        "hold replication
         shop send orders a
         audit poll
         expect shop acked=a
         expect orders-0 leo=1 hw=0
         expect audit polled=none
         allow replication
         audit poll
         expect audit polled=a",
    );
}

#[test]
fn acks_zero_counts_as_sent_before_a_broker_has_it() {
    play(
        &[ORDERS, SHOP, "acks = 0"],
        "hold requests shop
         shop send orders a
         expect shop acked=a pending=none
         expect orders-0 leo=0
         allow requests shop
         expect orders-0 values=a hw=1",
    );
}

#[test]
fn the_high_watermark_is_the_slowest_replicas_end() {
    play(
        &[ORDERS, SHOP, "acks = 1"],
        "shop send orders a
         hold replication broker-2
         shop send orders b
         hold replication broker-3
         shop send orders c
         expect orders-0 leo=3 hw=1
         allow replication broker-2
         expect orders-0 broker-2 leo=3
         expect orders-0 broker-3 leo=2
         expect orders-0 hw=2
         allow replication broker-3
         expect orders-0 hw=3",
    );
}

#[test]
fn a_lone_replica_meets_any_minimum() {
    play(
        &[ORDERS, "replication-factor = 1\nmin.insync.replicas = 2", SHOP],
        "hold replication
         shop send orders a
         expect orders-0 hw=1 isr=broker-1
         expect shop acked=a",
    );
}

#[test]
fn a_stalled_follower_of_an_idle_partition_stays_in_sync() {
    play(
        &[THREE_ORDERS],
        "hold replication broker-2
         wait 5m
         expect orders-0 isr.count=3 hw=3",
    );
}

#[test]
fn a_follower_may_lag_for_less_than_the_limit() {
    play(
        &[ORDERS, SHOP, "acks = 1"],
        "hold replication broker-2
         shop send orders a
         wait 28s
         expect orders-0 isr.count=3 hw=0
         allow replication
         expect orders-0 hw=1",
    );
}

#[test]
fn a_broker_takes_one_request_at_a_time_from_a_connection() {
    play(
        &[ORDERS, SHOP, "[producers.other]"],
        "hold replication
         shop send orders a
         shop send orders b
         expect orders-0 values=a
         other send orders c
         expect orders-0 values=a,c
         allow replication
         expect orders-0 values=a,c,b hw=3
         expect shop acked=a,b",
    );
}

#[test]
fn a_waiting_request_blocks_only_its_own_broker() {
    play(
        &[ORDERS, "partitions = 4", SHOP],
        "hold replication orders-0
         shop send orders-0 a
         shop send orders-1 b
         shop send orders-3 c
         expect shop acked=b pending=a,c
         expect orders-3 leader=broker-1 leo=0
         allow replication
         expect orders-3 hw=1",
    );
}
