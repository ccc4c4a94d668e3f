//! Sites of any size, made from our own scenarios.

use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use walkdir::WalkDir;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// No two have the same topics, so no two have the same trace. No recording fits them.
    Distinct,
    /// They differ only in slug and title, so that each is also compared with its recording.
    Recorded,
}

pub fn scenarios(content: &Path) -> Vec<PathBuf> {
    let files = WalkDir::new(content)
        .min_depth(2)
        .sort_by_file_name()
        .into_iter()
        .map(|file| file.unwrap().into_path());
    files
        .filter(|file| {
            file.extension().is_some_and(|kind| kind == "md") && !file.ends_with("_index.md")
        })
        .collect()
}

pub fn make(site: &Path, count: usize, kind: Kind, switches: &str) {
    let ours = scenarios(&Path::new(env!("CARGO_MANIFEST_DIR")).join("content"));
    for nth in 0..count {
        // The first round keeps our slugs, which links lead to. Striding gives a last, short round every module.
        let (round, place) = (nth / ours.len(), nth % ours.len());
        let file = &ours[place * ours.len() / ours.len().min(count - round * ours.len())];
        let module = site.join("content").join(file.parent().unwrap().file_name().unwrap());
        let suffix = if round == 0 { String::new() } else { format!("-{round}") };
        let copy = module.join(format!("{}{suffix}.md", file.file_stem().unwrap().display()));
        let text = fs::read_to_string(file).unwrap().replacen(
            "title = \"",
            &format!("title = \"{nth}. "),
            1,
        );
        fs::create_dir_all(&module).unwrap();
        fs::write(&copy, if kind == Kind::Distinct { rename_topics(&text, nth) } else { text })
            .unwrap();
        if kind == Kind::Recorded {
            fs::copy(file.with_extension("kafka.json"), copy.with_extension("kafka.json")).unwrap();
        }
    }
    fs::write(site.join("stepmark.toml"), switches).unwrap();
}

fn rename_topics(text: &str, nth: usize) -> String {
    let declared = Regex::new(r"(?:\[topics\.|create-topic )([a-z]+)").unwrap();
    let names: Vec<&str> =
        declared.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect();
    let used =
        Regex::new(&format!(r"(?<before>[^\w#-])(?<name>{})(?<after>-\d|[^\w-])", names.join("|")))
            .unwrap();
    let renamed = used.replace_all(text, format!("${{before}}${{name}}{nth}${{after}}"));
    // A callout has no room for longer names, so its own words stay as they were.
    let callout = Regex::new(r#"(?m)^(?<target>point [^"]*)(?<words>".*)$"#).unwrap();
    let word = Regex::new(&format!(r"(?<value>\{{\{{.*?\}}\}})|(?<name>{}){nth}", names.join("|")));
    let word = word.unwrap();
    let restore = |line: &Captures| {
        format!("{}{}", &line["target"], word.replace_all(&line["words"], "${value}${name}"))
    };
    callout.replace_all(&renamed, restore).into_owned()
}
