//! Results that are kept, to be used again.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Error;

type Entries = VecDeque<(String, Arc<dyn Any + Send + Sync>)>;

/// The values that were used last, each under a key that says all that it depends on.
pub struct Memo {
    capacity: usize,
    /// The latest comes first.
    entries: Mutex<Entries>,
}

impl Memo {
    /// One that keeps this many values.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    /// The value under `key`, or else what `make` gives. Other threads do not wait for `make`.
    pub fn get_or_make<T: Any + Send + Sync>(
        &self,
        key: String,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        if let Some(known) = self.get(&key).and_then(|known| known.downcast().ok()) {
            return Ok(known);
        }
        let value = Arc::new(make()?);
        self.put(key, value.clone());
        Ok(value)
    }

    fn get(&self, key: &str) -> Option<Arc<dyn Any + Send + Sync>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let place = entries.iter().position(|(known, _)| known == key)?;
        let (key, value) = entries.remove(place)?;
        entries.push_front((key, value.clone()));
        Some(value)
    }

    fn put(&self, key: String, value: Arc<dyn Any + Send + Sync>) {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.push_front((key, value));
        entries.truncate(self.capacity);
    }
}
