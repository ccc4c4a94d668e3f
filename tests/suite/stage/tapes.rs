//! The drawings of logs.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::{Faults, Step, all, has, name, number_after, tags, text};

/// The rows are those that the heading says, each with its log's end.
pub fn overview(step: &Step) -> Faults {
    let Some(pane) = step.panels("Partition").find(|pane| name(*pane).is_empty()) else {
        return Faults::new();
    };
    let heading = all(pane, "note").next().map(text).unwrap();
    let described = all(pane, "diagram").next().unwrap().attribute("aria-label").unwrap();
    let rows: BTreeMap<&str, Option<i64>> = described
        .split(". ")
        .map(|row| (row.split(':').next().unwrap(), number_after(row, "log end ")))
        .collect();
    let count = step.number("t", "partitions").unwrap();
    let mut ids: Vec<String> = (0..count).map(|index| format!("t-{index}")).collect();
    // An empty topic is shown only in a run without any record.
    if heading.contains(&(count + 1).to_string()) {
        ids.push("unused-0".to_owned());
    }
    // The trace has no offsets for a log without a leader.
    let growth =
        |id: &str| Some((step.number(id, "leo")? - step.before[id]["leo"].as_i64()?).max(0));
    let length = |id: &str| Some(step.number(id, "leo")? - step.number(id, "log-start")?);
    let is_top = |measure: &dyn Fn(&str) -> Option<i64>| {
        let among = |is_shown: bool| {
            let ids = ids.iter().filter(|id| rows.contains_key(&***id) == is_shown);
            Vec::from_iter(ids.filter_map(|id| measure(id)))
        };
        among(true).iter().all(|shown| among(false).iter().all(|hidden| hidden <= shown))
    };
    let rest =
        heading.replacen(&rows.len().to_string(), "N", 1).replace(&ids.len().to_string(), "ALL");
    let is_true = match &*rest {
        "N partitions" => rows.len() == ids.len(),
        "the N of ALL that this step changed most" => ids.iter().all(|id| growth(id) < Some(1)),
        "the N longest of ALL" => is_top(&length),
        "the N of ALL that grew most in this step" => is_top(&growth),
        _ => false,
    };
    let wrong = rows
        .iter()
        .filter(|(id, end)| step.number(id, "leo").is_some_and(|leo| Some(leo) != **end));
    let wrong = wrong.map(|(id, end)| format!("overview: {id} ends at {end:?}"));
    wrong
        .chain((!is_true).then(|| format!("overview: “{heading}” over {:?}", rows.keys())))
        .collect()
}

/// A cell, or a mark that stands for several offsets.
struct Piece {
    x: i32,
    /// Absent for such a mark.
    offset: Option<i64>,
    width: i32,
    is_lost: bool,
}

/// A tape's pieces by the height at which they stand, from left to right.
fn rows(tape: Node) -> BTreeMap<i32, Vec<Piece>> {
    let mut rows: BTreeMap<i32, Vec<Piece>> = BTreeMap::new();
    for node in tape.descendants().filter(|node| has(*node, "cell") || has(*node, "torn")) {
        let shape = node.first_element_child().unwrap_or(node);
        let sizes = ["x", "y", "width"].map(|name| shape.attribute(name).unwrap_or_default());
        // A path moves to its corner, and a marker's then goes along its top.
        let outline = shape.attribute("d").map_or(sizes.join(" "), str::to_owned);
        let numbers =
            outline.split(['M', ' ', 'h', 'v', 'l']).filter_map(|n| n.parse::<f64>().ok());
        let [x, y, width] = Vec::from_iter(numbers.take(3).map(|n| n as i32))[..] else { continue };
        let offset = all(node, "offset").next().and_then(|offset| text(offset).parse().ok());
        let is_lost = all(node, "slash").next().is_some();
        rows.entry(y).or_default().push(Piece { x, offset, width, is_lost });
    }
    rows.values_mut().for_each(|row| row.sort_by_key(|piece| piece.x));
    rows
}

/// Cells that stand side by side have offsets in a row, and a log starts at 0 or with a mark.
pub fn breaks(step: &Step) -> Faults {
    let mut faults = Faults::new();
    let logs: Vec<Node> = ["Partition", "Share partition", "Mirror"]
        .iter()
        .flat_map(|label| step.panels(label))
        .collect();
    for pane in all(step.root, "pane") {
        for row in all(pane, "diagram").flat_map(|tape| rows(tape).into_values()) {
            if let Some(first @ 1..) =
                row[0].offset.filter(|_| logs.contains(&pane) && !row[0].is_lost)
            {
                faults.push(format!("break: {} starts at {first} without one", name(pane)));
            }
            for pair in row.windows(2).filter(|pair| pair[1].x - pair[0].x - pair[0].width < 20) {
                if let Some((left, right)) = pair[0].offset.zip(pair[1].offset)
                    && left + 1 != right
                {
                    faults.push(format!("break: {left} stands next to {right}"));
                }
            }
        }
    }
    faults
}

/// Each flag has the offset that the trace gives to all that it names.
pub fn flags(step: &Step) -> Faults {
    let mut faults = Faults::new();
    for pane in step.panels("Partition") {
        let id = name(pane);
        for flag in all(pane, "flag") {
            let names = tags(flag, "text").next().unwrap().text().unwrap().trim_end();
            let offset = tags(flag, "tspan").next().and_then(|offset| text(offset).parse().ok());
            let truth = |name: &str| match name {
                "LEO" | "HW" | "LSO" | "log start" | "local start" => {
                    step.number(&id, &name.to_lowercase().replace(' ', "-"))
                }
                "committed" => step.number(&format!("group g {id}"), name),
                consumer => step.number(&format!("{consumer} {id}"), "position"),
            };
            let mut each = names.trim_end_matches(" at").split(['·', ',']);
            if each.any(|name| truth(name.trim()) != offset) {
                faults.push(format!("flag of {id}: “{}”", text(flag)));
            }
        }
    }
    faults
}
