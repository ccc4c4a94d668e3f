//! Paths, the way from one walkthrough to the next, and lessons borrowed from the library.

use crate::site::{Site, lesson};
use crate::support::*;

const BORROWS: &str = "library = true\nsocial-cards = false\ndownloads = false";

fn path(lessons: &str) -> String {
    format!("+++\ntitle = 'A tour'\nlessons = [{lessons}]\n+++\nWelcome.\n")
}

fn three(lessons: &str) -> Site {
    let site = Site::of(&[("content/tour.md", &path(lessons))]);
    for file in ["a/one", "a/two", "b/three"] {
        site.write(&format!("content/{file}.md"), lesson().replace("'Test'", &format!("'{file}'")));
    }
    site
}

/// What stands in a page's sections that lead on.
fn onward(html: &str) -> String {
    let sections = html.split("class=\"section module onward\"").skip(1);
    sections.filter_map(|rest| rest.split("</nav>").next()).collect()
}

#[test]
fn a_path_has_a_page_and_its_lessons_lead_along_it() {
    let files = three("'three', 'one'").build();
    let page = &files["tour/index.html"];
    assert!(page.find("<h3>b/three").unwrap() < page.find("<h3>a/one").unwrap());
    assert_has(
        &onward(&files["scenarios/three/index.html"]),
        &["lesson 1 of 2", "scenarios/one/index.html"],
    );
    assert_has(
        &onward(&files["scenarios/one/index.html"]),
        &["The end", "three/index.html\" rel=\"prev\""],
    );
    assert_has(&onward(&files["scenarios/two/index.html"]), &["scenarios/three/index.html"]);
    assert_has(&files["index.html"], &["href=\"tour/index.html\">Start here"]);
    let slides = &files["tour/slides.html"];
    assert!(slides.find("id=\"three.send\"").unwrap() < slides.find("id=\"one.send\"").unwrap());
}

#[test]
fn a_path_exports_with_its_lessons_and_no_others() {
    let site = three("'three', 'one'");
    site.succeeds(&["export", "content/tour.md", "--format", "html", "--out", "tour.html"]);
    let copy = std::fs::read_to_string(site.path("tour.html")).unwrap();
    assert_has(
        &copy,
        &[
            "\"scenarios/one/index.html\":",
            "\"tour/slides.html\":",
            "\"scenarios/one/idle/compare.html\":",
        ],
    );
    assert_lacks(&copy, &["a/two"]);

    site.succeeds(&["export", "content/tour.md", "--format", "epub", "--out", "tour.epub"]);
    let mut book =
        zip::ZipArchive::new(std::fs::File::open(site.path("tour.epub")).unwrap()).unwrap();
    let contents = std::io::read_to_string(book.by_name("book/contents.xhtml").unwrap()).unwrap();
    assert!(contents.find("b/three").unwrap() < contents.find("a/one").unwrap());
    assert_lacks(&contents, &["a/two"]);
    site.fails(
        &["export", "content/tour.md", "--format", "md", "--out", "tour.md"],
        &["a path has no export"],
    );
}

#[test]
fn a_wrong_list_of_lessons_is_told_at_its_place() {
    three("'one', 'tree'").fails(&["check"], &["tour.md:3:19", "did you mean `three`"]);
    three("'one', 'one'").fails(&["check"], &["tour.md:3:19", "in the path already"]);
    three("'a/one'").fails(&["check"], &["its slug alone: `one`"]);
    three("").fails(&["check"], &["has no lessons"]);
    three("'acks'").fails(&["check"], &["`library = true`"]);
}

#[test]
fn a_site_gets_what_it_names_of_the_library_and_no_broken_link() {
    let links = "See [this](/producers/acks.md#acks-all).\n```figure\nhot-key\n```\n";
    let site = Site::of(&[
        ("content/tour.md", &(path("'send-to-poll', 'crash-repeats-work'") + links)),
        ("stepmark.toml", BORROWS),
    ]);
    let told = site.succeeds(&["build", "--deny-warnings", "--require-checked"]).out;
    assert_has(&told, &["Built 4 scenarios"]);
    let files = site.output();
    assert_has(&files["index.html"], &["<h2>The log</h2>"]);
    assert_has(&files["glossary/index.html"], &["scenarios/send-to-poll/index.html#appended"]);
    assert_lacks(&files["glossary/index.html"], &["acks=all does not wait for the standby"]);
    for html in files.iter().filter(|(name, _)| name.ends_with("index.html")).map(|(_, html)| html)
    {
        assert_lacks(html, &["href=\"\"", ".md\""]);
    }
}

#[test]
fn a_scenario_of_the_sites_own_wins() {
    let tour = path("'acks'") + "[It](/producers/acks.md#send)";
    let site = Site::of(&[
        ("content/tour.md", &tour),
        ("content/ours/acks.md", &lesson()),
        ("stepmark.toml", BORROWS),
    ]);
    assert_has(&site.succeeds(&["build", "--deny-warnings"]).out, &["Built 1 scenario "]);
    assert_has(&site.output()["scenarios/acks/index.html"], &["<h1>Test</h1>"]);
}

#[test]
fn a_lesson_of_the_library_exports_by_its_slug_in_the_sites_colours() {
    let site = Site::of(&[("stepmark.toml", "[colours]\nnow = '#7a1fa2'")]);
    site.succeeds(&["export", "send-to-poll", "--format", "svg", "--out", "it.svg"]);
    assert_has(&std::fs::read_to_string(site.path("it.svg")).unwrap(), &["four stops", "#7a1fa2"]);
}
