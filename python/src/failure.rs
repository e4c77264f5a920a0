//! Errors on their way to Python.

use posewright::{Error, ErrorKind};
use posewright_core::ModelError;
use posewright_edit::EditError;
use posewright_formats::FormatError;
use posewright_library::LibraryError;
use posewright_puppet::{HandError, RigError};
use pyo3::prelude::*;

pub type Outcome<T> = Result<T, Failure>;

pub enum Failure {
    Ours(Error),
    Python(PyErr),
}

pub fn usage(message: impl std::fmt::Display) -> Failure {
    Error::usage(message).into()
}

macro_rules! ours {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Ours(Error::from(error))
            }
        }
    )*};
}
ours!(Error, EditError, FormatError, HandError, LibraryError, ModelError, RigError);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Ours(error) => {
                Python::attach(|py| exception(py, &error).map_or_else(|error| error, Self::from_value))
            }
            Failure::Python(error) => error,
        }
    }
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let kind = match error.kind() {
        ErrorKind::Input | ErrorKind::MissingProgram => "input",
        ErrorKind::NoBody => "no body",
        ErrorKind::Usage => "usage",
        ErrorKind::Output => "output",
        _ => "motion",
    };
    py.import("posewright._errors")?
        .call_method1("from_native", (kind, error.worded(&crate::notes::quoted), error.path(), error.line()))
}
