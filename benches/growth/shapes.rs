//! Scenarios of any size. Each grows in one way, and at ten times its size is near a limit.

pub struct Shape {
    pub name: &'static str,
    pub size: usize,
    pub text: fn(usize) -> String,
}

const fn shape(name: &'static str, size: usize, text: fn(usize) -> String) -> Shape {
    Shape { name, size, text }
}

pub const SHAPES: [Shape; 21] = [
    shape("sends", 20, |n| steps(LOG, n, "p send t v@_ count=500")),
    shape("small-steps", 20, |n| steps(&member(), n, "p send t v@\nc poll\nc process\nc commit")),
    shape("records", 500, |n| steps(&member(), 20, &format!("p send t v@_ count={n}\nc poll"))),
    shape("polls", 20, |n| {
        steps(&member(), n, "p send t v@_ count=500\nc poll\nc process\nc commit")
    }),
    shape("groups", 20, groups),
    shape("share-groups", 20, share_groups),
    shape("transactions", 20, transactions),
    shape("aborts", 20, aborts),
    shape("compaction", 20, compaction),
    shape("retention", 20, retention),
    shape("elections", 20, elections),
    shape("mirrors", 20, |n| steps(MIRROR, n, "p send t v@_ count=450")),
    shape("stopped-mirror", 20, stopped_mirror),
    shape("paced", 2000, |n| {
        steps(&member(), 1, &format!("p send t v count={n} every=1s\nc poll"))
    }),
    shape("expectations", 10_000, expectations),
    shape("values-in-prose", 10_000, values_in_prose),
    shape("partitions", 25, partitions),
    shape("keys", 20, keys),
    shape("variants", 2, variants),
    shape("unanswered-retries", 24, unanswered_retries),
    shape("refused-retries", 24, refused_retries),
];

const LOG: &str = "[topics.t]\n[producers.p]\n";
const MIRROR: &str = "[clusters.east]\n[clusters.west]\n[topics.t]\ncluster = 'east'\n\
                      [producers.p]\ncluster = 'east'\n\
                      [mirrors.m]\nsource = 'east'\ntarget = 'west'\ntopics = ['t']\n";
const TWO_COORDINATORS: &str = "[cluster]\nbrokers = 2\ncoordinators = 'on-brokers'\n\
    offsets.topic.replication.factor = 2\ntransaction.state.log.replication.factor = 2\n\
    transaction.state.log.min.isr = 2\ncontrollers = 1\n";

fn consumer(name: &str) -> String {
    format!("[consumers.{name}]\ntopics = ['t']\ngroup.id = 'g'\nauto.offset.reset = 'earliest'\n")
}

fn member() -> String {
    LOG.to_owned() + &consumer("c")
}

fn scenario(tables: &str, scripts: impl Iterator<Item = String>) -> String {
    let step = |(nth, script): (usize, String)| {
        format!("## Part {nth}\n```kafka\n{}\n```\n", script.replace('@', &nth.to_string()))
    };
    format!(
        "+++\ntitle = 'Growth'\n{tables}+++\n{}",
        String::from_iter(scripts.enumerate().map(step))
    )
}

/// The same script again and again, with the step's number for each `@`.
fn steps(tables: &str, count: usize, script: &str) -> String {
    scenario(tables, (0..count).map(|_| script.to_owned()))
}

fn in_turn(tables: &str, count: usize, scripts: &[&str]) -> String {
    scenario(tables, scripts.iter().cycle().take(count).map(|script| script.to_string()))
}

fn groups(count: usize) -> String {
    let tables =
        format!("[topics.t]\npartitions = 3\n[producers.p]\n{}{}", consumer("c"), consumer("d"));
    let leave = "p send t-0 v@_ count=500\nc poll\nd poll\nd stop";
    let join = "p send t-2 v@_ count=500\nc poll\nc process\nc commit\nd start";
    in_turn(&tables, count, &[leave, join])
}

fn share_groups(count: usize) -> String {
    let tables = format!(
        "{LOG}[share-consumers.w]\ntopics = ['t']\ngroup.id = 'q'\n[groups.q]\n\
                          share.auto.offset.reset = 'earliest'\n"
    );
    steps(&tables, count, "p send t v@_ count=500\nw poll\nw process\nw commit")
}

fn transactions(count: usize) -> String {
    let tables = format!(
        "{LOG}transactional.id = 'p'\n{}isolation.level = 'read_committed'\n\
                          max.poll.records = 100\n",
        consumer("c")
    );
    steps(&tables, count, "p begin\np send t v@_ count=500\np commit\nc poll")
}

/// A consumer feeds a producer, and every other transaction aborts.
fn aborts(count: usize) -> String {
    let tables = format!(
        "[topics.t]\nrecords = {}\n[topics.out]\n[producers.p]\ntransactional.id = 'p'\n{}\
         enable.auto.commit = false\nmax.poll.records = 300\n",
        count * 150,
        consumer("c")
    );
    let abort = "c poll\np begin\np forward c out\np abort\nc seek t-0 committed";
    let commit = "c poll\np begin\np forward c out\np send-offsets c\np commit";
    in_turn(&tables, count, &[commit, abort])
}

fn compaction(count: usize) -> String {
    let tables = "[topics.t]\ncleanup.policy = 'compact'\nsegment.ms = 10000\n[producers.p]\n";
    steps(tables, count, "p send t v@_ count=500 keys=100\nwait 20s")
}

/// The log's start moves at every step, but more slowly than its end.
fn retention(count: usize) -> String {
    steps(&member(), count, "p send t v@_ count=500\nc poll\nadmin delete-records t-0 before=@")
}

fn elections(count: usize) -> String {
    let away = "p send t v@_ count=500\nc poll\nbroker-1 stop";
    let back = "p send t v@_ count=500\nc poll\nbroker-1 start\nadmin elect t-0 preferred";
    let tables = format!("[cluster]\nauto.leader.rebalance.enable = false\n{}", member());
    in_turn(&tables, count, &[away, back])
}

fn stopped_mirror(count: usize) -> String {
    steps(&format!("{MIRROR}start = false\n"), count, "p send t v@_ count=500")
}

fn expectations(records: usize) -> String {
    let expect = format!(
        "expect t-0 values.count={records} offsets.count={records}\nexpect p pending=none\n\
         expect t spread={records}\nexpect invariant no-duplicates=holds order-kept=holds\n"
    );
    steps(LOG, 1, &format!("p send t v count={records}\n{}", expect.repeat(records / 100)))
}

fn values_in_prose(records: usize) -> String {
    let prose = "{{ t-0 values }}, {{ t-0 offsets.count }} and {{ p acked }}.\n\n";
    let scripts = [format!("p send t v count={records}"), "wait 1s".to_owned()];
    scenario(LOG, scripts.into_iter()) + &prose.repeat(records / 100)
}

fn partitions(count: usize) -> String {
    let tables = format!("[topics.t]\npartitions = {count}\n[producers.p]\n{}", consumer("c"));
    steps(&tables, 20, &format!("p send t v@_ count={0} keys={0}\nc poll\nc commit", 2 * count))
}

/// Keys scatter each step's records over the partitions.
fn keys(count: usize) -> String {
    steps("[topics.t]\npartitions = 3\n[producers.p]\n", count, "p send t v@_ count=100 keys=100")
}

fn variants(count: usize) -> String {
    let variant = |nth| format!("## What if {nth}? {{.variant}}\n```kafka\np send t w{nth}\n```\n");
    steps(&member(), 20, "p send t v@_ count=100\nc poll")
        + &String::from_iter((0..count).map(variant))
}

/// With no controller to shrink the ISR, every answer waits for a follower that is cut off.
fn unanswered_retries(hours: usize) -> String {
    let tables = format!("{TWO_COORDINATORS}{LOG}transactional.id = 'x'\nstart = false\n");
    steps(&tables, 1, &format!("controller-1 crash\nbroker-2 isolate\np start\nwait {hours}h"))
}

/// The transaction's log is below its minimum ISR, while the group's takes writes.
fn refused_retries(hours: usize) -> String {
    let tables = format!("{TWO_COORDINATORS}{LOG}transactional.id = 'x'\n{}", consumer("c"));
    steps(&tables, 1, &format!("broker-2 crash\nwait 1m\np begin\np send-offsets c\nwait {hours}h"))
}
