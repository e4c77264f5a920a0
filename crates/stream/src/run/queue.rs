//! A short queue between two threads, which forgets its oldest item before it grows.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// The longest that a thread waits before it looks whether it should stop.
pub(super) const POLL: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub(super) struct Newest<T> {
    items: Mutex<VecDeque<T>>,
    filled: Condvar,
    capacity: usize,
}

impl<T> Newest<T> {
    pub fn new(capacity: usize) -> Self {
        Self { items: Mutex::new(VecDeque::with_capacity(capacity)), filled: Condvar::new(), capacity }
    }

    /// Never waits. Gives back the item that was pushed out, if one was.
    pub fn push(&self, item: T) -> Option<T> {
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        let oldest = if items.len() == self.capacity { items.pop_front() } else { None };
        items.push_back(item);
        self.filled.notify_one();
        oldest
    }

    /// The oldest item, if one comes within `patience`.
    pub fn pop(&self, patience: Duration) -> Option<T> {
        let items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.filled.wait_timeout_while(items, patience, |items| items.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }
}
