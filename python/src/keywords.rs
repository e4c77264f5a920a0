//! Keyword arguments in, and dictionaries out.

use std::any::Any;

use posewright::ReadOptions;
use posewright::step::Read;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::failure::{Outcome, usage};
use crate::handle::Handle;

pub type Dict<'py> = Bound<'py, PyDict>;
/// Deeper than any step's options go. A list that holds itself goes on for ever.
const DEEPEST: usize = 8;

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

/// A step, or a group of its options, from keywords of the same names.
pub fn parse<T: DeserializeOwned>(keywords: &Dict) -> Outcome<T> {
    let table = table(keywords, 0)?;
    table.clone().try_into().map_err(|error: toml::de::Error| {
        // The error does not say which keyword it is about, but that one fails alone too.
        let alone =
            |key: &&String| table.clone().into_iter().filter(|(other, _)| other == *key || other == "do").collect();
        let key = table.keys().find(|key| Table::try_into::<T>(alone(key)).is_err());
        let message = format!("{}: {}", key.map_or("", String::as_str), error.message());
        if error.message().starts_with("invalid type") { PyTypeError::new_err(message).into() } else { usage(message) }
    })
}

/// The readers' options, from the keywords under `read`.
pub fn read_options(keywords: &Dict) -> Outcome<ReadOptions> {
    Ok(keywords.given::<Dict>("read")?.map(|read| parse::<Read>(&read)).transpose()?.unwrap_or_default().options()?)
}

/// By way of TOML's values, which unlike JSON's can be infinite or no number.
fn table(keywords: &Dict, depth: usize) -> PyResult<Table> {
    let entry = |(key, value): (Bound<PyAny>, Bound<PyAny>)| {
        let key: String = key.extract()?;
        let value =
            plain(&value, depth).map_err(|error| PyTypeError::new_err(format!("{key}: {}", error.value(value.py()))));
        Ok((key, value?))
    };
    keywords.iter().filter(|(_, value)| !value.is_none()).map(entry).collect()
}

fn plain(value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    Ok(if depth > DEEPEST {
        return Err(PyTypeError::new_err("it is nested too deeply"));
    } else if value.is_instance_of::<PyString>() || value.hasattr("__fspath__")? {
        Value::String(value.extract::<std::path::PathBuf>()?.to_string_lossy().into_owned())
    } else if let Ok(keywords) = value.cast::<PyDict>() {
        Value::Table(table(keywords, depth + 1)?)
    } else if value.hasattr("tolist")? {
        plain(&value.call_method0("tolist")?, depth + 1)?
    } else if let Ok(items) = value.try_iter() {
        Value::Array(items.map(|item| plain(&item?, depth + 1)).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyBool>() {
        Value::Boolean(value.extract()?)
    } else {
        value.extract().map(Value::Integer).or_else(|_| value.extract().map(Value::Float))?
    })
}
