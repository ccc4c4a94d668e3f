//! "What changed", the caption, and what the cluster and the caller know.

use serde_json::Value;

use super::{Faults, Step, all, name, number_after, tags, text};

impl Step<'_> {
    /// The partition that words mean if they name none: the one that is drawn.
    fn partition_in(&self, words: &str) -> String {
        let is_partition = |word: &&str| self.after[*word].get("leader").is_some();
        let named = words.split([' ', ',', '.']).find(is_partition).map(str::to_owned);
        named.or_else(|| self.panels("Partition").next().map(name)).unwrap_or_default()
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        value => value.to_string(),
    }
}

/// Each listed change is the trace's, and a process is in the state in which the step left it.
pub fn changes(step: &Step) -> Faults {
    let mut faults = Faults::new();
    for item in all(step.root, "changes").flat_map(|pane| tags(pane, "li")) {
        let [label, was, now] =
            &Vec::from_iter(item.children().filter(|part| part.is_element()).map(text))[..]
        else {
            continue;
        };
        let (id, owner) = (step.partition_in(label), label.split(' ').next().unwrap());
        let is_true = |subject: &str, field: &str| {
            let [old, new] = [step.before, step.after].map(|state| shown(&state[subject][field]));
            *was == format!("{old} →") && *now == new
        };
        let holds = |word: &str| match word {
            "LEO" if owner.starts_with("broker-") => is_true(&format!("{id} {owner}"), "leo"),
            "LEO" | "HW" | "LSO" | "leader" => is_true(&id, &word.to_lowercase()),
            "position" => is_true(&format!("{owner} {id}"), word),
            "committed" => is_true(&format!("group {owner} {id}"), word),
            _ => true,
        };
        let deeds = step.deeds(owner);
        let last = |deed: &str| deeds.iter().rposition(|(own, _)| own.starts_with(deed));
        let has_restarted = last("Starts as a new process") > last("Crashes");
        if !label.split([' ', ',']).all(holds)
            || (now.starts_with("crashed") && has_restarted != now.contains("started again"))
        {
            faults.push(format!("change: “{}”", text(item)));
        }
    }
    faults
}

/// The caption names each exception of a send or a call, and no sentence denies what happened.
pub fn captions(step: &Step) -> Faults {
    let caption = all(step.root, "prose").next().map(text).unwrap();
    let knows = all(step.root, "knows").next().map(text).unwrap();
    let told = step.events.iter().filter_map(|event| event["caller"].as_str());
    let failures =
        told.filter(|told| told.starts_with("The send fails") || told.starts_with("The call"));
    let exceptions = failures
        .filter_map(|told| told.split([' ', ',', '.']).find(|word| word.ends_with("Exception")));
    let mut faults: Faults = exceptions
        .filter(|exception| !caption.contains(exception))
        .map(|exception| format!("caption without {exception}: “{caption}”"))
        .collect();
    let has_moved = step.after.as_object().unwrap().iter().any(|(subject, fields)| {
        fields["leo"]
            .as_i64()
            .zip(step.before[subject]["leo"].as_i64())
            .is_some_and(|(new, old)| new != old)
    });
    let has_called =
        step.events.iter().any(|event| event["action"].as_str().unwrap().starts_with("Calls "));
    let resumes_there = |sentence: &str| {
        let committed =
            step.number(&format!("group g {}", step.partition_in(sentence)), "committed");
        number_after(sentence, "would resume at offset ").is_none_or(|said| Some(said) == committed)
    };
    if (has_moved && knows.contains("No log has changed"))
        || (has_called && knows.contains("No call was made"))
        || !knows.split('.').all(resumes_there)
    {
        faults.push(format!("knowledge: “{knows}”"));
    }
    faults
}
