//! Finds the values that timing decides, by playing a run as early and as late as it could go.

use std::collections::{BTreeMap, BTreeSet};

use super::agreement;
use super::agreement::Tolerance;
use crate::diagnostic::Diagnostic;
use crate::engine::{self, Cause, Chance, Lean, Leaning};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Field, Query, Subject, Value, words};
use crate::scenario::{Action, Run};
use crate::small::{SmallMap, SmallSet};
use crate::trace::{Reading, Snapshot};
use crate::trace::{TimerEnd, Trace};

const LEANS: [Lean; 2] = [Lean::Early, Lean::Late];

/// The seconds by which a wait is lengthened, until it settles a value.
const LONGER: [u64; 14] = [1, 2, 3, 5, 10, 15, 20, 30, 60, 120, 300, 600, 1800, 3600];

/// How many partitions a keyless record is tried in, which reaches as many leaders.
const KEYLESS_TRIES: u32 = 4;

/// A number that timing moves by less than this much steady traffic is not in doubt.
const SWAY: Duration = Duration::seconds(20);
/// A run whose logs hold more runs of records is too long to play once for each cause.
const MOST_RUNS_RETRIED: usize = 300;

/// What chance decides in one run.
#[derive(Debug, Default)]
pub struct Luck {
    /// By how many actions came before.
    values: SmallMap<usize, SmallSet<Query>>,
    /// The first doubt that each cause brings.
    doubts: Vec<Doubt>,
    /// How far timing moves the numbers that follow steady traffic, where that is not far.
    sways: BTreeMap<(usize, Query), u64>,
    is_long: bool,
    /// The fields whose luck no change to the script could remove, and that get no warning.
    unavoidable: Vec<Field>,
}

#[derive(Debug)]
struct Doubt {
    /// How many actions came before.
    after: usize,
    /// Absent if the time that lines take decides through no timer, such as by a segment's age.
    cause: Option<Cause>,
    query: Query,
    shown: Value,
    other: Value,
}

/// A value that another timing changes, as it is shown and as it would be.
type Changes = SmallMap<(usize, Query), (Value, Value)>;

impl Luck {
    pub fn of(run: &Run, trace: &Trace) -> Luck {
        let mut luck = Luck::default();
        let has_timers = trace.histories.iter().any(|history| !history.timers.all.is_empty());
        if !has_timers && !run.has_traffic() && trace.time(run.actions().count()).0 < 1000 {
            return luck;
        }
        let ends = trace.clusters.iter().flat_map(|states| states.last());
        let logs = ends.flat_map(|end| end.partitions.values()).map(|view| view.log.records.len());
        luck.is_long = run.has_traffic() && logs.sum::<usize>() > MOST_RUNS_RETRIED;
        // Nothing orders the brokers of a rack, or a group's first commit among steady records.
        if run.actions().any(|line| matches!(line.action, Action::Rack(..))) {
            luck.unavoidable.extend([Field::Elr, Field::LeaderEpoch]);
        }
        luck.unavoidable.extend(run.has_traffic().then_some(Field::Lag));
        for lean in LEANS {
            let play = |causes| {
                engine::run_by(run, Chance { lean: Some(lean), causes, ..Chance::default() })
            };
            let all = play(Leaning::All);
            let Some(parting) = parting(trace, &all) else { continue };
            let (decided, swayed) = split_changes(run, (trace, &all), parting);
            for (key, (shown, other)) in swayed {
                let sway = luck.sways.entry(key).or_default();
                *sway = agreement::distance(&shown, &other).unwrap_or(0).max(*sway);
            }
            // Only a warning needs a cause.
            if decided.keys().any(|(_, query)| !is_minor(query)) && !luck.is_long {
                let changes = |other: &Trace| split_changes(run, (trace, other), parting).0;
                let by_lines = play(Leaning::None);
                let timer = |after| overtaken(trace, &by_lines, after).map(Cause::Timer);
                let of_lines = changes(&by_lines);
                luck.add(&of_lines, timer);
                // Each cause takes a run, which is wasted if together they add nothing.
                let is_explained = of_lines.iter().eq(decided.iter());
                for cause in Cause::all().filter(|_| !is_explained) {
                    luck.add(&changes(&play(Leaning::Only(cause))), |_| Some(cause));
                }
            }
            luck.add(&decided, |_| None);
        }
        luck.doubts.sort_by_key(|doubt| doubt.after);
        luck
    }

    pub fn sway(&self, after: usize, query: &Query) -> u64 {
        self.sways.get(&(after, query.clone())).copied().unwrap_or(0)
    }

    pub fn decides(&self, after: usize, query: &Query) -> bool {
        let decided = self.values.get(&after);
        // A record is in doubt wherever its log's records are.
        let id = query.subject.partition().filter(|_| matches!(query.subject, Subject::Record(..)));
        let of_log = id.map(|id| Query {
            subject: Subject::Partition(id.clone()),
            field: Field::Values,
            ..query.clone()
        });
        decided.is_some_and(|all| all.contains(query) || of_log.is_some_and(|it| all.contains(&it)))
    }

    fn add(&mut self, changes: &Changes, cause: impl Fn(usize) -> Option<Cause>) {
        let new =
            changes.iter().filter(|((at, query), _)| !self.decides(*at, query) && !is_minor(query));
        let is_unavoidable = |query: &Query| self.unavoidable.contains(&query.field);
        let new = new.filter(|((_, query), _)| !is_unavoidable(query));
        // Others mostly follow from these.
        const TELLING: [Field; 6] = [
            Field::Leader,
            Field::Isr,
            Field::Members,
            Field::Transaction,
            Field::Acked,
            Field::Values,
        ];
        let first = new.min_by_key(|((after, query), _)| (*after, !TELLING.contains(&query.field)));
        if let Some(((after, query), (shown, other))) = first {
            let (after, cause) = (*after, cause(*after));
            let is_known = |doubt: &Doubt| doubt.after == after || doubt.cause == cause;
            if !self.doubts.iter().any(is_known) {
                let (query, shown, other) = (query.clone(), shown.clone(), other.clone());
                self.doubts.push(Doubt { after, cause, query, shown, other });
            }
        }
        for (after, query) in changes.keys() {
            self.values.entry(*after).or_default().insert(Query { count: false, ..query.clone() });
        }
    }

    /// What the first value in doubt hangs on, in words.
    pub fn first_cause(&self) -> Option<String> {
        self.doubts.first().map(|doubt| describe(doubt.cause))
    }

    pub fn warnings<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Diagnostic> + 'a {
        self.doubts.iter().filter_map(|doubt| doubt.warning(run, self.is_long))
    }
}

impl Doubt {
    fn warning(&self, run: &Run, is_long: bool) -> Option<Diagnostic> {
        let Doubt { after, cause, query, shown, other } = self;
        let line = run.actions().nth(after.checked_sub(1)?)?;
        let cause = describe(*cause);
        let [shown, other] = [shown, other].map(|value| words::clip(&value.to_string(), 60));
        let pause = if is_long { None } else { self.settling_pause(run) };
        let remedy = match (pause, &line.action) {
            (None, _) if is_long => "a longer wait here may settle it".to_owned(),
            (Some(more), Action::Wait(wait)) => {
                format!("`wait {}` would settle it", Duration(wait.0 + more.0))
            }
            (Some(more), _) => format!("`wait {more}` before this line would settle it"),
            (None, _) => "no wait here settles it, so change what leads up to it".to_owned(),
        };
        let hint = format!(
            "it hangs on {cause}; {remedy}\nuntil then the page teaches luck, and `verify` does not compare the value"
        );
        let message =
            format!("timing decides `{query}` here: it is `{shown}`, and can be `{other}`");
        Some(Diagnostic::warning(line.span, message).hint(hint))
    }

    /// The shortest wait before its line after which that line ends the same either way.
    fn settling_pause(&self, run: &Run) -> Option<Duration> {
        LONGER.map(Duration::seconds).into_iter().find(|more| {
            let chance = Chance { pause: Some((self.after - 1, *more)), ..Chance::default() };
            let usual = engine::run_by(run, chance);
            let is_settled = |lean| {
                let other = engine::run_by(run, Chance { lean: Some(lean), ..chance });
                let mut changed = split_changes(run, (&usual, &other), self.after).0.into_keys();
                changed.all(|(after, query)| after != self.after || is_minor(&query))
            };
            usual.clusters[0].len() > self.after && LEANS.into_iter().all(is_settled)
        })
    }
}

fn describe(cause: Option<Cause>) -> String {
    let fixed = match cause {
        Some(Cause::Timer(timer)) => return format!("the moment at which `{timer}` runs out"),
        Some(Cause::LastHeartbeat) => "which of two brokers that fail together is fenced first",
        Some(Cause::RackOrder) => "which broker of a rack the controller hears from first",
        Some(Cause::Connections) => "which brokers a client is connected to, for its metadata",
        Some(Cause::ShareRotation) => "which partition a leader serves first in a share fetch",
        Some(Cause::DrainOrder) => "whether a record sent outside a transaction holds up others",
        Some(Cause::JoinRetry) => "the moment at which librdkafka next tries to join",
        Some(Cause::LeaderSearch) => "the moment at which a producer next asks who leads",
        Some(Cause::TimeoutRace) => {
            "whether a write times out first at the client or at the broker"
        }
        Some(Cause::PatternRefresh) => "the moment at which a coordinator next resolves a pattern",
        None => "how long the lines before it take",
    };
    fixed.to_owned()
}

/// Any run with auto-commit has moments at which its offsets can go either way, a batch's size
/// hangs on its timestamps, and a retry may meet another code. They matter once another value follows from them, which is then told.
pub fn is_minor(query: &Query) -> bool {
    let is_committed = matches!(query.field, Field::Committed | Field::Lag);
    matches!(query.field, Field::Bytes | Field::Response)
        || query.is_derived()
        || (is_committed && matches!(query.subject, Subject::GroupPartition(..)))
}

/// The values that another partition for a keyless record changes, such as when a broker is down.
pub fn scattered(run: &Run, trace: &Trace) -> SmallSet<(usize, Query)> {
    let shifted =
        |keyless_shift| engine::run_by(run, Chance { keyless_shift, ..Chance::default() });
    (1..KEYLESS_TRIES).flat_map(|shift| changes(trace, &shifted(shift), 1).into_keys()).collect()
}

/// The first line after which two traces may differ. They go alike for as long as each line has as
/// many events, bytes and untold deliveries and the same ELRs and SPEOs, which is far quicker to
/// tell than their values.
fn parting(trace: &Trace, other: &Trace) -> Option<usize> {
    let outline = |trace: &Trace, after: usize| {
        let logs = Vec::from_iter(
            trace.clusters.iter().flat_map(|states| states[after].partitions.values()),
        );
        let bytes: usize = logs.iter().map(|view| view.log.bytes()).sum();
        let eligible = Vec::from_iter(logs.iter().flat_map(|view| view.elr.clone()));
        let consumers = trace.clusters.iter().flat_map(|states| states[after].consumers.values());
        let untold = consumers.filter(|view| view.rate.is_some() && !view.handling.has_steady);
        let progress = Vec::from_iter(untold.map(|view| {
            let last = view.received.back().map(|it| it.record.partition.clone());
            (view.received.len(), view.processed.len(), last)
        }));
        let shares = trace.clusters.iter().flat_map(|states| states[after].shares.values());
        let ends = Vec::from_iter(shares.map(|view| view.window.end));
        (trace.events_between(after - 1, after).len(), bytes, eligible, progress, ends)
    };
    (1..shared_lines(trace, other)).find(|after| outline(trace, *after) != outline(other, *after))
}

fn shared_lines(trace: &Trace, other: &Trace) -> usize {
    trace.clusters[0].len().min(other.clusters[0].len())
}

/// The values that another timing decides, and the numbers that it only sways.
fn split_changes(run: &Run, (trace, other): (&Trace, &Trace), from: usize) -> (Changes, Changes) {
    let mut traffic = Tolerance::default();
    run.actions().for_each(|line| traffic.follow(&line.action, &run.setups[line.cluster]));
    let most = traffic.moved_in(SWAY);
    changes(trace, other, from).into_iter().partition(|((_, query), (shown, other))| {
        !query.follows_traffic() || agreement::distance(shown, other).is_none_or(|far| far > most)
    })
}

fn changes(trace: &Trace, other: &Trace, from: usize) -> Changes {
    let (mut changes, mut equal) = (Changes::new(), BTreeSet::new());
    for after in from..shared_lines(trace, other) {
        let were_equal = std::mem::take(&mut equal);
        for (own, theirs) in trace.clusters.iter().zip(&other.clusters) {
            let asked =
                [own, theirs].map(|it| agreement::queries(&it[after - 1], &it[after], false));
            for mut query in SmallSet::from_iter(asked.into_iter().flatten()) {
                if own[after].has_traffic {
                    let states = [&own[after], &theirs[after]];
                    if states.iter().any(|now| agreement::is_cut_by_timing(&query, now)) {
                        continue;
                    }
                    let is_tally =
                        |now: &&Snapshot| matches!(now.peek(&query, now), Reading::Tally(_));
                    query.count = states.iter().any(is_tally);
                }
                let lines = [own, theirs].map(|it| &it[after - 1..=after]);
                if !(were_equal.contains(&query) && is_list_that_changes_alike(&query, lines)) {
                    let [shown, other] = lines.map(|it| agreement::read(&it[1], &query, &it[0]));
                    if shown != other {
                        changes.insert((after, query), (shown, other));
                        continue;
                    }
                }
                equal.extend(query.holds().is_list().then_some(query));
            }
        }
    }
    changes
}

/// Each of `lines` has a trace's snapshots before and after one. Reading whole lists at every line
/// would take the square of a run's length.
fn is_list_that_changes_alike(query: &Query, lines: [&[Snapshot]; 2]) -> bool {
    match lines.map(|line| [0, 1].map(|nth| line[nth].peek(query, &line[0]))) {
        [[Reading::List(old), Reading::List(new)], [Reading::List(was), Reading::List(is)]] => {
            new.has_changed_like(old, [was, is])
        }
        _ => false,
    }
}

/// The last timer that, by this line, has fired in one trace and not in the other.
fn overtaken(trace: &Trace, other: &Trace, after: usize) -> Option<Setting> {
    let fired = |trace: &Trace| {
        let timers = trace.histories.iter().flat_map(|history| &history.timers.all);
        let ends = timers.filter_map(|timer| Some((timer.end?, timer.setting)));
        let fired = ends.filter(|((at, end), _)| *end == TimerEnd::Fired && at.snapshot <= after);
        fired.map(|((at, _), setting)| (at.snapshot, setting.key(), setting)).collect::<Vec<_>>()
    };
    let (own, theirs) = (fired(trace), fired(other));
    let lone = own.iter().chain(&theirs).filter(|it| own.contains(it) != theirs.contains(it));
    let weight = |(line, key, setting): &&(usize, &'static str, Setting)| {
        (*setting != Setting::AutoCommitIntervalMs, *line, *key)
    };
    lone.max_by_key(weight).map(|(_, _, setting)| *setting)
}
