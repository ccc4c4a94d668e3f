//! Hints at the name that an author meant.

/// A hint that names the known word nearest to `name`, or lists the known words.
pub fn suggest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LISTED: usize = 24;
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match nearest(name, &known) {
        Some(word) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "this scenario declares none".to_owned(),
        None if known.len() <= LISTED => format!("the choices are `{}`", known.join("`, `")),
        None => format!("none of the {} known names is like it", known.len()),
    }
}

/// The known name that `name` misspells, or spells with a word more or fewer.
pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let distance = |word: &str| strsim::osa_distance(&dotted(&typed), &dotted(word));
    let mut ranked: Vec<(usize, &str)> = known.iter().map(|word| (distance(word), *word)).collect();
    ranked.sort_unstable();
    let slips = typed.chars().count().div_ceil(4).min(4);
    let misspelt = |most: usize| ranked.first().filter(|(distance, _)| *distance <= most);
    let reworded = || ranked.iter().find(|(_, word)| shares_words(&dotted(&typed), &dotted(word)));
    misspelt(slips.min(1)).or_else(reworded).or(misspelt(slips)).map(|(_, word)| *word)
}

fn dotted(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], ".")
}

/// Whether one name has all words of the other, which are at least half of its own.
fn shares_words(one: &str, other: &str) -> bool {
    let mut names = [one, other].map(|name| name.split('.').collect::<Vec<_>>());
    names.sort_by_key(Vec::len);
    let [fewer, more] = names;
    2 * fewer.len() >= more.len() && fewer.iter().all(|word| more.contains(word))
}
