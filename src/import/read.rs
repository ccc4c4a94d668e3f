//! Reads the output of four tools line by line, so that one file may hold several.

use std::str::FromStr;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::found::{Configs, Found};
use crate::diagnostic::{Diagnostic, Span};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static TOPIC_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|\s)((?:Adding |Removing )?[A-Z][A-Za-z]+): ?"));
static OFFSET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\w.-]+):(\d+):(\d*)$"));
static CONFIG_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:All|Dynamic|Default|Quota|SCRAM credential) c|C)onfigs for (\S+) (?:'?(.*?)'? )?are\b",
    )
});
static CONFIG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([^=\s]+)=(.*?) sensitive=(true|false)\b"));
static CHATTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^([$#>] |(Warning: )?Consumer group '.*' (has no active members|is rebalancing)|\[\d{4}-.*\] (WARN|INFO) |SLF4J|Picked up )",
    )
});

/// What the lines under a heading are of.
#[derive(Default)]
enum Section {
    #[default]
    None,
    /// With the names of its columns.
    Groups(Vec<String>),
    Topic(String),
    Broker(u32),
    Cluster,
    Other,
}

/// Why a line cannot be read.
type Flaw = String;

pub fn read(text: &str, found: &mut Found) -> Result<(), Diagnostic> {
    let (mut section, mut start) = (Section::None, 0);
    for whole in text.split('\n') {
        let (line, at) = (whole.trim(), start + whole.len() - whole.trim_start().len());
        start += whole.len() + 1;
        read_line(line, &mut section, found).map_err(|flaw| {
            Diagnostic::error(Span::from(at..at + line.len()), "cannot read this line").hint(flaw)
        })?;
    }
    Ok(())
}

fn read_line(line: &str, section: &mut Section, found: &mut Found) -> Result<(), Flaw> {
    if line.is_empty() || CHATTER.is_match(line) {
        return Ok(());
    } else if line.starts_with("Topic:") {
        return topic_line(line, found);
    } else if let Some(parts) = OFFSET.captures(line) {
        let offsets = &mut found.partition(&parts[1], number(&parts[2])?).offsets;
        offsets.extend(optional(&parts[3])?);
    } else if let Some(parts) = CONFIG_HEADING.captures(line) {
        let name = parts.get(2).map_or("", |name| name.as_str());
        *section = match &parts[1] {
            "topic" => Section::Topic(name.to_owned()),
            "broker" => Section::Broker(number(name)?),
            "brokers" => Section::Cluster,
            _ => Section::Other,
        };
        found.others += usize::from(matches!(section, Section::Other));
    } else if line.starts_with("GROUP ") || line.starts_with("GROUP\t") {
        if !line.contains("CURRENT-OFFSET") {
            return Err("this table has no offsets; run `kafka-consumer-groups.sh --describe` without `--members` or `--state`".into());
        }
        *section = Section::Groups(line.split_whitespace().map(str::to_owned).collect());
    } else {
        match (section, CONFIG.captures(line)) {
            (Section::Groups(columns), None) => group_row(line, columns, found)?,
            (Section::Other, Some(_)) => {}
            (Section::Topic(name), Some(parts)) => {
                note(&mut found.topics.entry(name.as_str().into()).or_default().configs, &parts)
            }
            (Section::Broker(id), Some(parts)) => {
                note(found.brokers.entry(*id).or_default(), &parts)
            }
            (Section::Cluster, Some(parts)) => note(&mut found.cluster_configs, &parts),
            _ => {
                return Err("it is like none that `kafka-topics.sh --describe`, `kafka-consumer-groups.sh --describe`, \
                    `kafka-get-offsets.sh` or `kafka-configs.sh --describe` prints; remove it, or restore the heading above it".into());
            }
        }
    }
    Ok(())
}

fn note(configs: &mut Configs, parts: &regex_lite::Captures) {
    if &parts[3] == "false" && &parts[2] != "null" {
        configs.insert(parts[1].to_owned(), parts[2].to_owned());
    }
}

fn number<T: FromStr>(text: &str) -> Result<T, Flaw> {
    text.parse().map_err(|_| format!("`{text}` stands where a number should"))
}

/// The tools have several ways to say that there is none.
fn optional(text: &str) -> Result<Option<i64>, Flaw> {
    let is_none = ["", "-", "none", "unknown", "N/A"].contains(&text);
    Ok((!is_none).then(|| number(text)).transpose()?.filter(|number: &i64| *number >= 0))
}

fn topic_line(line: &str, found: &mut Found) -> Result<(), Flaw> {
    let keys =
        Vec::from_iter(TOPIC_KEY.captures_iter(line).filter_map(|it| it.get(0).zip(it.get(1))));
    let get = |wanted: &str| {
        let nth = keys.iter().position(|(_, key)| key.as_str() == wanted)?;
        let end = keys.get(nth + 1).map_or(line.len(), |(next, _)| next.start());
        Some(line[keys[nth].0.end()..end].trim())
    };
    let need = |key: &str| {
        get(key)
            .ok_or_else(|| format!("it has no `{key}:`, so it may have been cut short or wrapped"))
    };
    let ids = |list: &str| {
        list.split(',').filter(|id| !id.is_empty()).map(number).collect::<Result<Vec<u32>, _>>()
    };
    let name = need("Topic")?;
    if let Some(count) = get("PartitionCount") {
        let topic = found.topics.entry(name.into()).or_default();
        topic.count = topic.count.max(number(count)?);
        topic.configs.extend(listed_configs(get("Configs").unwrap_or_default()));
        return Ok(());
    }
    let (mut replicas, adding) =
        (ids(need("Replicas")?)?, ids(get("Adding Replicas").unwrap_or_default())?);
    let is_whole = ids(need("Isr")?)?.len() == replicas.len() && adding.is_empty();
    replicas.retain(|id| !adding.contains(id));
    let is_led_by_first = optional(need("Leader")?)? == replicas.first().map(|id| i64::from(*id));
    let partition = found.partition(name, number(need("Partition")?)?);
    (partition.replicas, partition.is_disturbed) = (replicas, !(is_whole && is_led_by_first));
    Ok(())
}

/// A value can have commas of its own, as in `cleanup.policy=compact,delete`.
fn listed_configs(list: &str) -> Vec<(String, String)> {
    let mut configs: Vec<(String, String)> = Vec::new();
    for part in list.split(',') {
        match (part.split_once('='), configs.last_mut()) {
            (Some((key, value)), _) => configs.push((key.to_owned(), value.to_owned())),
            (None, Some((_, value))) => *value += &format!(",{part}"),
            (None, None) => {}
        }
    }
    configs
}

fn group_row(line: &str, columns: &[String], found: &mut Found) -> Result<(), Flaw> {
    let cells = Vec::from_iter(line.split_whitespace());
    // A client id may have spaces, and is part of the member's id. Both come after the numbers.
    if cells.len() + 1 < columns.len() {
        return Err(format!(
            "it has {} of the {} columns that its heading names",
            cells.len(),
            columns.len()
        ));
    }
    let cell = |name: &str| {
        columns.iter().zip(&cells).find(|(own, _)| *own == name).map_or("-", |(_, cell)| cell)
    };
    let (topic, index) = (cell("TOPIC"), optional(cell("PARTITION"))?);
    let (committed, log_end) =
        (optional(cell("CURRENT-OFFSET"))?, optional(cell("LOG-END-OFFSET"))?);
    let index = index.map(|index| number::<u32>(&index.to_string())).transpose()?;
    if let Some(index) = index {
        let partition = found.partition(topic, index);
        partition.log_end = partition.log_end.max(log_end);
    }
    let group = found.groups.entry(cell("GROUP").into()).or_default();
    group
        .committed
        .extend(index.zip(committed).map(|(index, offset)| ((topic.into(), index), offset)));
    if cell("CONSUMER-ID") != "-" {
        let id = columns
            .iter()
            .position(|name| name == "CONSUMER-ID")
            .map(|first| cells[first..].concat());
        let topics = group.members.entry(id.unwrap_or_default()).or_default();
        topics.extend(index.map(|_| topic.into()));
    }
    Ok(())
}
