//! The walkthroughs that Stepmark has built, as a site for Hugo.

use std::fs;
use std::path::Path;

use regex::{Captures, Regex};
use walkdir::WalkDir;

const CONFIG: &str = "disableKinds = ['taxonomy', 'term', 'rss', 'sitemap']\n\
                      markup.goldmark.renderer.unsafe = true\nmarkup.highlight.noClasses = false\n";
const PAGE: &str = "<!doctype html><title>{{ .Title }}</title><main>{{ .Content }}</main>";
const LIST: &str = "<!doctype html>{{ range .Site.RegularPages }}<a href=\"{{ .RelPermalink }}\">{{ .Title }}</a>{{ end }}";

/// Gives Hugo each walkthrough's and variant's page, but no embed, trace or index. Says how many
/// pages and bytes that is.
pub fn make(site: &Path, built: &Path) -> (usize, usize) {
    let write = |name: &str, text: &str| {
        fs::create_dir_all(site.join(name).parent().unwrap())
            .and_then(|()| fs::write(site.join(name), text))
            .unwrap()
    };
    write("hugo.toml", CONFIG);
    write("layouts/_default/single.html", PAGE);
    write("layouts/index.html", LIST);
    let (converter, mut bytes) = (Converter::new(), 0);
    let files =
        WalkDir::new(built.join("scenarios")).into_iter().map(|file| file.unwrap().into_path());
    let pages: Vec<_> = files.filter(|file| file.ends_with("index.html")).collect();
    for (nth, page) in pages.iter().enumerate() {
        let html = fs::read_to_string(page).unwrap();
        let main =
            html.split_once("<main id=\"sm-main\">").unwrap().1.split_once("</main>").unwrap().0;
        // Markdown would take an indented line for code, and a blank one for the end of the HTML.
        let main = main
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        let body = converter.convert(&main);
        bytes += body.len();
        write(
            &format!("content/page-{nth}.md"),
            &format!("+++\ntitle = 'Page {nth}'\n+++\n{body}"),
        );
    }
    (pages.len(), bytes)
}

/// Makes Markdown of prose, tables and code, as a Hugo author would have them. Diagrams stay as drawn.
struct Converter {
    parts: Regex,
    tag: Regex,
}

impl Converter {
    fn new() -> Converter {
        let parts = r#"(?s)<div class="prose[^>]*>(?<prose>.*?)</div>|<table(?: class="(?:trace|invariants)")?>(?<table>.*?)</table>|<pre(?<kind>[^>]*)>(?<code>.*?)</pre>"#;
        Converter { parts: Regex::new(parts).unwrap(), tag: Regex::new("<[^>]*>").unwrap() }
    }

    fn words(&self, html: &str) -> String {
        self.tag.replace_all(html, "").trim().to_owned()
    }

    fn convert(&self, html: &str) -> String {
        let convert = |found: &Captures| match (found.name("prose"), found.name("table")) {
            (Some(prose), _) => {
                let marks = [
                    ("<code>", "`"),
                    ("</code>", "`"),
                    ("<em>", "*"),
                    ("</em>", "*"),
                    ("</p>", "\n"),
                ];
                let marked = marks
                    .iter()
                    .fold(prose.as_str().to_owned(), |text, (tag, mark)| text.replace(tag, mark));
                format!("\n\n{}\n\n", self.words(&marked))
            }
            (_, Some(table)) => self.table(table.as_str()),
            _ => {
                let language = if found["kind"].contains("shell") { "sh" } else { "" };
                format!(
                    "\n\n```{language}\n{}\n```\n\n",
                    html_escape::decode_html_entities(&self.words(&found["code"]))
                )
            }
        };
        self.parts.replace_all(html, convert).into_owned()
    }

    fn table(&self, html: &str) -> String {
        let row = |row: &str| {
            format!(
                "| {}",
                self.words(&row.replace("</td>", " |").replace("</th>", " |")).replace('\n', " ")
            )
        };
        let mut rows: Vec<String> =
            html.split("</tr>").filter(|row| row.contains("<tr")).map(row).collect();
        rows.insert(1, "|---".repeat(rows[0].matches('|').count() - 1) + "|");
        format!("\n\n{}\n\n", rows.join("\n"))
    }
}
