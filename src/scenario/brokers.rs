//! Reads a cluster's servers: how many there are, or a table for each broker.

use super::front_matter::{Entry, Toml};
use super::names::{name, number, plain_name};
use super::setup::Broker;
use super::tables::Table;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::{BrokerId, Identity, Name, limits};

const KEYS: [&str; 4] = ["id", "rack", "start", "disk"];

/// `declared` are the tables of this cluster's brokers.
pub fn read(cluster: &Table, declared: &[Table], found: &mut Diagnostics) -> Vec<Broker> {
    let numbered = |count| {
        let broker = |place| Broker { id: BrokerId::numbered(place), starts: true, disk: None };
        (1..=count).map(broker).collect()
    };
    if declared.is_empty() {
        return numbered(
            found.keep(number(cluster, "brokers", 1..=limits::BROKERS, 3)).unwrap_or(3),
        );
    }
    if let Some(count) = cluster.get("brokers") {
        found.push(
            Diagnostic::error(
                count.key_span,
                "this cluster has both a count of brokers and tables",
            )
            .related(declared[0].span, "the first table")
            .hint("remove the count"),
        );
    }
    found.keep(of_tables(declared)).unwrap_or_else(|| numbered(3))
}

fn of_tables(tables: &[Table]) -> Result<Vec<Broker>, Diagnostic> {
    if let Some(extra) = tables.get(limits::BROKERS as usize) {
        return Err(Diagnostic::past_limit(extra.span, limits::BROKERS, "brokers"));
    }
    let mut all: Vec<(Identity, &Table)> = Vec::new();
    for (table, place) in tables.iter().zip(1..) {
        if let Some(other) = table.entries.iter().find(|entry| !KEYS.contains(&&*entry.key)) {
            let error = other.unknown(KEYS);
            return Err(match other.key.contains('.') {
                true => {
                    error.hint("all brokers share their settings, which go in the cluster's table")
                }
                false => error,
            });
        }
        let node_id = number(table, "id", 0..=i32::MAX as u32, place)?;
        let rack = table.get("rack").map(plain_name).transpose()?;
        if let Some((_, first)) = all.iter().find(|(other, _)| other.node_id == node_id) {
            return Err(Diagnostic::error(
                table.span,
                format!("two brokers have the id {node_id}"),
            )
            .related(first.span, "the first")
            .hint("give each its own `id`; the default is its place in the file"));
        }
        if all.first().is_some_and(|(first, _)| first.rack.is_some() != rack.is_some()) {
            return Err(Diagnostic::error(table.span, "only some brokers have a rack")
                .hint("give a `rack` to all of them, or to none"));
        }
        all.push((Identity { name: name(table)?, node_id, rack }, table));
    }
    all.sort_by_key(|(identity, _)| identity.node_id);
    let broker = |((identity, table), place): ((Identity, &Table), u32)| {
        let starts = table.get("start").map_or(Ok(true), Entry::flag)?;
        let disk = table.get("disk").map(Entry::size).transpose()?;
        Ok(Broker { id: BrokerId::declared(place, identity), starts, disk })
    };
    let brokers: Vec<Broker> = all.into_iter().zip(1..).map(broker).collect::<Result<_, _>>()?;
    match brokers.iter().any(|broker| broker.starts) {
        true => Ok(brokers),
        false => Err(Diagnostic::error(tables[0].span, "no broker starts")
            .hint("at least one needs to be without `start = false`")),
    }
}

/// How many controllers there are, and their racks if `controllers` lists those.
pub fn controllers(cluster: &Table) -> Result<(u32, Vec<Name>), Diagnostic> {
    let Some(entry @ Entry { value: Toml::List(racks), .. }) = cluster.get("controllers") else {
        return Ok((number(cluster, "controllers", 1..=limits::CONTROLLERS, 1)?, Vec::new()));
    };
    if !(1..=limits::CONTROLLERS as usize).contains(&racks.len()) {
        return Err(entry.takes(&format!("the racks of 1 to {} controllers", limits::CONTROLLERS)));
    }
    Ok((racks.len() as u32, racks.iter().map(plain_name).collect::<Result<_, _>>()?))
}
