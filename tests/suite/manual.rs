//! The manual's examples play, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::support::*;
use crate::tutorial::blocks;

const SCRIPTS: &str = include_str!("../../docs/scripts.md");

#[test]
fn the_examples_of_scripts_play_with_their_front_matter() {
    let (setup, mut examples) =
        (blocks(SCRIPTS, "```", "toml")[0], blocks(SCRIPTS, "```", "kafka"));
    let about_acls = examples.pop().unwrap();
    assert!(examples.len() > 5 && about_acls.starts_with("admin grant"));
    for script in examples {
        accepted(&format!("+++\ntitle = 't'\n{setup}\n+++\n## s\n```kafka\n{script}\n```\n"));
    }
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let places = "README.md CONTRIBUTING.md docs src playground/README.md replay/README.md";
    let files = places.split(' ').flat_map(|place| WalkDir::new(root.join(place)));
    let files = files.map(|file| file.unwrap().into_path());
    files.filter(|file| file.extension().is_some_and(|kind| kind == "md")).collect()
}

fn has_anchor(page: &Path, id: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    text.contains(&format!("{{#{id}}}"))
        || text.lines().any(|line| line.starts_with('#') && anchor(line) == id)
}

#[test]
fn its_links_lead_to_files_and_headings() {
    let code = Regex::new(r"(?ms)^````.*?^````$|^```.*?^```$|`[^`\n]*`").unwrap();
    let link = Regex::new(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)").unwrap();
    let mut count = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let is_there =
                target.exists() && found.get(2).is_none_or(|id| has_anchor(&target, id.as_str()));
            assert!(is_there, "{}: {}", page.display(), &found[0]);
            count += 1;
        }
    }
    assert!(count > 100);
}
