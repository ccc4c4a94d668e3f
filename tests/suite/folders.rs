//! Which files a build reads, and what it may do to the output folder.

use std::fs;

use crate::html;
use crate::site::*;
use crate::support::*;

#[test]
fn builds_are_identical_whatever_the_folder_zone_and_order_of_creation() {
    let (lesson, other) = (lesson(), scenario(&[THREE_ORDERS, READER], "reader poll"));
    let mut sources = [
        ("content/a/one.md", lesson.as_str()),
        ("content/a/two.md", &other),
        ("content/b/three.md", &lesson),
        ("content/about.md", "About."),
    ];
    let here = Site::of(&sources);
    sources.reverse();
    let (there, elsewhere) = (Site::of(&sources), Site::of(&[]));
    let mut build = elsewhere.command(&["build", there.path("").to_str().unwrap(), "--out", "x/y"]);
    assert!(
        build
            .env("TZ", "Asia/Seoul")
            .env("RAYON_NUM_THREADS", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_same_files(&here.build(), &files_in(&elsewhere.path("x/y")));
}

#[test]
fn files_saved_on_windows_give_the_same_site() {
    let build = |save: fn(&str) -> String| {
        Site::of(&[
            ("stepmark.toml", &save("title = 'Mine'\nlanguage = 'de'\n")),
            ("content/_index.md", &save("+++\ntitle = 'Home'\n+++")),
            ("content/about.md", &save("One\ntwo\n\n```\ncode\n```\n")),
            ("content/basics/first.md", &save(&lesson())),
        ])
        .build()
    };
    let plain = build(str::to_owned);
    assert_has(&plain["index.html"], &["lang=\"de\"", "Mine"]);
    assert_same_files(&plain, &build(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))));
}

#[test]
fn a_failed_build_leaves_the_last_good_output_alone() {
    let site = Site::with(&lesson());
    let good = site.build();
    site.write("content/basics/new.md", lesson());
    for broken in [lesson().replace("hw=1", "hw=2"), lesson() + "[x](none.md)", "+++".to_owned()] {
        site.write("content/basics/first.md", broken);
        site.fails(&["build"], &["content/basics/first.md:"]);
        assert_same_files(&site.output(), &good);
    }
}

#[test]
fn stale_files_go_and_foreign_files_stay() {
    let site = Site::with(&lesson());
    site.write("static/old.txt", "old");
    site.build();
    let foreign = ["notes.txt", ".git/HEAD", "scenarios/first/mine.txt"];
    foreign.iter().for_each(|name| site.write(&format!("public/{name}"), "mine"));
    fs::rename(site.path("content/basics/first.md"), site.path("content/basics/b.md")).unwrap();
    fs::remove_file(site.path("static/old.txt")).unwrap();

    let mut expected = Site::of(&[("content/basics/b.md", &lesson())]).build();
    expected.extend(foreign.map(|name| (name.to_owned(), "mine".to_owned())));
    assert_same_files(&site.build(), &expected);
    assert!(!site.path("public/embed/first").exists());
}

#[test]
fn a_foreign_file_is_never_overwritten() {
    let site = Site::with(&lesson());
    site.build();
    site.write("public/about/index.html", "mine");
    site.write("content/about.md", "About.");
    let before = site.output();
    site.fails(&["build"], &["about/index.html", "in the way"]);
    assert_same_files(&site.output(), &before);
}

#[test]
fn a_foreign_file_where_a_folder_must_go_fails_before_anything_changes() {
    let site = Site::with(&lesson());
    site.build();
    site.write("public/scenarios/second", "mine");
    fs::rename(site.path("content/basics/first.md"), site.path("content/basics/second.md"))
        .unwrap();
    let before = site.output();
    site.fails(&["build"], &["scenarios/second"]);
    assert_same_files(&site.output(), &before);
}

#[test]
fn the_output_must_be_a_folder_of_its_own() {
    let site = Site::with(&lesson());
    site.write("notes/notes.txt", "mine");
    let before = files_in(&site.path(""));
    for out in [".", "content", "content/out", "static/site", "templates", "new/../content/x"] {
        site.fails(&["build", "--out", out], &["overlaps"]);
    }
    site.fails(&["build", "--out", "notes"], &["no build wrote"]);
    site.fails(&["build", "--out", "notes/notes.txt"], &["notes.txt"]);
    assert_same_files(&files_in(&site.path("")), &before);
}

#[test]
fn two_sources_cannot_share_an_address() {
    for (first, second) in [
        ("content/a/ISR.md", "content/b/isr.md"),
        ("content/a/same.md", "content/b/same.md"),
        ("content/a/one.md", "static/scenarios/ONE/index.html"),
        ("content/a/one.md", "static/embed"),
    ] {
        Site::of(&[(first, &lesson()), (second, &lesson())]).fails(&["check"], &[first, second]);
    }
}

#[test]
fn a_misplaced_file_is_named() {
    for (name, phrase) in [
        ("content/a/b/deep.md", "too deep"),
        ("content/a/two words.md", "address"),
        ("content/loose.md", "content/MODULE/SLUG.md"),
    ] {
        Site::of(&[(name, &lesson())]).fails(&["check"], &[name, phrase]);
    }
}

#[test]
fn what_editors_leave_behind_is_passed_over() {
    let site = Site::with(&lesson());
    let clean = site.build();
    for name in [".first.md.swp", "first.md~", "4913", "._first.md", "#first.md#", ".DS_Store"] {
        site.write(&format!("content/basics/{name}"), b"\xff");
        site.write(&format!("static/{name}"), b"\xff");
    }
    assert_same_files(&site.build(), &clean);
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_files_only_and_the_rest_are_named() {
    let site = Site::with(&lesson());
    site.write("outside.md", lesson());
    let links =
        [("a.md", "a.md"), (".", "loop"), ("none", "dangling.md"), ("../../outside.md", "real.md")];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, site.path(&format!("content/basics/{name}"))).unwrap();
    }
    assert_has(
        &site.succeeds(&["build"]).err,
        &["basics/a.md", "loop", "dangling.md", "not followed"],
    );
    assert!(site.path("public/scenarios/real/index.html").exists());

    std::os::unix::fs::symlink("content", site.path("alias")).unwrap();
    site.fails(&["build", "--out", "alias/out"], &["overlaps"]);
}

#[test]
fn a_scenario_that_an_editor_saved_as_text_is_named() {
    let site = Site::with(&lesson());
    site.write("content/basics/second.md.txt", lesson());
    assert_has(&site.succeeds(&["check"]).err, &["second.md.txt", "makes no page"]);
}

#[test]
fn a_site_can_replace_and_add_templates_and_static_files() {
    let files = Site::of(&[
        ("content/basics/first.md", &lesson()),
        ("content/about.md", "Words."),
        ("templates/page.html", "{% include \"mine.html\" %} {{ title }} {{ html | safe }}"),
        ("templates/mine.html", "Mine:"),
        ("static/css/base.css", "body {}"),
        ("static/CNAME", "example.org"),
    ])
    .build();
    assert_eq!(html::text(&files["about/index.html"]), "Mine: About Words.");
    assert_eq!((&*files["css/base.css"], &*files["CNAME"]), ("body {}", "example.org"));
    html::assert_sound(&files);
}

#[test]
fn a_broken_template_is_named_with_its_line() {
    for template in ["\n{% if %}", "\n{{ nothing.here }}"] {
        let site = Site::with(&lesson());
        site.write("templates/home.html", template);
        site.fails(&["build"], &["home.html:2:"]);
    }
}

#[test]
fn mistakes_in_the_configuration_are_placed() {
    let site = Site::with(&lesson());
    for (line, place, phrase) in [
        ("base_url = 'https://example.org'", "2:1", "did you mean `base-url`?"),
        ("base-url = 'example.org'", "2:12", "https://"),
        ("downloads = 'perhaps'", "2:13", "true"),
        ("language = en", "2:12", "invalid TOML"),
    ] {
        site.write("stepmark.toml", format!("title = 'Mine'\n{line}\n"));
        site.fails(&["check"], &[&format!("stepmark.toml:{place}"), phrase]);
    }
}
