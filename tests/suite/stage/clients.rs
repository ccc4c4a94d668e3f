//! The rows of consumers, and the members' shares. Every consumer is in the group `g`.

use std::collections::BTreeSet;

use roxmltree::Node;

use super::{Faults, Step, all, name, number_after, number_before, tags, text};

fn rows<'a>(step: &Step<'a>) -> impl Iterator<Item = (String, Node<'a, 'a>)> {
    let rows = step.panels("Consumer").flat_map(|pane| tags(pane, "li"));
    rows.map(|row| (name(row), all(row, "what").next().unwrap()))
}

/// What is unread, uncommitted and lagging is counted over a member's own partitions.
pub fn outlooks(step: &Step) -> Faults {
    let mut faults = Faults::new();
    for (member, row) in rows(step) {
        let said = all(row, "aside").last().map(text).unwrap_or_default();
        let own = step.assignment(&member);
        let position = |id: &str| step.number(&format!("{member} {id}"), "position");
        let of_group = |id: &str, field| step.number(&format!("group g {id}"), field);
        let sum = |each: &dyn Fn(&str) -> Option<i64>| -> i64 {
            own.iter().filter_map(|id| each(id)).sum()
        };
        let ahead = sum(&|id| {
            Some((step.number(id, "hw")? - position(id)?.max(step.number(id, "log-start")?)).max(0))
        });
        let least = sum(&|id| Some((position(id)? - of_group(id, "committed")?).max(0)));
        let most = sum(&|id| Some((position(id)? - of_group(id, "committed").unwrap_or(0)).max(0)));
        let counted =
            ["offset unread", "offsets unread", "offset held", "offsets held", "held back"]
                .map(|words| number_before(&said, words));
        let uncommitted = number_before(&said, "not committed").unwrap_or(0);
        let is_true = [
            counted.iter().all(Option::is_none) || counted.iter().flatten().sum::<i64>() == ahead,
            !(said.contains("caught up") || said.contains("all fetched"))
                || (ahead == 0 && (least..=most).contains(&uncommitted)),
            number_after(&said, ", lag ").is_none_or(|lag| lag == sum(&|id| of_group(id, "lag"))),
            !said.contains("group lag") || said.starts_with("not running"),
        ];
        if is_true.contains(&false) {
            faults.push(format!("outlook of {member}, which has {own:?}: “{said}”"));
        }
    }
    faults
}

/// A row tells of all the step's polls, and blames them for no other call's exception.
pub fn polls(step: &Step) -> Faults {
    let listed = rows(step).map(|(member, row)| {
        let more = all(row, "aside").find_map(|aside| number_after(&text(aside), "and "));
        (member, text(row), all(row, "chip").count() as i64 + more.unwrap_or(0))
    });
    let tapes = step.panels("Consumer").filter_map(|pane| all(pane, "diagram").next());
    let drawn =
        tapes.flat_map(|tape| tape.attribute("aria-label").unwrap().split(". ")).map(|said| {
            let member = said.split(',').next().unwrap().to_owned();
            (member, said.to_owned(), number_after(said, "received ").unwrap_or(0))
        });
    let mut faults = Faults::new();
    for (member, said, count) in listed.chain(drawn) {
        let deeds = step.deeds(&member);
        let last = deeds.iter().rfind(|(deed, _)| deed.to_lowercase().contains("poll"));
        let is_true = match said.contains("poll throws") {
            true => last.is_some_and(|(_, told)| told.contains("throws")),
            false => count == step.new_records(&member, "received"),
        };
        if !is_true {
            faults.push(format!("polls of {member}: “{said}”"));
        }
    }
    faults
}

/// Each partition with the word that a member's row has for it, in a table or in a list.
fn holdings(pane: Node, member: &str) -> Vec<(String, String)> {
    let is_own = |row: &Node| name(*row) == member;
    if let Some(row) = tags(pane, "tr").find(is_own) {
        let columns = tags(pane, "thead").flat_map(|head| tags(head, "th")).map(text);
        return columns.zip(tags(row, "td").map(text)).collect();
    }
    let mut holdings = Vec::new();
    for pill in tags(pane, "li").filter(is_own).flat_map(|row| all(row, "pill")) {
        let listed = text(pill.next_sibling().unwrap());
        let (topic, runs) = listed.trim_matches([' ', '·']).split_once(' ').unwrap();
        for run in runs.split(", ") {
            let (first, last) = run.split_once('–').unwrap_or((run, run));
            let indices = first.parse::<u32>().unwrap()..=last.parse().unwrap();
            holdings.extend(indices.map(|index| (format!("{topic}-{index}"), text(pill))));
        }
    }
    holdings
}

/// A group's panel shows all that each member is assigned, and calls nothing else its own.
pub fn shares(step: &Step) -> Faults {
    let mut faults = Faults::new();
    let subjects = step.after.as_object().unwrap();
    let members = subjects.iter().filter(|(_, fields)| fields.get("revoked").is_some());
    for (member, _) in members {
        for pane in step.panels("Consumer group") {
            let (own, shown) =
                (BTreeSet::from_iter(step.assignment(member)), holdings(pane, member));
            let with = |words: &[&str]| -> BTreeSet<&str> {
                let fitting = shown.iter().filter(|(_, word)| words.contains(&&**word));
                fitting.map(|(id, _)| &**id).collect()
            };
            if !with(&["owns", "regained", "revoking", "lost"]).is_subset(&own)
                || !own.is_subset(&with(&["owns", "regained", "revoking", "lost", "unread"]))
            {
                faults.push(format!("share of {member}, which has {own:?}: {shown:?}"));
            }
        }
    }
    faults
}
