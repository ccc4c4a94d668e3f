//! A consumer group: its members against its partitions, with what it has committed.

use std::collections::BTreeSet;

use super::Scene;
use super::markup::{element, text};
use super::panel::Panel;
use crate::kafka::{Name, PartitionId, words};
use crate::trace::{GroupView, MemberView, Snapshot};

const MOST_COLUMNS: usize = 6;
const MOST_MEMBERS: usize = 8;

/// One for each group that has several consumers, or whose only one stalls or falls silent.
pub fn panels(scene: Scene) -> Vec<Panel> {
    let groups = scene.setup.groups.iter().filter(|group| !group.share);
    let is_eventful = |name: &&Name| {
        let members = scene.consumers_of(name);
        let is_troubled = |state: &Snapshot| {
            members.iter().any(|member| state.consumers[*member].stalled)
                || state
                    .groups
                    .get(*name)
                    .is_some_and(|group| group.members.iter().any(|member| member.is_silent))
        };
        members.len() > 1 || (scene.setup.groups.len() == 1 && scene.states().any(is_troubled))
    };
    groups.map(|group| &group.name).filter(is_eventful).map(|name| panel(scene, name)).collect()
}

impl<'a> Scene<'a> {
    /// The consumers that run in a group at some step, in the order of the file.
    pub(super) fn consumers_of(self, group: &Name) -> Vec<&'a Name> {
        let belongs = |name: &&Name| {
            self.states()
                .filter_map(|state| state.consumers.get(*name))
                .any(|view| view.group.as_ref() == Some(group) && (view.running || view.polls > 0))
        };
        self.setup.clients.iter().map(|client| &client.name).filter(belongs).collect()
    }
}

fn panel(scene: Scene, name: &Name) -> Panel {
    let (members, group) = (scene.consumers_of(name), scene.after.groups.get(name));
    let subscribed =
        members.iter().flat_map(|member| scene.after.consumers[*member].subscription.iter());
    let all = BTreeSet::from_iter(subscribed.filter(|id| scene.after.partition(id).exists()));
    let columns: Vec<_> = all.iter().copied().take(MOST_COLUMNS).collect();
    let row = |head: String, cells: Vec<String>| {
        element(
            "tr",
            "",
            format!(r#"<th scope="row">{head}</th>"#)
                + &cells.iter().map(|cell| element("td", "", cell)).collect::<String>(),
        )
    };
    let heads: String = columns
        .iter()
        .map(|id| format!(r#"<th scope="col">{}</th>"#, text("code", "", id)))
        .collect();
    let mut rows = String::new();
    for member in members.iter().take(MOST_MEMBERS) {
        let head = format!(
            "{} {}",
            text("b", "", member),
            text("small", "", standing(scene.after, group, member))
        );
        rows += &row(head, columns.iter().map(|id| holding(scene, group, member, id)).collect());
    }
    let committed = |state: &Snapshot, id| state.committed(name, id).map(|offset| offset.0);
    let lag = |state: &Snapshot, id| Some(state.online(id)?.hw.0 - committed(state, id)?);
    for (label, read) in [("committed", &committed as &dyn Fn(_, _) -> _), ("lag", &lag)] {
        let number = |id| {
            let (old, new) = (read(scene.before, id), read(scene.after, id));
            text(
                "span",
                if old == new { "number" } else { "number now" },
                new.map_or("–".to_owned(), |number| number.to_string()),
            )
        };
        if scene.states().any(|state| columns.iter().any(|id| committed(state, id).is_some())) {
            rows +=
                &row(text("span", "aside", label), columns.iter().copied().map(number).collect());
        }
    }
    let hidden = [
        (all.len() - columns.len(), "more partition"),
        (members.len().saturating_sub(MOST_MEMBERS), "more member"),
    ];
    let hidden = hidden
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| words::count(count, noun));
    let state = group
        .into_iter()
        .flat_map(|group| [group.protocol.clone(), group.state.to_string()])
        .filter(|part| !part.is_empty());
    let table = element(
        "table",
        "members",
        element("thead", "", element("tr", "", "<td></td>".to_owned() + &heads))
            + &element("tbody", "", rows),
    );
    let old = scene.before.groups.get(name);
    let changed = old.map(|group| (&group.members, group.state))
        != group.map(|group| (&group.members, group.state))
        || columns.iter().any(|id| lag(scene.before, id) != lag(scene.after, id));
    Panel::new("Consumer group")
        .name(name)
        .note(state.chain(hidden).collect::<Vec<_>>().join(" · "))
        .changed(changed)
        .leading()
        .html(table)
}

fn memberships<'a>(
    group: Option<&'a GroupView>,
    name: &Name,
) -> impl Iterator<Item = &'a MemberView> {
    group.into_iter().flat_map(|group| &group.members).filter(move |member| member.name == *name)
}

fn standing(now: &Snapshot, group: Option<&GroupView>, name: &Name) -> String {
    let consumer = &now.consumers[name];
    let words = match memberships(group, name).last() {
        None if !consumer.running => "not running",
        None if consumer.stalled => "busy, and evicted",
        None => "not a member",
        Some(_) if !consumer.running => "gone, still a member",
        Some(member) if member.is_joining => "waiting to join",
        Some(_) if consumer.stalled => "busy, not polling",
        Some(member) if group.is_some_and(|group| group.protocol.starts_with("classic")) => {
            return format!("generation {}", member.epoch);
        }
        Some(member) => return format!("epoch {}", member.epoch),
    };
    words.to_owned()
}

/// A pill that says how a member stands to a partition.
fn holding(scene: Scene, group: Option<&GroupView>, name: &Name, id: &PartitionId) -> String {
    let any = |wanted: &dyn Fn(&MemberView) -> bool| memberships(group, name).any(wanted);
    let holds = |state: &Snapshot| state.consumers[name].assignment.contains(id);
    let was_revoked = scene.after.revoked(name, scene.before).contains(id);
    let (class, word) = if any(&|member| {
        member.is_silent && (member.owns.contains(id) || member.revoking.contains(id))
    }) {
        ("loss", "unread")
    } else if holds(scene.after) && any(&|member| member.revoking.contains(id)) {
        ("open", "revoking")
    } else if holds(scene.after) && !any(&|member| member.owns.contains(id)) {
        ("loss dashed", "lost")
    } else if holds(scene.after) {
        (
            if was_revoked || !holds(scene.before) { "now" } else { "" },
            if was_revoked { "regained" } else { "owns" },
        )
    } else if any(&|member| member.awaits.contains(id) || member.owns.contains(id)) {
        ("dashed", "waiting")
    } else if was_revoked {
        ("open dashed", "gave up")
    } else if any(&|member| member.is_joining || member.revoking.contains(id)) {
        ("dashed", "waiting")
    } else {
        return r#"<span class="aside" aria-hidden="true">·</span>"#.to_owned();
    };
    text("span", &format!("pill {class}"), word)
}
