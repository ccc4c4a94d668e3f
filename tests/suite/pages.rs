//! What a build writes: addresses, anchors, prose, links and snippets.

use crate::html::{self, assert_sound};
use crate::site::*;
use crate::support::*;

const PAGE: &str = "scenarios/first/index.html";
const EMBED: &str = "embed/first/index.html";

#[test]
fn the_projects_own_site_is_sound() {
    let site = Site::of(&[]);
    for (name, text) in files_in(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("content"))
    {
        site.write(&format!("content/{name}"), text);
    }
    assert_sound(&site.build());
}

#[test]
fn every_run_has_a_page_and_an_embed_with_its_steps() {
    let files = Site::with(&lesson()).build();
    assert_sound(&files);
    for section in ["scenarios", "embed"] {
        let steps =
            |run: &str| html::values(&files[&format!("{section}/{run}/index.html")], "data-step");
        assert_eq!(steps("first"), ["send", "another-send"]);
        assert_eq!(steps("first/idle"), ["send", "idle"]);
    }
    assert_has(&files[PAGE], &["id=\"send\"", "id=\"step-1\"", "id=\"step-2\"", "idle/index.html"]);
    assert_has(&files["index.html"], &["href=\"scenarios/first/index.html\""]);
    assert_eq!(files["scenarios/first/trace.json"], accepted(&lesson()).trace_json());
}

#[test]
fn an_embed_takes_no_focus_and_offers_no_snippet() {
    let files = Site::with(&lesson()).build();
    assert!(html::values(&files[EMBED], "autofocus").is_empty());
    assert_lacks(&files[EMBED], &["<iframe", "sm-snippet"]);
}

#[test]
fn a_page_states_what_the_front_matter_says() {
    let setup = "question = 'Why so?'\nsummary = 'Because.'\nlevel = 'advanced'
        assumptions = ['Disks never fail.']
        reading = [{ title = 'The design', url = 'https://example.org/design' }]";
    let body = step("One", "wait 1s") + "## In short {#takeaway}\nRemember this.";
    let files = Site::with(&document(&[setup, SHOP, "linger.ms = 77"], &body)).build();
    assert_has(
        &html::text(&files[PAGE]),
        &["Why so?", "Because.", "Advanced", "Basics", "Disks never fail.", "The design"],
    );
    assert_has(&html::text(&files[PAGE]), &["Remember this.", "4.3.1", "linger.ms", "77"]);
    assert_has(&files[PAGE], &["href=\"https://example.org/design\""]);
}

#[test]
fn values_in_prose_are_read_at_their_own_moment() {
    let body = format!(
        "Start {{{{ orders-0 hw }}}}.\n{}First {{{{orders-0 hw}}}}.\n## Aside\nAside {{{{ orders-0 hw }}}}.\n\
         {}{}Variant {{{{ orders-0 values.count }}}}.",
        step("One", "shop send orders a"),
        step("Two", "shop send orders b"),
        step("V {#v .variant}", "shop send orders c"),
    );
    let files = Site::with(&document(&[ORDERS, SHOP], &body)).build();
    assert_has(&html::text(&files[PAGE]), &["Start 0.", "First 1.", "Aside 2."]);
    assert_has(&html::text(&files["scenarios/first/v/index.html"]), &["First 1.", "Variant 3."]);
}

#[test]
fn a_variant_with_changes_drops_the_steps_prose_and_expectations() {
    let body = step("One", "shop send orders a\nexpect shop epoch=0")
        + "Only with the defaults.\n"
        + &step("V {#v .variant}", "with shop acks=1\nwait 1s");
    let files = Site::with(&document(&[ORDERS, SHOP], &body)).build();
    assert_has(&files[PAGE], &["Only with the defaults."]);
    let embed = html::text(&files["embed/first/v/index.html"]);
    assert_lacks(&embed, &["Only with the defaults."]);
    let page = &files["scenarios/first/v/index.html"];
    let first_step = html::text(html::inside(page, "id=\"step-1\"", "</details>"));
    assert_has(&first_step, &["shop send orders a"]);
    assert_lacks(&first_step, &["Only with the defaults.", "epoch=0"]);
}

#[test]
fn an_authors_braces_never_reach_the_template_engine() {
    let text = scenario(&[ORDERS, SHOP], "shop send orders '{{ v }}'")
        + "Tag {% x %}, `{{ span }}`, \\{{ escaped }} and <kbd>HTML</kbd>.\n\n```\n{{ fence }}\n```\n";
    let files = Site::with(&text.replace("Test", "{{ title }}")).build();
    assert_has(
        &html::text(&files[PAGE]),
        &["{% x %}", "{{ span }}", "{{ escaped }}", "{{ fence }}", "{{ v }}", "{{ title }}"],
    );
    assert_has(&files[PAGE], &["<kbd>HTML</kbd>"]);
}

#[test]
fn anchors_keep_their_letters_and_never_collide() {
    let titles = ["리더 선출", "Café", "🔥", "Retry", "Retry", "Retry 1", "Step 1", "sm-main", "2"];
    let body: String = titles.iter().map(|title| step(title, "wait 1s")).collect();
    let site = Site::of(&[("content/기초/café.md", &document(&[ORDERS], &body))]);
    let files = site.build();
    assert_sound(&files);
    let page = &files["scenarios/café/index.html"];
    assert_eq!(html::values(page, "data-step")[..2], ["리더-선출", "café"]);
    assert_has(page, &["href=\"#caf%C3%A9\""]);
}

#[test]
fn titles_names_and_values_are_always_text() {
    const TITLE: &str = "Map<K,V> & \"acks\" </title><xss>";
    const VALUE: &str = "</script><xss>\"&amp;";
    let setup = format!(
        "question = '{TITLE}'\nsummary = '{TITLE}'\ntags = ['{TITLE}']\nassumptions = ['{TITLE}']
         reading = [{{ title = '{TITLE}', url = 'https://example.org/\"><xss>' }}]"
    );
    let clients = [
        PAY.replace("pay-1", VALUE),
        READER.replace("billing", "<xss>\""),
        WORKER.replace("workers", "<xss>"),
    ];
    let script = format!(
        "worker poll\nreader poll\npay begin\npay send orders '{VALUE}' '<xss>' '<xss>' key='{VALUE}' # <xss>
         reader poll\nreader process\nworker poll\nworker process\npay send-offsets reader"
    );
    let body = step(&format!("{TITLE} {{#one}}"), &script)
        + "It holds {{ orders-0 values }}.\n"
        + &step("Two", "pay abort")
        + &step(
            &format!("{TITLE} {{#v .variant}}"),
            &format!("with pay transactional.id='{TITLE}'"),
        )
        + &format!("## {TITLE} {{#takeaway}}\nWords.\n## {TITLE} {{#aside}}\nWords.");
    let titled = format!("+++\ntitle = '{TITLE}'\ndescription = '{TITLE}'\n+++\n");
    let scenario = document(&[&setup, ORDERS, &clients.join("\n")], &body).replace("Test", TITLE);
    let files = Site::of(&[
        ("content/basics/first.md", &scenario),
        ("content/basics/second.md", &lesson()),
        ("content/basics/_index.md", &titled),
        ("content/_index.md", &titled.replace("description", "figure = 'first#one'\ndescription")),
        ("content/about.md", &format!("{titled}```figure\nfirst#one\n```\n")),
        ("stepmark.toml", &titled.replace("+++", "")),
    ])
    .build();
    assert_sound(&files);
    for (name, page) in files.iter().filter(|(name, _)| html::is_page(name)) {
        assert_lacks(page, &["<xss", "<K,V"]);
        assert!(name.contains("embed/second") || html::text(page).contains(TITLE), "{name}");
    }
    assert_has(&html::text(html::inside(&files[PAGE], "<title", "</title>")), &[TITLE]);
    assert_has(&html::text(&files[PAGE]), &[VALUE]);
    assert_eq!(html::values(&snippet(&files[PAGE]), "title"), [TITLE]);
    assert_eq!(html::text(&snippet(&files[PAGE])), TITLE);
}

/// The HTML that the copy button gives.
fn snippet(page: &str) -> String {
    html::text(html::inside(page, "id=\"sm-snippet\"", "</pre>"))
}

#[test]
fn a_snippet_says_when_it_needs_a_base_url() {
    assert_has(&html::text(&Site::with(&lesson()).build()[PAGE]), &["needs a base-url"]);
}

#[test]
fn a_base_url_serves_the_snippets_and_leaves_links_relative() {
    let site = Site::with(&lesson());
    site.write("stepmark.toml", "base-url = 'https://example.org/team/kafka'");
    let files = site.build();
    assert_sound(&files);
    let pasted = snippet(&files["scenarios/first/idle/index.html"]);
    let base = "https://example.org/team/kafka";
    assert_eq!(html::values(&pasted, "src"), [format!("{base}/embed/first/idle/index.html")]);
    assert_eq!(html::values(&pasted, "href"), [format!("{base}/scenarios/first/idle/index.html")]);
    assert_eq!(html::values(&pasted, "height"), ["520"]);
    assert_lacks(&html::text(&files[PAGE]), &["needs a base-url"]);
    assert_eq!(files["index.html"].matches(base).count(), 1, "only the canonical link");

    site.succeeds(&["build", "--base-url", "https://example.com/"]);
    let frames = html::values(&snippet(&site.output()[PAGE]), "src");
    assert_eq!(frames, ["https://example.com/embed/first/index.html"]);
}

#[test]
fn an_authors_links_become_relative_on_every_page_that_shows_them() {
    let links = "![](/img/a.png) [a](second.md#send) [b](../about.md) [c](/) [d](#one) \
                 [e](/scenarios/second/) [f](_index.md) [g](</img/b c.png>) [h](https://example.org/)\n";
    let first =
        scenario(&[], "wait 1s").replace("Only", "One") + links + &step("V {.variant}", "wait 1s");
    let files = Site::of(&[
        ("content/basics/first.md", &first),
        ("content/basics/second.md", &lesson()),
        ("content/about.md", "[First](basics/first.md#step-1)"),
        ("static/img/a.png", "a"),
        ("static/img/b c.png", "b"),
    ])
    .build();
    assert_sound(&files);
    assert_has(
        &files[PAGE],
        &["src=\"../../img/a.png\"", "../../scenarios/second/index.html#send"],
    );
    assert_has(&files["scenarios/first/v/index.html"], &["src=\"../../../img/a.png\""]);
}

#[test]
fn a_broken_link_stops_the_build_at_its_place() {
    for link in ["frist.md", "first.md#nowhere", "#nowhere", "/img/none.png", "../../../x.html"] {
        let site = Site::with(&format!("{}See [this]({link}).", scenario(&[], "wait 1s")));
        site.fails(&["build"], &["content/basics/first.md:9:5", "help:"]);
        assert!(!site.path("public").exists());
    }
}

#[test]
fn a_root_link_in_raw_html_is_rewritten_or_flagged() {
    let site = Site::with(&(lesson() + "<img src=\"/img/a.png\" width=\"200\">"));
    site.write("static/img/a.png", "a");
    match site.run(&["build"]).err.as_str() {
        "" => assert_sound(&site.output()),
        messages => assert_has(messages, &["first.md:19:"]),
    }
}

#[test]
fn weights_order_scenarios_and_drafts_stay_out() {
    let with = |setup| scenario(&[setup], "wait 1s");
    let files = Site::of(&[
        ("content/a/_index.md", "+++\nweight = 2\n+++"),
        ("content/a/third.md", &with("")),
        ("content/b/_index.md", "+++\nweight = 1\n+++"),
        ("content/b/early.md", &with("weight = 10")),
        ("content/b/late.md", &with("weight = 9")),
        ("content/b/unfinished.md", &with("draft = true")),
    ])
    .build();
    let places =
        ["late", "early", "third"].map(|slug| files["index.html"].rfind(&format!("/{slug}/")));
    assert!(places[0].is_some() && places.is_sorted(), "{places:?}");
    files.values().for_each(|text| assert_lacks(text, &["unfinished"]));
}
