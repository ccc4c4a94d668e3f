//! Puts a file's parts together: its steps, its prose sections and a run for each variant.

use super::chart;
use super::document::{self, Part};
use super::front_matter::Entry;
use super::meta::{self, Meta};
use super::pointing::{self, Lead};
use super::prose::Prose;
use super::question;
use super::releases;
use super::run::{Expectation, Line, Run, Scenario, Section, Step, Variant};
use super::script::{Script, Statement};
use super::tables::Kind;
use super::tables::{self, Table};
use super::words::{self, Word};
use super::{clusters, front_matter, remarks, secrets, strays};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, check_visible};
use crate::kafka::Release;
use crate::kafka::limits;
use crate::kafka::verbs::ScriptVerb;

const GUARDED: &str = "Its mirror has the check for gaps that apache/kafka pull request 22248 proposed. That check is not part of Kafka.";

const MIXED: &str = "Its clusters are of two releases, and a replay runs only one.";

/// The scenario in `text`, or nothing if there is an error among what it adds to `found`.
pub fn parse(text: &str, found: &mut Diagnostics) -> Option<Scenario> {
    parse_on(text, None, found)
}

/// The same with every cluster on a release, if one is given. A variant's own `version` still counts.
pub fn parse_on(text: &str, release: Option<Release>, found: &mut Diagnostics) -> Option<Scenario> {
    let scenario = assemble(text, release, found);
    secrets::warn(text, found);
    found.explain_invisible(text);
    scenario
}

fn assemble(text: &str, release: Option<Release>, found: &mut Diagnostics) -> Option<Scenario> {
    let (entries, body) = found.keep(front_matter::split(text))?;
    let meta = Meta::read(&entries, found);
    let mut tables = tables::read(&entries, found);
    for entry in tables.iter().flat_map(|table| &table.entries) {
        found.keep(check_visible(text, entry.span));
    }
    // Each use of a name that such a table holds would be one more error, and bury the cause.
    if entries.iter().any(meta::is_lost_table) {
        return None;
    }
    release.into_iter().for_each(|release| releases::impose(&mut tables, release));
    let parts = document::parts(text, body, found)?;
    let Some(outline) = Outline::of(text, &parts, found) else {
        // A script that is not played may be why there is no step.
        let setups = clusters::read(&tables, &[], &mut Diagnostics::default());
        strays::check(text, &parts, &setups, found);
        return None;
    };
    let file = File { text, tables, steps: &outline.steps, meta: &meta };

    let base = file.run(None, found);
    strays::check(text, &parts, &base.setups, found);
    let mut prose = |part: &Part| Prose::read(text, &part.events, &base.setups, found);
    let introduction = prose(&parts[0]);
    let section = |part: &&Part| Section {
        id: part.id.clone(),
        title: part.title.clone(),
        prose: prose(part),
    };
    let sections = outline.sections.iter().map(section).collect();

    let mut runs = vec![base];
    if found.is_overflowing() {
        return None;
    }
    for variant in &outline.variants {
        let mut own = Diagnostics::default();
        let run = file.run(Some(variant), &mut own);
        // On another release than its author's, a variant that needs what that lacks is left out.
        if release.is_none() || !own.has_errors() {
            found.extend(own.into_sorted());
            runs.push(run);
        }
    }
    if let Some(entry) = entries.iter().find(|entry| entry.key == "model-only") {
        let excused = excuse_from_checks(entry, &mut runs);
        found.keep(excused.or_else(|error| release.map(drop).ok_or(error)));
    }
    (!found.has_errors()).then_some(Scenario { meta, introduction, sections, runs })
}

/// Reads `model-only`: one reason for every run, or a table of reasons by variant.
fn excuse_from_checks(entry: &Entry, runs: &mut [Run]) -> Result<(), Diagnostic> {
    let reason = |entry: &Entry| match entry.text()?.trim() {
        "" | "true" | "false" => Err(entry.takes("the reason, as a sentence for the page to show")),
        reason => Ok(Some(reason.to_owned())),
    };
    let Ok(by_variant) = entry.table() else {
        let reason = reason(entry)?;
        runs.iter_mut().for_each(|run| run.model_only.clone_from(&reason));
        return Ok(());
    };
    for entry in by_variant {
        let index = runs.iter().position(|run| run.variant_id() == Some(&entry.key));
        let known = runs.iter().filter_map(Run::variant_id);
        let index = index
            .ok_or_else(|| Diagnostic::unknown(entry.key_span, "variant", &entry.key, known))?;
        runs[index].model_only = reason(entry)?;
    }
    Ok(())
}

/// The `##` sections by what they are.
#[derive(Default)]
struct Outline<'a> {
    steps: Vec<&'a Part>,
    variants: Vec<&'a Part>,
    sections: Vec<&'a Part>,
}

impl<'a> Outline<'a> {
    fn of(text: &str, parts: &'a [Part], found: &mut Diagnostics) -> Option<Outline<'a>> {
        if let Some(block) = parts[0].block {
            found.push(
                Diagnostic::error(block, "this `kafka` block is in no step")
                    .hint("put a `## ` heading above it"),
            );
        }
        let mut outline = Outline::default();
        for part in &parts[1..] {
            found.keep(check_heading(text, part));
            match (part.has_class("variant"), part.block) {
                (true, _) => outline.variants.push(part),
                (false, Some(_)) => outline.steps.push(part),
                (false, None) => outline.sections.push(part),
            }
        }
        let mut keys = outline.steps.iter().filter(|step| step.has_class("key"));
        if let (Some(first), Some(second)) = (keys.next(), keys.next()) {
            found.push(
                Diagnostic::error(second.span, "two steps are marked `.key`")
                    .related(first.span, "the first")
                    .hint("one step carries the lesson"),
            );
        }
        let error = match (outline.steps.get(limits::STEPS), outline.variants.get(limits::VARIANTS))
        {
            (Some(step), _) => Diagnostic::past_limit(step.span, limits::STEPS, "steps"),
            (_, Some(variant)) => {
                Diagnostic::past_limit(variant.span, limits::VARIANTS, "variants")
            }
            _ if outline.steps.is_empty() => {
                Diagnostic::error((0..0).into(), "this scenario has no steps")
                    .hint("a step is a `## ` section with a fenced `kafka` block")
            }
            _ => return Some(outline),
        };
        found.push(error);
        None
    }
}

fn check_heading(text: &str, part: &Part) -> Result<(), Diagnostic> {
    let error = |message: &str, hint: &str| Err(Diagnostic::error(part.span, message).hint(hint));
    if let Some(class) = part.classes.iter().find(|class| !Part::CLASSES.contains(&class.as_str()))
    {
        return Err(Diagnostic::unknown(part.span, "class", class, Part::CLASSES));
    }
    let is_variant = part.has_class("variant");
    let belongs = |key: &str| key == "show" || (key == "from" && is_variant);
    if let Some((key, _)) = part.attributes.iter().find(|(key, _)| !belongs(key)) {
        let hint = "braces after a heading take `#id`, `.key`, `.sequence`, `show=PICTURE`, `.variant` and, in a variant, `from=STEP` and `.same-titles`";
        return error(&format!("`{key}` does not belong in this heading"), hint);
    }
    if ["{#", "{.key", "{.variant", "{show="].iter().any(|opening| part.title.contains(opening)) {
        let line = text[part.span.start..].lines().next().unwrap_or_default();
        let close = line.rfind('}').map_or(0, |close| close + 1);
        let after = Span::from(close..line.len()).shifted(part.span.start);
        let span =
            if line[close..].trim().is_empty() && close < line.len() { after } else { part.span };
        return Err(Diagnostic::error(span, "these braces are not at the end of the heading")
            .hint("put `{#id .class}` last, in one pair of braces"));
    }
    if part.title.is_empty() {
        return error("this heading has no words", "give the section a title");
    }
    if !(part.classes.is_empty() && part.attributes.is_empty()) && part.block.is_none() {
        return error("this section has no `kafka` block", "a step or variant needs one");
    }
    if !is_variant && part.has_class("same-titles") {
        return error("`.same-titles` is only for a variant", "add `.variant`, or remove it");
    }
    if is_variant && part.has_class("key") {
        return error("a variant cannot be the key step", "put `.key` on one of the steps");
    }
    Ok(())
}

struct File<'a> {
    text: &'a str,
    tables: Vec<Table>,
    steps: &'a [&'a Part],
    meta: &'a Meta,
}

impl File<'_> {
    fn run(&self, variant: Option<&Part>, found: &mut Diagnostics) -> Run {
        let mut own_lines = variant.map(|part| self.lines(part, found)).unwrap_or_default();
        let is_change = |words: &&Vec<Word>| words[0].items[0].is(ScriptVerb::With.name());
        let changes: Vec<_> =
            own_lines.drain(..own_lines.iter().take_while(is_change).count()).collect();
        let mut tables = self.tables.clone();
        for words in &changes {
            found.keep(tables::change(&mut tables, &words[1..], words[0].span));
        }

        let shared =
            variant.and_then(|part| found.keep(self.steps_before(part))).unwrap_or(self.steps);
        let shared_lines: Vec<_> = shared.iter().map(|part| self.lines(part, found)).collect();
        let lines = || shared_lines.iter().flatten().chain(&own_lines);
        let created: Vec<_> = lines().filter_map(|words| clusters::created_topic(words)).collect();
        let is_broker =
            |name: &str| tables.iter().any(|it| it.kind == Kind::Broker && it.name == name);
        let moves_replicas =
            lines().filter_map(|words| words[0].items[0].text.rsplit('/').next()).any(|actor| {
                ["admin", "rack"].contains(&actor)
                    || actor.starts_with("broker-")
                    || is_broker(actor)
            });
        let mut setups = clusters::read(&tables, &created, found);
        let mut reader = Script {
            setups: &mut setups,
            budget: Default::default(),
            found,
            moves_replicas,
            clock: self.meta.clock,
        };
        let mut steps: Vec<Step> = Vec::new();
        for (part, lines) in shared.iter().zip(&shared_lines) {
            let start = steps.last().map_or(0, Step::end);
            let mut step = self.step(part, lines, start, changes.is_empty(), &mut reader);
            step.key &= variant.is_none();
            step.question.take_if(|_| variant.is_some());
            steps.push(step);
        }
        if let Some(part) = variant {
            let start = steps.last().map_or(0, Step::end);
            steps.push(Step { key: true, ..self.step(part, &own_lines, start, true, &mut reader) });
        }

        let written = |words: &Vec<Word>| {
            let words: Vec<&str> =
                words[1..].iter().map(|word| &self.text[word.span.range()]).collect();
            secrets::publishable_line(&words.join(" "))
        };
        let changes = changes.iter().map(written).collect();
        let variant = variant.map(|part| Variant {
            id: part.id.clone(),
            title: part.title.clone(),
            changes,
            keeps_titles: part.has_class("same-titles"),
        });
        let is_guarded =
            setups.iter().flat_map(|setup| setup.mirrors()).any(|(_, route)| route.guard);
        let is_mixed = setups.iter().any(|it| it.cluster.release != setups[0].cluster.release);
        Run {
            variant,
            setups,
            steps,
            show: self.meta.show,
            is_basic: self.meta.is_basic,
            clock: self.meta.clock,
            model_only: is_guarded
                .then_some(GUARDED)
                .or(is_mixed.then_some(MIXED))
                .map(str::to_owned),
        }
    }

    fn steps_before(&self, variant: &Part) -> Result<&[&Part], Diagnostic> {
        let Some((_, from)) = variant.attributes.iter().find(|(key, _)| key == "from") else {
            return Ok(self.steps);
        };
        let from = from.trim_matches(['"', '\'']);
        let known = self.steps.iter().map(|step| &step.id);
        let index = self.steps.iter().position(|step| step.id == from);
        Ok(&self.steps
            [..index.ok_or_else(|| Diagnostic::unknown(variant.span, "step", from, known))?])
    }

    /// The words of each line that has any.
    fn lines(&self, part: &Part, found: &mut Diagnostics) -> Vec<Vec<Word>> {
        let split = |line: &Span| {
            let words = found.keep(words::split_line(self.text, *line))?;
            found.keep(remarks::check(self.text, *line, &words));
            found.keep(check_visible(self.text, words.first()?.span.to(words.last()?.span)));
            Some(words)
        };
        part.lines.iter().filter_map(split).collect()
    }

    /// Reads a step. Unless it runs `as_written`, its prose and expectations no longer apply.
    fn step(
        &self,
        part: &Part,
        lines: &[Vec<Word>],
        start: usize,
        as_written: bool,
        reader: &mut Script,
    ) -> Step {
        let (pointers, lines): (Vec<_>, Vec<_>) =
            lines.iter().partition(|words| pointing::is_pointer(words, reader.setups));
        let (asked, lines): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(|words| question::is_part(words, reader.setups));
        let applies =
            |line: &&str| as_written || ScriptVerb::opening(line) != Some(ScriptVerb::Expect);
        let is_played = |line: &&Span| {
            !pointers
                .iter()
                .take(1)
                .chain(&asked)
                .any(|words| line.range().contains(&words[0].span.start))
        };
        let script = part.lines.iter().filter(is_played).map(|line| self.text[line.range()].trim());
        let show = part.attributes.iter().find(|(key, _)| key == "show");
        let mut step = Step {
            chart: Vec::new(),
            id: part.id.clone(),
            title: part.title.clone(),
            span: part.span,
            key: part.has_class("key"),
            sequence: part.has_class("sequence"),
            prose: None,
            pointer: None,
            question: None,
            show: show.and_then(|(_, name)| reader.found.keep(Lead::read(name, part.span))),
            script: script
                .filter(|line| !line.is_empty())
                .filter(applies)
                .map(secrets::publishable_line)
                .collect(),
            actions: Vec::new(),
            expectations: Vec::new(),
            start,
        };
        for words in lines
            .iter()
            .filter(|words| as_written || !words[0].items[0].is(ScriptVerb::Expect.name()))
        {
            let span = words[0].span.to(words[words.len() - 1].span);
            let statement = reader.statement(words);
            match reader.found.keep(statement) {
                Some((_, Statement::Action(..))) if step.end() == limits::ACTIONS => {
                    reader.found.push(Diagnostic::past_limit(span, limits::ACTIONS, "actions"));
                    break;
                }
                Some((cluster, Statement::Action(verb, action))) => {
                    step.actions.push(Line { span, verb, action, cluster })
                }
                Some((_, Statement::Expect(assertions))) => {
                    let after = step.end();
                    let expectation = |(span, assertion)| Expectation { span, after, assertion };
                    step.expectations.extend(assertions.into_iter().map(expectation));
                }
                None => {}
            }
        }
        // A variant's changes may have taken away what an earlier step charts.
        let mut unheard = Diagnostics::default();
        let found = if as_written { &mut *reader.found } else { &mut unheard };
        let events;
        (step.chart, events) = chart::take(self.text, &part.events, reader.setups, found);
        if as_written {
            step.prose = Some(Prose::read(self.text, &events, reader.setups, reader.found));
            step.pointer = pointing::of_step(self.text, &pointers, reader.setups, reader.found);
            step.question = question::of_step(self.text, &asked, reader.setups, reader.found);
        }
        step
    }
}
