//! Two runs side by side: a variant's page, its embed, and the `compare` block.

use crate::site::Site;
use crate::support::*;

fn story() -> String {
    let body = step("Quiet {#quiet}", "wait 1s")
        + &step("Sent {#sent}", "hold replication\nshop send orders a\nexpect shop acked=none")
        + &step("After {#after}", "allow replication")
        + &step(
            "Hasty? {#hasty .variant .same-titles from=after}",
            "with shop acks=1\nexpect shop acked=a",
        )
        + &step("Other? {#other .variant from=sent}", "shop send orders b");
    document(&[ORDERS, SHOP], &body)
}

/// The name of each pair of steps, with `≠` if they differ.
fn pairs(html: &str) -> Vec<String> {
    let pair = |rest: &str| {
        let name = rest.split('"').next().unwrap();
        format!("{name}{}", if rest.contains("No difference.") { "" } else { "≠" })
    };
    html.split(" data-name=\"").skip(1).map(pair).collect()
}

#[test]
fn every_variant_is_compared_with_the_main_run() {
    let files = Site::with(&story()).build();
    assert_has(
        &files["scenarios/first/index.html"],
        &["first/hasty/compare.html", "first/other/compare.html"],
    );
    for section in ["scenarios", "embed"] {
        let hasty = &files[&format!("{section}/first/hasty/compare.html")];
        assert_eq!(pairs(hasty), ["quiet", "sent≠", "hasty≠"]);
        assert_has(hasty, &["<dt>shop acked</dt>", "<code>a</code>"]);
        assert_lacks(hasty, &["<dt>orders-0 HW</dt>"]);
        assert_eq!(
            pairs(&files[&format!("{section}/first/other/compare.html")]),
            ["quiet", "other≠", "after≠"]
        );
    }
}

#[test]
fn a_block_compares_any_two_runs() {
    let site = Site::with(&story());
    site.write("content/basics/second.md", scenario(&[ORDERS], "wait 1s"));
    let with = |lines: &str| site.write("content/page.md", format!("```compare\n{lines}\n```\n"));
    with("first/hasty\n\n  first/other  ");
    assert_eq!(pairs(&site.build()["page/index.html"]), ["quiet", "other≠", "hasty≠"]);
    with("first\nsecond");
    assert_eq!(pairs(&site.build()["page/index.html"]).len(), 3);

    for (lines, phrase) in [
        ("first", "does not name two"),
        ("first\nfirst/hast", "`hasty`"),
        ("first\nfirst", "twice"),
    ] {
        with(lines);
        site.fails(&["check"], &["page.md:1:1", phrase]);
    }
    with("a: 1\nb: 2");
    assert_has(&site.succeeds(&["build"]).err, &["shown as code"]);
    assert_has(&site.output()["page/index.html"], &["a: 1"]);
}
