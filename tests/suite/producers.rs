//! Batches, linger, sequences and partitioning.

use crate::support::*;

#[test]
fn sequences_count_records_in_each_partition() {
    play(
        &[TWO_PARTITIONS, SHOP],
        "shop send orders-0 a b
         shop send orders-1 c
         shop send orders-0 d
         expect orders-0 1 sequence=1 epoch=0
         expect orders-0 2 sequence=2 value=d
         expect orders-1 0 sequence=0
         expect shop epoch=0 transaction=none outcome=none",
    );
}

#[test]
fn a_new_process_starts_its_sequences_again() {
    play(
        &[ORDERS, SHOP],
        "shop send orders a b
         shop crash
         shop start
         shop send orders b
         expect orders-0 values=a,b,b
         expect orders-0 2 sequence=0 epoch=0",
    );
}

#[test]
fn records_have_no_sequence_without_idempotence() {
    for setting in [
        "acks = 0",
        "acks = 1",
        "retries = 0",
        "enable.idempotence = false",
        "client = 'librdkafka'",
    ] {
        play(
            &[ORDERS, SHOP, setting],
            "shop send orders a\nexpect orders-0 0 sequence=none epoch=none",
        );
    }
}

#[test]
fn librdkafka_can_turn_idempotence_on() {
    play(
        &[ORDERS, SHOP, "client = 'librdkafka'\nenable.idempotence = true"],
        "shop send orders a b
         expect orders-0 1 sequence=1 epoch=0",
    );
}

#[test]
fn start_can_change_a_setting() {
    play(
        &[ORDERS, SHOP],
        "shop stop
         shop start acks=1
         hold replication
         shop send orders a
         expect shop acked=a",
    );
}

#[test]
fn count_and_keys_spell_out_records() {
    play(
        &[ORDERS, SHOP],
        "shop send orders v count=3 keys=2
         expect orders-0 values=v0,v1,v2
         expect orders-0 0 key=k0
         expect orders-0 1 key=k1
         expect orders-0 2 key=k0",
    );
}

#[test]
fn only_an_unquoted_null_is_a_tombstone() {
    play(
        &[ORDERS, SHOP],
        "shop send orders null 'null' key=k
         expect orders-0 0 kind=tombstone key=k value=none
         expect orders-0 1 kind=data value='null'",
    );
}

/// Three values of 5 KiB fit in 16,384 bytes. The second batch waits behind the first.
#[test]
fn every_spaces_records_out() {
    play(
        &[ORDERS, SHOP],
        "shop send orders v count=4 every=2s
         expect shop acked=v0,v1,v2,v3
         expect clock now>5999ms now<9s",
    );
}

#[test]
fn a_batch_holds_batch_size_bytes() {
    play(
        &[ORDERS, SHOP],
        "hold replication
         shop send orders v count=4 size=5KiB
         expect orders-0 values=v0,v1,v2
         allow replication
         expect orders-0 hw=4",
    );
}

#[test]
fn librdkafka_batches_are_larger() {
    play(
        &[ORDERS, SHOP, "client = 'librdkafka'"],
        "hold replication
         shop send orders v count=4 size=5KiB
         expect orders-0 leo=4",
    );
}

#[test]
fn librdkafka_also_counts_the_records_of_a_batch() {
    play(
        &[ORDERS, SHOP, "client = 'librdkafka'\nbatch.num.messages = 2"],
        "hold replication
         shop send orders a b c
         expect orders-0 values=a,b",
    );
}

#[test]
fn a_value_larger_than_a_batch_goes_alone() {
    play(
        &[ORDERS, SHOP],
        "hold replication
         shop send orders a b size=20KiB
         expect orders-0 values=a",
    );
}

#[test]
fn a_batch_lingers_from_its_first_record() {
    play(
        &[ORDERS, SHOP, "linger.ms = 10000"],
        "shop send orders a flush=false
         wait 6s
         shop send orders b flush=false
         expect orders-0 leo=0
         expect shop pending=a,b
         wait until orders-0 leo=2
         expect clock now>9999ms now<10100ms",
    );
}

#[test]
fn a_full_batch_does_not_linger() {
    play(
        &[ORDERS, SHOP, "linger.ms = 10000"],
        "shop send orders a b size=10KiB flush=false
         wait 1s
         expect shop acked=a pending=b",
    );
}

#[test]
fn flush_and_close_end_the_linger() {
    play(
        &[ORDERS, SHOP, "linger.ms = 10000"],
        "shop send orders a flush=false
         shop flush
         expect shop acked=a
         shop send orders b flush=false
         shop stop
         expect orders-0 values=a,b
         expect clock now<5s",
    );
}

#[test]
fn a_crash_loses_the_buffer() {
    play(
        &[ORDERS, SHOP, "linger.ms = 10000"],
        "shop send orders a flush=false
         shop crash
         wait 1m
         expect orders-0 leo=0
         expect shop acked=none",
    );
}

#[test]
fn five_requests_may_be_in_flight() {
    play(
        &[ORDERS, SHOP],
        "hold responses shop Produce
         shop send orders v count=7 size=10KiB
         expect orders-0 leo=5
         expect shop acked=none pending.count=7
         allow responses
         expect shop acked=v0,v1,v2,v3,v4,v5,v6",
    );
}

#[test]
fn the_in_flight_limit_can_be_lowered() {
    play(
        &[ORDERS, SHOP, "max.in.flight.requests.per.connection = 1"],
        "hold responses shop
         shop send orders a
         shop send orders b
         expect orders-0 values=a",
    );
}

#[test]
fn keyless_records_stick_to_one_partition() {
    play(
        &[ORDERS, "partitions = 3", SHOP],
        "shop send orders v count=5
         shop send orders w count=5
         expect orders spread=0,0,10",
    );
}

#[test]
fn a_named_partition_beats_the_key() {
    play(
        &[ORDERS, "partitions = 6", SHOP],
        "shop send orders-1 a key=abc
         expect orders-1 values=a",
    );
}

/// Each key with its partition of six under murmur2 and under CRC32.
///
/// The keys are those of Kafka's `UtilsTest` and librdkafka's own unit test.
const KEYS: [(&str, u32, u32); 9] = [
    ("21", 0, 4),
    ("foobar", 0, 5),
    ("a-little-bit-long-string", 2, 0),
    ("a-little-bit-longer-string", 5, 2),
    ("lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8", 5, 1),
    ("abc", 3, 0),
    ("kafka", 4, 5),
    ("1234", 0, 1),
    ("4", 1, 4),
];

#[track_caller]
fn assert_lands(settings: &str, key: &str, partition: u32) {
    let script = format!("shop send orders v key='{key}'\nexpect orders-{partition} values=v");
    play(&[ORDERS, "partitions = 6", SHOP, settings], &script);
}

#[test]
fn java_hashes_keys_with_murmur2() {
    for (key, murmur2, _) in KEYS {
        assert_lands("", key, murmur2);
    }
    assert_lands("", "", 3);
}

#[test]
fn librdkafka_hashes_keys_with_crc32_unless_told_to_match_java() {
    for (key, murmur2, crc32) in KEYS {
        assert_lands("client = 'librdkafka'", key, crc32);
        assert_lands("client = 'librdkafka'\npartitioner = 'murmur2_random'", key, murmur2);
    }
}
