//! A glossary's terms at their first use on a page.

use regex::Regex;

use crate::site::Site;
use crate::support::*;

const GLOSSARY: &str = "## Basics {#basics}\n### Consumer\nIt reads \"\\<all>\", e.g. news. More.\n\
                        ### Consumer group\nSeveral.\n### In-sync replicas (ISR) {#isr}\nKept up.\n\
                        ### Batch\nSome.\n### Log {.singular}\nA row.\n## Other {#other}\n### Window {#window .local}\nA range.\n";

fn site(prose: &str) -> Site {
    let text = scenario(&[ORDERS], "wait 1s") + prose;
    Site::of(&[
        ("content/glossary.md", GLOSSARY),
        ("content/basics/first.md", &text),
        ("content/other/second.md", &text),
    ])
}

/// The words that are marked, each with its term.
fn marked(html: &str) -> Vec<String> {
    let term = Regex::new(r#"<a class="term" href="[^"]*#([^"]*)"[^>]*>([^<]*)<"#).unwrap();
    term.captures_iter(html).map(|found| format!("{}: {}", &found[1], &found[2])).collect()
}

#[test]
fn each_term_is_marked_once_by_its_longest_name() {
    let files = site("A consumer\ngroup has Consumers, a consumer, batches, the isr, an in-sync replica, the ISR and a window.").build();
    let common = [
        "consumer-group: consumer\ngroup",
        "consumer: Consumers",
        "batch: batches",
        "isr: in-sync replica",
    ];
    assert_eq!(marked(&files["scenarios/first/index.html"]), common);
    assert_eq!(
        marked(&files["scenarios/second/index.html"]),
        [&common[..], &["window: window"]].concat()
    );
    let definition = "data-definition=\"It reads &quot;&lt;all&gt;&quot;, e.g. news.\"";
    assert_has(
        &files["scenarios/first/index.html"],
        &[definition, "href=\"../../glossary/index.html#batch\""],
    );
    for page in ["embed/first/index.html", "scenarios/first/slides.html", "glossary/index.html"] {
        assert!(marked(&files[page]).is_empty(), "{page}");
    }
}

#[test]
fn names_code_links_and_parts_of_words_are_left_alone() {
    let prose = "*consumer*, `batch`, [batch](https://example.org), <a href=\"https://example.org\">batch</a>, \
                 batch.size, batch=1, batching, it logs, and share-consumer.\n\n### Batch\n";
    assert!(marked(&site(prose).build()["scenarios/first/index.html"]).is_empty());
}

#[test]
fn a_site_can_do_without() {
    let site = site("A batch.");
    site.write("stepmark.toml", "terms = false\nsocial-cards = false\ndownloads = false");
    assert!(marked(&site.build()["scenarios/first/index.html"]).is_empty());
}
