//! What random scripts are made of: a file in `themes/` for each module of scenarios.
//!
//! A file has front matter, and then lists that each start with `--- NAME`. `lines` and `faults`
//! hold the moves of a script. From any other list one entry is drawn, which stands wherever the
//! front matter says `$NAME`. Everywhere, `{a|b}` is a choice and `; ` starts a new line. `@` is a
//! value that no other record has.

use fastrand::Rng;

macro_rules! themes {
    ($($name:literal),*) => {
        &[$(Theme { name: $name, text: include_str!(concat!("themes/", $name, ".txt")) }),*]
    };
}

pub const THEMES: &[Theme] = themes![
    "log-basics",
    "producers",
    "replication",
    "kraft",
    "storage",
    "consumer-groups",
    "transactions",
    "share-groups",
    "mirroring",
    "mixed"
];

pub struct Theme {
    pub name: &'static str,
    text: &'static str,
}

impl Theme {
    /// Consecutive seeds take the themes in turn.
    pub fn of(seed: u64) -> &'static Theme {
        &THEMES[(seed % THEMES.len() as u64) as usize]
    }

    pub fn draw_setup(&self, dice: &mut Rng) -> String {
        let mut setup = self.text.split("\n--- ").next().unwrap_or_default().to_owned();
        for (name, entries) in self.lists() {
            setup = setup.replace(&format!("${name}"), entries[dice.usize(..entries.len())]);
        }
        fill(&setup, dice).join("\n")
    }

    /// The pattern of a move, of one line or a few. Its values are numbered after `place`.
    pub fn draw_move(&self, is_fault: bool, place: usize, dice: &mut Rng) -> String {
        let wanted = if is_fault { "faults" } else { "lines" };
        let (_, moves) =
            self.lists().find(|(name, _)| *name == wanted).expect("a theme has both lists");
        let mut pattern = moves[dice.usize(..moves.len())].to_owned();
        for letter in 'a'..='f' {
            pattern = pattern.replacen('@', &format!("v{place}{letter}"), 1);
        }
        pattern
    }

    fn lists(&self) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
        self.text.split("\n--- ").skip(1).filter_map(|list| {
            let mut lines = list.lines().filter(|line| !line.is_empty());
            Some((lines.next()?, lines.collect()))
        })
    }
}

/// Makes every choice in a pattern, and gives its lines.
pub fn fill(pattern: &str, dice: &mut Rng) -> Vec<String> {
    let choose = |part: &str| {
        let choices: Vec<&str> = part.split('|').collect();
        choices[dice.usize(..choices.len())].replace("; ", "\n")
    };
    let text: String = pattern.split(['{', '}']).map(choose).collect();
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
