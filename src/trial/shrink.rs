//! Cuts a script down to the lines that a difference needs.

use super::script::Script;

/// Drops runs of lines, then single ones, for as long as the fault shows. `shows` gives the number
/// of lines after which it does.
pub fn shrink<E>(
    mut script: Script,
    after: usize,
    mut shows: impl FnMut(&Script) -> Result<Option<usize>, E>,
) -> Result<Script, E> {
    script.lines.truncate(after.max(1));
    let mut size = script.lines.len() / 2;
    while size > 0 {
        // The last line is the one that shows the fault.
        let mut end = script.lines.len() - 1;
        while end > 0 {
            let start = end.saturating_sub(size);
            let shorter =
                script.with_lines([&script.lines[..start], &script.lines[end..]].concat());
            if let Some(after) = shows(&shorter)? {
                script = shorter;
                script.lines.truncate(after.max(1));
            }
            end = start.min(script.lines.len() - 1);
        }
        size /= 2;
    }
    Ok(script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_that_the_fault_needs_are_left() {
        let lines = ('a'..='n').map(String::from).collect();
        let script = Script { title: String::new(), setup: String::new(), lines };
        let shows = |script: &Script| {
            let place = |wanted: &str| script.lines.iter().position(|line| line == wanted);
            Ok::<_, ()>(place("b").and(place("g")).and(place("k")).map(|index| index + 1))
        };
        assert_eq!(shrink(script, 11, shows).unwrap().lines, ["b", "g", "k"]);
    }
}
