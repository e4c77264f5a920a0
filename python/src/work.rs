//! Runs work without the interpreter's lock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Outcome;

/// How often the caller's thread looks for Ctrl-C and tells of progress.
const POLL: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Is told the share that is done, from any thread.
pub type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// A forked process has none of its parent's threads, and would wait on rayon's global pool for ever.
fn pool(_forks_are_held_off: Python<'_>) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut slot, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = slot.filter(|(owner, _)| *owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("no thread could be started: {error}")))?;
    Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
}

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}

/// As [`run`], calling `callback` on this thread. Ctrl-C, or an exception from it, ends the work at its next progress.
pub fn watch<T: Send>(
    py: Python<'_>,
    callback: Option<Py<PyAny>>,
    work: impl FnOnce(Progress) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (pool, done, cancelled) = (pool(py)?, AtomicU32::new(0), AtomicBool::new(false));
    let progress = |share: f32| {
        // The bits of positive floats rise as they do.
        done.fetch_max(share.abs().to_bits(), Relaxed);
        if cancelled.load(Relaxed) {
            resume_unwind(Box::new(()));
        }
    };
    let tell = |share: f32| {
        Python::attach(|py| {
            py.check_signals()?;
            callback.as_ref().map_or(Ok(()), |callback| callback.call1(py, (share.min(1.0),)).map(drop))
        })
    };
    let result = py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((sender, receiver), progress) = (channel(), &progress);
            scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(progress))))));
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(result) => break result.unwrap_or_else(|panic| resume_unwind(panic)),
                    Err(RecvTimeoutError::Timeout) => {
                        tell(f32::from_bits(done.load(Relaxed))).inspect_err(|_| cancelled.store(true, Relaxed))?;
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the work always answers"),
                }
            }
        })
    })?;
    tell(1.0)?;
    Ok(result)
}
