//! Follows both tutorials as a newcomer would.

use crate::site::*;
use crate::support::*;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

const SECOND: &str = include_str!("../../docs/post-mortem.md");

pub fn blocks(tutorial: &'static str, fence: &str, language: &str) -> Vec<&'static str> {
    let opening = format!("\n{fence}{language}\n");
    tutorial
        .split(&opening)
        .skip(1)
        .map(|rest| rest.split_once(&format!("\n{fence}\n")).unwrap().0)
        .collect()
}

#[test]
fn its_commands_and_its_scenario_do_what_it_says() {
    let (site, file) = (Site::empty(), "kafka-notes/content/incidents/billing-stalled.md");
    let lines = blocks(TUTORIAL, "```", "sh").into_iter().flat_map(str::lines);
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

    let [first, rest] = blocks(TUTORIAL, "````", "markdown")[..] else {
        panic!("it has two parts")
    };
    site.write(file, first);
    let run = next().unwrap();
    assert_has(&String::from_utf8(run.stderr).unwrap(), &blocks(TUTORIAL, "```", "text"));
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

#[test]
fn the_second_goes_from_the_tools_output_to_a_chart() {
    let (site, file) = (Site::empty(), "content/incidents/late.md");
    for name in ["topics.txt", "groups.txt", "brokers.txt"] {
        site.write(name, crate::importing::printed(name));
    }
    let lines = blocks(SECOND, "```", "sh").into_iter().flat_map(str::lines);
    let mut commands = lines.map(|line| Vec::from_iter(line.split(' ').skip(1)));
    site.succeeds(&commands.next().unwrap());

    site.write("content/incidents/invoices.properties", blocks(SECOND, "```", "properties")[0]);
    let [top, key] = blocks(SECOND, "```", "toml")[..] else { panic!("it has two edits") };
    let imported = std::fs::read_to_string(site.path(file)).unwrap();
    let mut text = imported.split_once("## ").unwrap().0.replace("title = \"Our cluster\"", top);
    for table in ["[consumers.invoices-c1]", "[consumers.invoices-c2]"] {
        text = text.replace(table, &format!("{table}\n{key}"));
    }
    site.write(file, text + blocks(SECOND, "````", "markdown")[0]);
    for command in commands {
        assert_lacks(&site.succeeds(&command).err, &["warning", "hunter2", "prod.internal"]);
    }
    assert!(site.path("lag.png").is_file());
}
