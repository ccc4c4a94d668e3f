//! A long list as runs of record ids or offsets, kept up from step to step.

use std::collections::VecDeque;

use crate::trace::{Edit, Listing};

#[derive(Default)]
pub struct Runs<'a> {
    list: Option<Listing<'a>>,
    /// Each as its first and last.
    runs: VecDeque<(i64, i64)>,
}

impl<'a> Runs<'a> {
    /// The runs of the same field at another moment.
    pub fn follow(&mut self, list: Listing<'a>) -> Vec<(i64, i64)> {
        let mut added = list.places();
        if let Some(old) = self.list.replace(list) {
            let edit = list.edit_since(old);
            let Edit { trimmed, undone, .. } = edit;
            old.items(trimmed).for_each(|_| self.pop_front());
            old.items(undone).for_each(|_| self.pop_back());
            added = edit.added;
        }
        list.items(added).for_each(|item| self.push(item.number()));
        self.runs.iter().copied().collect()
    }

    fn push(&mut self, number: i64) {
        match self.runs.back_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => self.runs.push_back((number, number)),
        }
    }

    fn pop_front(&mut self) {
        self.runs.pop_front_if(|(first, last)| {
            *first += 1;
            first > last
        });
    }

    fn pop_back(&mut self) {
        self.runs.pop_back_if(|(first, last)| {
            *last -= 1;
            first > last
        });
    }
}
