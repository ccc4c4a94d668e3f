//! Follows `docs/tutorial.md` as a newcomer would.

use crate::site::*;
use crate::support::*;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

fn blocks(fence: &str, language: &str) -> Vec<&'static str> {
    let opening = format!("\n{fence}{language}\n");
    TUTORIAL
        .split(&opening)
        .skip(1)
        .map(|rest| rest.split_once(&format!("\n{fence}\n")).unwrap().0)
        .collect()
}

#[test]
fn its_commands_and_its_scenario_do_what_it_says() {
    let (site, file) = (Site::empty(), "kafka-notes/content/incidents/billing-stalled.md");
    let lines = blocks("```", "sh").into_iter().flat_map(str::lines);
    let mut commands =
        lines.filter_map(|line| line.strip_prefix("stepmark ")).filter(|line| *line != "serve");
    site.succeeds(&Vec::from_iter(commands.next().unwrap().split(' ')));
    let mut next = || {
        commands.next().map(|line| {
            site.command(&Vec::from_iter(line.split(' ')))
                .current_dir(site.path("kafka-notes"))
                .output()
                .unwrap()
        })
    };
    assert!(next().unwrap().status.success() && site.path(file).is_file());

    let [first, rest] = blocks("````", "markdown")[..] else { panic!("it has two parts") };
    site.write(file, first);
    let run = next().unwrap();
    assert_has(&String::from_utf8(run.stderr).unwrap(), &blocks("```", "text"));
    assert_has(&String::from_utf8(run.stdout).unwrap(), &[" lso=0 hw=2"]);

    let whole = format!("{}{rest}", first.split_once("## Billing").unwrap().0);
    accepted(&whole);
    site.write(file, whole);
    while let Some(output) = next() {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    for made in ["public/embed/billing-stalled/index.html", "stalled.png", "stalled.html"] {
        assert!(site.path("kafka-notes").join(made).is_file(), "{made}");
    }
}
