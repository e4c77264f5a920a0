//! The latest few results of one stage.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Problem;

/// Enough for before and after, two documents, and a step of undo.
const KEPT: usize = 4;

type Slot<T> = Arc<OnceLock<Result<Arc<T>, Problem>>>;

pub struct Memo<T> {
    /// Most recently used first.
    slots: Mutex<VecDeque<(String, Slot<T>)>>,
    capacity: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self::keeping(KEPT)
    }
}

impl<T> Memo<T> {
    pub fn keeping(capacity: usize) -> Self {
        Self { slots: Mutex::default(), capacity }
    }

    /// `key` must name all that `make` depends on. A second caller with the same key waits for the first.
    pub fn get_or_make(&self, key: &str, make: impl FnOnce() -> Result<T, Problem>) -> Result<Arc<T>, Problem> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|slot| slot.0 == key).and_then(|index| slots.remove(index));
        let (key, slot) = known.unwrap_or_else(|| (key.to_owned(), Slot::default()));
        slots.push_front((key, slot.clone()));
        slots.truncate(self.capacity);
        drop(slots);
        slot.get_or_init(|| make().map(Arc::new)).clone()
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        let slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.iter().find(|slot| slot.0 == key)?.1.get()?.clone().ok()
    }
}
