//! The sitemap, canonical links, the 404 page and redirects.

use crate::html::{self, assert_sound};
use crate::site::*;
use crate::support::*;

const BASE: &str = "https://example.org/a&b/";

fn published(files: &[(&str, &str)]) -> Files {
    let site = Site::with(&lesson());
    site.write("stepmark.toml", format!("base-url = '{BASE}'"));
    files.iter().for_each(|(name, text)| site.write(name, text));
    site.build()
}

fn canonical(page: &str) -> Option<String> {
    let link = html::tags(page).into_iter().find(|tag| tag.get("rel") == Some("canonical"))?;
    link.get("href").map(str::to_owned)
}

fn renamed(aliases: &str) -> String {
    lesson().replacen("+++\n", &format!("+++\naliases = {aliases}\n"), 1)
}

#[test]
fn the_sitemap_lists_exactly_the_canonical_addresses() {
    let files = published(&[("content/über.md", "+++\ntitle = 'About'\n+++\nWords.")]);
    let entries = files["sitemap.xml"].split("<loc>").skip(1);
    let mut listed: Vec<_> =
        entries.map(|rest| html::text(rest.split("</loc>").next().unwrap())).collect();
    let mut claimed: Vec<_> = files
        .iter()
        .filter(|(name, _)| html::is_page(name))
        .filter_map(|(_, page)| canonical(page))
        .collect();
    listed.sort();
    claimed.sort();
    let pages =
        ["%C3%BCber/", "checked/", "", "playground/", "scenarios/first/idle/", "scenarios/first/"];
    assert_eq!(listed[..6], pages.map(|page| format!("{BASE}{page}index.html")));
    assert_eq!(listed[6..], [format!("{BASE}settings.html")]);
    assert_eq!(listed, claimed);
    assert_has(&files["sitemap.xml"], &["a&amp;b"]);
}

#[test]
fn without_a_base_url_nothing_claims_an_address() {
    let files = Site::with(&lesson()).build();
    assert!(!files.contains_key("sitemap.xml"));
    assert_eq!(canonical(&files["index.html"]), None);
    assert!(html::values(&files["404.html"], "href").contains(&"css/base.css".to_owned()));
}

#[test]
fn the_404_page_links_from_the_path_of_the_base_url() {
    let links = html::values(&published(&[])["404.html"], "href");
    assert!(links.contains(&"/a&b/css/base.css".to_owned()), "{links:?}");
    assert!(
        links.iter().all(|link| link.starts_with("/a&b/") || link.starts_with('#')),
        "{links:?}"
    );
}

#[test]
fn a_sites_own_sitemap_and_404_page_win() {
    let files = published(&[("static/404.html", "mine"), ("static/sitemap.xml", "mine too")]);
    assert_eq!([&files["404.html"], &files["sitemap.xml"]], ["mine", "mine too"]);
}

#[test]
fn an_alias_leads_to_every_page_and_embed_and_keeps_the_trace() {
    let files = Site::with(&renamed("['old']")).build();
    assert_sound(&files);
    for (section, run, root) in [("scenarios", "", "../../"), ("embed", "idle/", "../../../")] {
        let targets =
            html::values(&files[&format!("{section}/old/{run}index.html")], "data-target");
        assert_eq!(targets, [format!("{root}{section}/first/{run}index.html")]);
    }
    assert_eq!(files["scenarios/old/trace.json"], files["scenarios/first/trace.json"]);
}

#[test]
fn an_alias_never_takes_the_place_of_a_scenario() {
    let site = Site::with(&renamed("['Second']"));
    site.write("content/basics/second.md", lesson());
    assert_has(&site.succeeds(&["build"]).err, &["the alias `Second` leads nowhere", "second.md"]);
    assert!(site.output().keys().all(|name| !name.contains("Second")));
}
