//! Markdown as on GitHub, files beside a page, and drafts.

use crate::html;
use crate::site::*;
use crate::support::*;

const PAGE: &str = "scenarios/first/index.html";
const EMBED: &str = "embed/first/index.html";

fn with_prose(prose: &str) -> Site {
    Site::with(&lesson().replace("## Another", &format!("{prose}\n\n## Another")))
}

#[test]
fn a_footnote_follows_the_step_that_refers_to_it() {
    let site = with_prose("Once[^a] and twice[^A].");
    let text = std::fs::read_to_string(site.path("content/basics/first.md")).unwrap();
    site.write(
        "content/basics/first.md",
        text + "Again[^a].\n\n[^a]: It ends at {{ orders-0 leo }}.\n",
    );
    let files = site.build();
    assert_has(&html::text(&files[PAGE]), &["Once1 and twice1. 1 It ends at 1."]);
    assert_has(&files[PAGE], &["href=\"#sm-note-1\"", "id=\"sm-note-1\""]);
    assert_has(&html::text(&files[EMBED]), &["It ends at 1."]);
    assert_lacks(&files[EMBED], &["sm-note"]);
    html::assert_sound(&files);
}

#[test]
fn footnotes_that_refer_to_each_other_end() {
    let files = with_prose("See[^a].\n\n[^a]: And[^b].\n\n[^b]: Back[^a].").build();
    assert_has(&html::text(&files[PAGE]), &["1 And2. 2 Back1."]);
}

#[test]
fn alerts_tasks_and_aligned_tables_need_no_style_attribute() {
    let files =
        with_prose("> [!TIP]\n> Wait.\n\n- [x] sent\n\n| a | b |\n|:-:|--:|\n| 1 | 2 |").build();
    assert_has(
        &files[PAGE],
        &[
            "class=\"alert done\"><p class=\"label\">Tip</p>",
            "aria-label=\"Done\"",
            "<td class=\"align-right\">",
        ],
    );
    html::assert_sound(&files);
}

#[test]
fn a_bare_address_is_a_link_unless_it_is_code_or_in_one() {
    let prose = "See https://a.example/x_y_ and https://b.example/_z?a=1&b=2. \
                 `https://c.example` [https://d.example](https://e.example)";
    let files = with_prose(prose).build();
    let mut links = html::values(&files[EMBED], "href");
    links.retain(|link| link.starts_with("https"));
    assert_eq!(
        links,
        ["https://a.example/x_y_", "https://b.example/_z?a=1&b=2", "https://e.example"]
    );
    assert_has(
        &html::text(&files[EMBED]),
        &["See https://a.example/x_y_ and https://b.example/_z?a=1&b=2. "],
    );
}

#[test]
fn only_the_files_that_a_page_links_to_are_published() {
    let site = with_prose("![Lag](<pictures/lag graph.png>) <img src=\"../logo.svg\" alt=\"\">");
    for name in ["basics/pictures/lag graph.png", "logo.svg", "basics/private.txt"] {
        site.write(&format!("content/{name}"), name);
    }
    let files = site.build();
    let media: Vec<_> = files.keys().filter(|name| name.starts_with("media/")).collect();
    assert_eq!(media, ["media/basics/pictures/lag graph.png", "media/logo.svg"]);
    html::assert_sound(&files);
}

#[test]
fn a_link_publishes_nothing_hidden_or_outside_the_content() {
    for (link, name) in
        [(".env", "content/basics/.env"), ("../../secret.txt", "secret.txt"), ("gone.png", "x")]
    {
        let site = with_prose(&format!("![]({link})"));
        site.write(name, "secret");
        site.fails(&["build"], &["first.md:11:1"]);
    }
}

#[test]
fn a_draft_stops_no_build_until_it_is_asked_for() {
    let site = Site::with(&lesson());
    let draft = lesson().replace("title = 'Test'", "title = 'Coming soon'\ndraft = true");
    site.write("content/basics/soon.md", draft.replace("hw=1", "hw=7"));
    assert!(site.build().values().all(|text| !text.contains("Coming soon")));
    site.fails(&["check", "--drafts"], &["soon.md"]);
    site.write("content/basics/soon.md", draft);
    site.succeeds(&["build", "--drafts"]);
    assert_has(&site.output()["scenarios/soon/index.html"], &[">Draft<"]);
    site.write("content/about.md", "[Soon](basics/soon.md)");
    site.fails(&["build"], &["about.md:1:1", "leads to a draft"]);
}
