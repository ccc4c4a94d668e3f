//! State that notes when it may have changed. Whoever gets to change it leaves a mark, so the
//! history looks only where something happened, and no actor has to remember to tell it.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

use crate::small::{SmallMap, SmallSet};

#[derive(Default)]
pub struct Watched<T> {
    value: T,
    is_touched: Cell<bool>,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Watched<T> {
        Watched { value, is_touched: Cell::new(true) }
    }

    /// Whether it may have changed since this was last asked.
    pub fn take_touched(&self) -> bool {
        self.is_touched.take()
    }
}

impl<T> Deref for Watched<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Watched<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.is_touched.set(true);
        &mut self.value
    }
}

/// The same for each entry of a map.
pub struct WatchedMap<K, V> {
    map: SmallMap<K, V>,
    touched: RefCell<SmallSet<K>>,
}

impl<K: Ord + Clone, V> WatchedMap<K, V> {
    /// The keys whose entries may have come, changed or gone since this was last asked.
    pub fn take_touched(&self) -> SmallSet<K> {
        self.touched.take()
    }

    fn touch(&mut self, key: &K) -> &mut SmallMap<K, V> {
        self.touched.get_mut().insert(key.clone());
        &mut self.map
    }

    pub fn touch_all(&mut self) -> &mut SmallMap<K, V> {
        let touched = self.touched.get_mut();
        if !touched.iter().eq(self.map.keys()) {
            touched.extend(self.map.keys().cloned());
        }
        &mut self.map
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.touch(key).get_mut(key)
    }

    pub fn entry(&mut self, key: K) -> crate::small::Entry<'_, K, V> {
        self.touch(&key).entry(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.touch(&key).insert(key, value);
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.touch(key).remove(key)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.touch_all().iter_mut()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.touch_all().values_mut()
    }

    pub fn retain(&mut self, keeps: impl FnMut(&K, &mut V) -> bool) {
        self.touch_all().retain(keeps);
    }
}

impl<K, V> Default for WatchedMap<K, V> {
    fn default() -> Self {
        WatchedMap { map: SmallMap::new(), touched: RefCell::default() }
    }
}

impl<K, V> Deref for WatchedMap<K, V> {
    type Target = SmallMap<K, V>;
    fn deref(&self) -> &SmallMap<K, V> {
        &self.map
    }
}

impl<K: Ord + Clone, V> FromIterator<(K, V)> for WatchedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let map = SmallMap::from_iter(entries);
        WatchedMap { touched: RefCell::new(map.keys().cloned().collect()), map }
    }
}
