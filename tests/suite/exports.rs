//! `stepmark export`, and the pictures and copies that a build writes.

use std::fs;

use crate::html;
use crate::site::*;
use crate::support::*;

const FILE: &str = "content/basics/first.md";

fn export(site: &Site, from: &str, format: &str, flags: &[&str]) -> Vec<u8> {
    let out = format!("out/export.{format}");
    site.succeeds(&[&["export", from, "--format", format, "--out", &out], flags].concat());
    fs::read(site.path(&out)).unwrap()
}

fn export_text(site: &Site, from: &str, format: &str, flags: &[&str]) -> String {
    String::from_utf8(export(site, from, format, flags)).unwrap()
}

fn png_size(bytes: &[u8]) -> [u32; 2] {
    assert_eq!(&bytes[1..4], b"PNG");
    [16, 20].map(|at| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()))
}

#[test]
fn a_picture_is_of_the_key_step_or_of_the_one_named() {
    let site = Site::with(&lesson());
    for (flags, heading) in [
        (&[][..], "Step 2 of 2 · Another send"),
        (&["--step", "send"], "Step 1 of 2 · A send"),
        (&["--step", "1"], "Step 1 of 2 · A send"),
        (&["--step", "idle"], "Step 2 of 2 · What if not?"),
        (&["--variant", "idle", "--step", "send"], "What if not?. Step 1 of 2"),
    ] {
        assert_has(&export_text(&site, FILE, "svg", flags), &[heading]);
    }
    site.fails(
        &["export", FILE, "--format", "svg", "--out", "x", "--step", "sned"],
        &["did you mean `send`"],
    );
    assert_eq!(png_size(&export(&site, FILE, "png", &[]))[0], 1440);
}

#[test]
fn a_picture_stands_alone_in_the_sites_colours() {
    let site = Site::with(&lesson().replace("title = 'Test'", "title = \"<b>&\\u000b\""));
    site.write("stepmark.toml", "[colours]\nnow = ['#123456', '#abcdef']");
    for (theme, colours) in [("light", ["#123456", "#fff"]), ("dark", ["#abcdef", "#1b1e22"])] {
        let svg = export_text(&site, FILE, "svg", &["--theme", theme]);
        assert_has(&svg, &colours);
        assert_lacks(&svg, &["var(", "class=", "<style", "<b>"]);
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert_has(
            document.root_element().first_element_child().unwrap().text().unwrap(),
            &["<b>&"],
        );
    }
}

#[test]
fn markdown_has_its_values_its_pictures_and_only_links_that_work() {
    let prose =
        "It ends at\n{{ orders-0 leo }}: [here](#send), [there](../about.md), ![dot](dot.svg).\n";
    let site = Site::with(&(lesson().replace("## Another", &format!("{prose}## Another"))));
    site.write("content/basics/dot.svg", "<svg/>");
    site.write("content/about.md", "About");
    let markdown = export_text(&site, FILE, "md", &[]);
    assert_has(
        &markdown,
        &["# Test\n", "A send\n", "It ends at\n`1`: [here](#send), there, ", "shop send orders a"],
    );
    let pictures: Vec<&str> =
        markdown.split("](export-").skip(1).map(|rest| rest.split(')').next().unwrap()).collect();
    assert_eq!(pictures.len(), 4);
    assert!(pictures.iter().all(|path| site.path(&format!("out/export-{path}")).is_file()));
    let published = export_text(&site, FILE, "md", &["--base-url", "https://example.org"]);
    assert_has(&published, &["[there](https://example.org/about/index.html)"]);
}

#[test]
fn a_copy_refers_to_no_file() {
    let site = Site::with(&(lesson() + "## More\n![dot](dot.svg) and [a page](../about.md)"));
    site.write("content/basics/dot.svg", "<svg/>");
    site.write("content/about.md", "About");
    for from in [FILE, "."] {
        let copy = export_text(&site, from, "html", &[]).replace("\\\"", "\"");
        assert_has(
            &copy,
            &["src=\"data:image/svg+xml;base64,", "?page=scenarios/first/idle/index.html"],
        );

        for value in [" href=\"", " src=\""].iter().flat_map(|name| copy.split(name).skip(1)) {
            assert!(
                ["#", "?page=", "data:"].iter().any(|start| value.starts_with(start)),
                "{value:.60}"
            );
        }
    }
}

#[test]
fn a_file_needs_no_site_and_another_files_mistakes_do_not_stop_it() {
    let site = Site::with(&lesson());
    site.write("content/basics/broken.md", "+++");
    site.write("alone.md", lesson() + "## More\n[Gone](other.md)");
    for format in ["html", "md", "epub"] {
        assert!(!export(&site, FILE, format, &[]).is_empty());
        let outcome = site.succeeds(&["export", "alone.md", "--format", format, "--out", "x"]);
        assert_has(&outcome.err, &["warning", "left out"]);
    }
    site.fails(&["export", ".", "--format", "html", "--out", "x"], &["broken.md"]);
}

#[test]
fn the_same_sources_give_the_same_book() {
    let [one, other] = [(); 2].map(|()| export(&Site::with(&lesson()), ".", "epub", &[]));
    assert!(one == other && one[30..58] == *b"mimetypeapplication/epub+zip");
}

#[test]
fn an_export_replaces_no_source_and_refuses_what_it_cannot_do() {
    let site = Site::with(&lesson());
    site.fails(&["export", FILE, "--format", "md", "--out", FILE], &["stays as it is"]);
    site.fails(&["export", FILE, "--format", "md", "--out", "content"], &["stays as it is"]);
    assert_eq!(fs::read_to_string(site.path(FILE)).unwrap(), lesson());
    site.fails(&["export", ".", "--format", "png", "--out", "x"], &["name a scenario's file"]);
    site.fails(&["export", "gone.md", "--format", "png", "--out", "x"], &["gone.md"]);
    assert_eq!(
        site.run(&["export", FILE, "--format", "html", "--out", "x", "--step", "1"]).status,
        Some(2)
    );
    assert!(!site.path("x").exists());
}

#[test]
fn cards_and_downloads_come_by_default_and_can_each_be_switched_off() {
    let site = Site::with(&lesson());
    let extras = |files: &Files| {
        ["card.png", "first.offline.html", "send.svg"]
            .map(|name| files.contains_key(&format!("scenarios/first/{name}")))
    };
    fs::remove_file(site.path("stepmark.toml")).unwrap();
    site.succeeds(&["build", "--base-url", "https://example.org/k"]);
    let files = site.output();
    assert_eq!(extras(&files), [true; 3]);
    assert_eq!(
        png_size(&fs::read(site.path("public/scenarios/first/idle/card.png")).unwrap()),
        [1200, 630]
    );
    let contents = html::values(&files["scenarios/first/index.html"], "content");
    assert!(contents.contains(&"https://example.org/k/scenarios/first/card.png".to_owned()));
    html::assert_sound(&files);
    for (key, expected) in
        [("social-cards", [false, true, true]), ("downloads", [true, false, false])]
    {
        site.write("stepmark.toml", format!("{key} = false"));
        let files = site.build();
        assert_eq!(extras(&files), expected);
        html::assert_sound(&files);
    }
}
