//! Seeded random scripts in which the members of a share group compete, stall and fail.

use proptest::prelude::*;
use stepmark::BuildOptions;

use crate::html::assert_sound;
use crate::random::{config, filled, lines_of, playable};
use crate::site::Site;

const LINES: &[&str] = &[
    "shop send {jobs|jobs-0} {a|b c d|v count=60}",
    "pay begin\npay send jobs-0 t\npay {commit|abort}",
    "{ann|bob} poll",
    "ann poll\nann {accept|release|reject|renew} jobs-0 {0|1|0-2}",
    "ann {accept|release|reject|renew} jobs-0 {0|1|2|3}",
    "{ann|bob} {process|commit|stall|resume|stop|crash|start}",
    "broker-{1|2} {stop|crash|start|isolate|rejoin}",
    "admin delete-records jobs-0 before={1|3}",
    "admin reset-offsets workers jobs-0 to={earliest|latest}",
    "wait {1s|20s|35s|2m}",
];

const SETUP: &str = "[topics.jobs]\npartitions = {1|2}\nrecords = {0|4}
[producers.shop]
[producers.pay]\ntransactional.id = 'pay'
[groups.workers]\nshare.auto.offset.reset = 'earliest'\nshare.partition.max.record.locks = 100
share.delivery.count.limit = {2|5}\nshare.isolation.level = {'read_committed'|'read_uncommitted'}
[share-consumers.ann]\ntopics = ['jobs']\ngroup.id = 'workers'\nshare.acknowledgement.mode = 'explicit'
[share-consumers.bob]\ntopics = ['jobs']\ngroup.id = 'workers'\nmax.poll.records = {2|500}
share.acquire.mode = {'batch_optimized'|'record_limit'}";

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn any_faults_keep_the_laws_and_can_be_drawn(setup in filled(SETUP), lines in lines_of(LINES.to_vec())) {
        let site = Site::with(&playable(&setup, &lines)?);
        stepmark::build(&site.path(""), &BuildOptions::default()).unwrap();
        assert_sound(&site.output());
    }
}
