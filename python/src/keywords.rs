//! Keyword arguments in, and dictionaries out.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use posewright::Note;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;

pub type Dict<'py> = Bound<'py, PyDict>;
/// A note's text, and the flag that overrides it.
pub type NotePair = (String, Option<String>);

macro_rules! dict {
    ($py:expr, $($key:ident: $value:expr),* $(,)?) => {{
        let dict = pyo3::types::PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)*
        dict
    }};
}
pub(crate) use dict;

/// Sets each field from the keyword of the same name, if that was given.
macro_rules! fill {
    ($options:expr, $keywords:expr, $($field:ident),*) => {$(
        if let Some(value) = $keywords.given(stringify!($field))? {
            $options.$field = value;
        }
    )*};
}
pub(crate) use fill;

/// A keyword that is `None` counts as not given.
pub trait Keywords<'py> {
    fn given<T: FromPyObjectOwned<'py>>(&self, key: &str) -> Outcome<Option<T>>;

    fn parsed<T: FromStr<Err: Display>>(&self, key: &str) -> Outcome<Option<T>> {
        let parse = |text: String| text.parse().map_err(|error| usage(format!("{key}: {error}")));
        self.given(key)?.map(parse).transpose()
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Outcome<Option<T>> {
        self.given(key)?.map(|name: String| choose(key, &name, choices.iter().copied())).transpose()
    }

    fn cloned<T: Any + Clone>(&self, key: &str) -> Outcome<Option<T>> {
        self.given(key)?.map(|handle: Py<Handle>| handle.get().value().cloned()).transpose()
    }

    fn radians(&self, key: &str) -> Outcome<Option<f32>> {
        Ok(self.given(key)?.map(|degrees: f64| degrees.to_radians() as f32))
    }
}

impl<'py> Keywords<'py> for Dict<'py> {
    fn given<T: FromPyObjectOwned<'py>>(&self, key: &str) -> Outcome<Option<T>> {
        let Some(value) = self.get_item(key)?.filter(|value| !value.is_none()) else { return Ok(None) };
        value.extract::<T>().map(Some).map_err(|error| {
            let (error, py): (PyErr, _) = (error.into(), self.py());
            let message = format!("{key}: {}", error.value(py));
            if error.is_instance_of::<PyTypeError>(py) { PyTypeError::new_err(message).into() } else { usage(message) }
        })
    }
}

pub fn choose<N: AsRef<str>, T>(key: &str, name: &str, choices: impl IntoIterator<Item = (N, T)>) -> Outcome<T> {
    let mut known = Vec::new();
    for (choice, value) in choices {
        if choice.as_ref().eq_ignore_ascii_case(name) {
            return Ok(value);
        }
        known.push(choice.as_ref().to_owned());
    }
    Err(usage(format!("{key}: `{name}` is not one of {}", known.join(", "))))
}

pub fn pairs(notes: &[Note]) -> Vec<NotePair> {
    notes.iter().map(|note| (note.text.clone(), note.flag.map(str::to_owned))).collect()
}

pub fn note((text, flag): NotePair) -> Note {
    // A note's flag is static. There are few of them, and each is leaked once.
    static FLAGS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let Some(flag) = flag else { return Note::warning(text) };
    let mut flags = FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
    let flag = flags.get(flag.as_str()).copied().unwrap_or_else(|| flag.leak());
    flags.insert(flag);
    Note::guess(text, flag)
}
