//! The one native class: an opaque value, which a Python class wraps.

use std::any::{Any, type_name};
use std::sync::Arc;

use posewright::{Clip, Motion, Repaired, Take};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::failure::{Failure, Outcome};

#[pyclass(frozen, module = "posewright._native")]
pub struct Handle(Arc<dyn Any + Send + Sync>);

impl Handle {
    pub fn new<T: Any + Send + Sync>(value: T) -> Self {
        Self(Arc::new(value))
    }

    pub fn sharing<T: Any + Send + Sync>(value: Arc<T>) -> Self {
        Self(value)
    }

    pub fn any(&self) -> Arc<dyn Any + Send + Sync> {
        self.0.clone()
    }

    pub fn shared<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.any().downcast().ok()
    }

    pub fn of_clip(clip: Clip) -> Self {
        Self::new(Motion::Clip(clip))
    }

    pub fn held<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }

    pub fn value<T: Any>(&self) -> Outcome<&T> {
        self.held().ok_or_else(|| mismatch(type_name::<T>().rsplit("::").next().unwrap_or_default()))
    }

    pub fn clip(&self) -> Outcome<&Clip> {
        match (self.held::<Motion>(), self.held::<Repaired>()) {
            (Some(Motion::Clip(clip)), _) => Ok(clip),
            (_, Some(repaired)) => Ok(&repaired.clip),
            _ => Err(mismatch("Clip")),
        }
    }

    pub fn take(&self) -> Outcome<&Take> {
        match self.held() {
            Some(Motion::Take(take)) => Ok(take),
            _ => Err(mismatch("Take")),
        }
    }
}

fn mismatch(wanted: &str) -> Failure {
    PyTypeError::new_err(format!("a {wanted} is needed here")).into()
}
