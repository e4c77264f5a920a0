//! Undo and redo, over the texts that a project's file has had.

const MOST_STEPS: usize = 200;

#[derive(Default)]
pub struct History {
    pub past: Vec<String>,
    pub future: Vec<String>,
    gesture: Option<String>,
}

impl History {
    /// The file has changed from `old`. Changes in a row that name the same gesture make one step.
    pub fn record(&mut self, old: String, gesture: Option<&str>) {
        if gesture.is_none() || gesture != self.gesture.as_deref() {
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
            self.past.push(old);
        }
        (self.future, self.gesture) = (Vec::new(), gesture.map(Into::into));
    }

    /// Takes a step back or on from `present`, once `restore` has put its text in place.
    pub fn travel<E>(
        &mut self,
        is_back: bool,
        present: String,
        restore: impl FnOnce(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let (from, to) = if is_back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        if let Some(text) = from.last() {
            restore(text)?;
            from.pop();
            to.push(present);
            self.gesture = None;
        }
        Ok(())
    }
}
