//! Numbers for things, in the order in which they first appear.

use std::collections::HashMap;
use std::hash::Hash;

#[derive(Default)]
pub(crate) struct Numbering<T> {
    pub list: Vec<T>,
    places: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// The place of `item` in the list, to which it is added if it is new.
    pub fn place(&mut self, item: &T) -> usize {
        self.places.get(item).copied().unwrap_or_else(|| {
            self.places.insert(item.clone(), self.list.len());
            self.list.push(item.clone());
            self.list.len() - 1
        })
    }
}
