//! A second build takes what it can from the first, and still gives what a first one would.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use crate::site::*;
use crate::support::*;

const CACHE: &str = "public/.stepmark-files.cache";

fn site() -> Site {
    let site =
        Site::of(&[("content/glossary.md", "+++\ntitle = 'Terms'\n+++\n## Offset\nA place.\n")]);
    for nth in 10..22 {
        let text =
            lesson().replacen("\n## Another", "\nAn offset. [More](s10.md#send)\n## Another", 1);
        site.write(&format!("content/m/s{nth}.md"), text);
    }
    site
}

fn edit(site: &Site, name: &str, old: &str, new: &str) {
    let text = fs::read_to_string(site.path(name)).unwrap();
    assert!(text.contains(old), "{old}");
    site.write(name, text.replacen(old, new, 1));
}

#[track_caller]
fn assert_like_a_first_build(site: &Site) {
    _ = fs::remove_dir_all(site.path("first"));
    site.succeeds(&["build", "--out", "first"]);
    assert_same_files(&site.build(), &files_in(&site.path("first")));
}

fn times(site: &Site) -> BTreeMap<String, SystemTime> {
    let time =
        |name: &str| fs::metadata(site.path("public").join(name)).unwrap().modified().unwrap();
    site.output().into_keys().map(|name| (name.clone(), time(&name))).collect()
}

/// Changes a file so that only reading it could tell.
fn plant(site: &Site, name: &str) {
    let time = fs::metadata(site.path(name)).unwrap().modified().unwrap();
    edit(site, name, "Test", "Tset");
    fs::File::options().write(true).open(site.path(name)).unwrap().set_modified(time).unwrap();
}

#[test]
fn every_kind_of_edit_gives_the_bytes_of_a_first_build() {
    let site = site();
    site.build();
    let edits: [&dyn Fn(); 10] = [
        &|| edit(&site, "content/m/s15.md", "'Test'", "'Retitled'"),
        &|| edit(&site, "content/m/s15.md", "orders a", "orders z"),
        &|| edit(&site, "content/m/s21.md", "title =", "weight = 1\naliases = ['old']\ntitle ="),
        &|| edit(&site, "content/glossary.md", "A place.", "A number."),
        &|| site.write("content/m/_index.md", "+++\ntitle = 'Module'\n+++\n"),
        &|| site.write("content/way.md", "+++\ntitle = 'Way'\nlessons = ['s11', 's20']\n+++\n"),
        &|| edit(&site, "content/m/s20.md", "'Test'", "'Last lesson'"),
        &|| edit(&site, "stepmark.toml", "downloads", "title = 'Ours'\ndownloads"),
        &|| site.write("templates/scenario/more.html", "{{ modules[0].scenarios[11].title }}"),
        &|| edit(&site, "content/m/s20.md", "'Last lesson'", "'Far away'"),
    ];
    for edit in edits {
        edit();
        assert_like_a_first_build(&site);
    }
}

#[test]
fn what_an_edit_cannot_reach_is_neither_made_nor_touched() {
    let (site, far) = (site(), "scenarios/s21/index.html");
    site.build();
    site.build();
    plant(&site, &format!("public/{far}"));
    let before = times(&site);
    edit(&site, "content/m/s11.md", "'Test'", "'Retitled'");
    assert_has(&site.build()[far], &["Tset"]);
    let after = times(&site);
    let touched = |name: &str| before[name] != after[name];
    assert!(
        touched("scenarios/s12/index.html") && !touched("embed/s12/index.html") && !touched(far)
    );
}

#[test]
fn a_damaged_cache_or_output_is_not_trusted() {
    let (site, page) = (site(), "public/scenarios/s12/index.html");
    let first = site.build();
    let damages: [&dyn Fn(); 6] = [
        &|| edit(&site, page, "Test", "Tset"),
        &|| fs::remove_file(site.path(page)).unwrap(),
        &|| edit(&site, CACHE, "\"minutes\":1", "\"minutes\":7"),
        &|| site.write(CACHE, ""),
        &|| site.write(CACHE, &fs::read(site.path(CACHE)).unwrap()[..2000]),
        // Another version seals its cache otherwise.
        &|| {
            plant(&site, page);
            edit(&site, CACHE, "\n", "0\n");
        },
    ];
    for damage in damages {
        damage();
        assert_same_files(&site.build(), &first);
    }
}

#[test]
fn a_second_build_makes_every_check_of_the_first() {
    let site = site();
    edit(&site, "content/m/s13.md", "[producers.shop]", "[producers.shop]\nsend.buffer.bytes = 1");
    let warnings = site.succeeds(&["build"]).err;
    assert_has(&warnings, &["send.buffer.bytes"]);
    assert_eq!(site.succeeds(&["build"]).err, warnings);
    site.fails(&["build", "--require-checked"], &["s21.md"]);
    edit(&site, "content/m/s10.md", "{#send}", "{#renamed}");
    site.fails(&["build"], &["content/m/s21.md:", "anchor"]);
}

#[test]
fn a_path_is_made_again_only_when_it_could_differ() {
    let (site, slides) = (site(), "way/slides.html");
    edit(&site, "stepmark.toml", "downloads = false", "downloads = true");
    site.write("content/way.md", "+++\ntitle = 'Way'\nlessons = ['s11']\n+++\nWelcome.\n");
    site.build();
    site.build();
    plant(&site, &format!("public/{slides}"));
    edit(&site, "content/m/s21.md", "'Test'", "'Far away'");
    assert_has(&site.build()[slides], &["Tset"]);
    let edits: [&dyn Fn(); 6] = [
        &|| edit(&site, "content/way.md", "Welcome.", "Hello."),
        &|| edit(&site, "content/m/s11.md", "orders a", "orders z"),
        &|| edit(&site, "content/glossary.md", "A place.", "A number."),
        &|| fs::remove_file(site.path("public/way/way.epub")).unwrap(),
        &|| edit(&site, "content/way.md", "Hello.", "```figure\ns21\n```"),
        &|| edit(&site, "content/m/s21.md", "orders a", "orders y"),
    ];
    for edit in edits {
        edit();
        assert_like_a_first_build(&site);
    }
}
