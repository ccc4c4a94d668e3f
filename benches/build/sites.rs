//! Sites of any size, made from our own scenarios.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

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

pub fn retitle(scenario: &Path, start: &str) {
    let text = fs::read_to_string(scenario).unwrap();
    fs::write(scenario, text.replacen("title = \"", &format!("title = \"{start}"), 1)).unwrap();
}

/// Retitled copies without their recordings, and the plain pages that they link to.
pub fn make(site: &Path, count: usize, switches: &str) {
    let (ours, content) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("content"), site.join("content"));
    let scenarios = scenarios(&ours);
    for nth in 0..count {
        // The first round keeps our slugs, which links lead to. Striding gives a last, short round every module.
        let (round, place) = (nth / scenarios.len(), nth % scenarios.len());
        let in_round = scenarios.len().min(count - round * scenarios.len());
        let file = &scenarios[place * scenarios.len() / in_round];
        let module = content.join(file.parent().unwrap().file_name().unwrap());
        let suffix = if round == 0 { String::new() } else { format!("-{round}") };
        let copy = module.join(format!("{}{suffix}.md", file.file_stem().unwrap().display()));
        fs::create_dir_all(&module).and_then(|()| fs::copy(file, &copy)).unwrap();
        retitle(&copy, &format!("{nth}. "));
    }
    for page in fs::read_dir(&ours).unwrap().map(|entry| entry.unwrap().path()) {
        if page.is_file() {
            fs::copy(&page, content.join(page.file_name().unwrap())).unwrap();
        }
    }
    fs::write(site.join("stepmark.toml"), switches).unwrap();
}
