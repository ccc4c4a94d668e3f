//! How a list differs from one snapshot to another, so that a reader need not start over.

use std::ops::Range;

use imbl::Vector;
use imbl::vector::Focus;

/// What a list has lost at either end and gained at its back, as places in the old or the new list.
///
/// A change in the middle counts as losing all that follows, and gaining it again.
pub struct Edit {
    pub trimmed: Range<usize>,
    pub undone: Range<usize>,
    pub added: Range<usize>,
}

impl Edit {
    pub fn of<T>(old: &Vector<T>, new: &Vector<T>, is_same: fn(&T, &T) -> bool) -> Edit {
        Edit::after_trimming((old, 0..0), (new, 0), is_same)
    }

    /// Compares what follows `trimmed` in the old list with the new one from `start` on.
    pub(super) fn after_trimming<T>(
        (old, trimmed): (&Vector<T>, Range<usize>),
        (new, start): (&Vector<T>, usize),
        is_same: fn(&T, &T) -> bool,
    ) -> Edit {
        let most = (old.len() - trimmed.end).min(new.len() - start);
        let mut kept = if old.ptr_eq(new) && trimmed.end == start { most } else { 0 };
        let (mut olds, mut news) = (old.focus(), new.focus());
        while kept < most {
            let (was, is) = (chunk(&mut olds, trimmed.end + kept), chunk(&mut news, start + kept));
            // Snapshots share whole chunks, and those need no look.
            if was.as_ptr() != is.as_ptr()
                && let Some(nth) = was.iter().zip(is).position(|(was, is)| !is_same(was, is))
            {
                kept += nth;
                break;
            }
            kept += was.len().min(is.len());
        }
        Edit { undone: trimmed.end + kept..old.len(), trimmed, added: start + kept..new.len() }
    }

    pub fn removed<'a, T>(&self, old: &'a Vector<T>) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.trimmed.clone().chain(self.undone.clone()).map(|index| &old[index])
    }

    pub fn added<'a, T>(&self, new: &'a Vector<T>) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.added.clone().map(|index| &new[index])
    }
}

/// The items from `index` on that lie together in memory.
fn chunk<'a, T>(
    list: &'a mut Focus<'_, T, imbl::shared_ptr::DefaultSharedPtr>,
    index: usize,
) -> &'a [T] {
    let (places, items) = list.chunk_at(index);
    &items[index - places.start..]
}

/// The items after the first `known`. Unlike `skip`, it does not walk through those.
pub fn after<T>(
    list: &Vector<T>,
    known: usize,
) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
    (known..list.len()).map(|index| &list[index])
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    thread_local!(static COMPARED: Cell<usize> = const { Cell::new(0) });

    fn counted(a: &u32, b: &u32) -> bool {
        COMPARED.set(COMPARED.get() + 1);
        a == b
    }

    #[test]
    fn an_edit_names_what_changed_without_comparing_what_is_shared() {
        let old: Vector<u32> = (0..100_000).collect();
        let mut new = old.skip(1000);
        new.truncate(98_000);
        new.extend([7, 8]);
        let edit = Edit::after_trimming((&old, 0..1000), (&new, 0), counted);
        assert_eq!((edit.trimmed.clone(), edit.undone.clone()), (0..1000, 99_000..100_000));
        assert_eq!(Vec::from_iter(edit.added(&new)), [&7, &8]);
        assert!(COMPARED.get() < 500, "{} comparisons", COMPARED.get());
    }
}
