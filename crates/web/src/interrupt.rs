//! Ctrl-C and the system's requests to end, for the servers and for a stream.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Set by Ctrl-C or a request to end. A second one ends the process at once.
pub fn stop_flag() -> io::Result<Arc<AtomicBool>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    std::thread::Builder::new().spawn(move || {
        runtime.block_on(interrupted());
        flag.store(true, Ordering::SeqCst);
        runtime.block_on(interrupted());
        std::process::exit(INTERRUPTED)
    })?;
    Ok(stop)
}

/// A signal that cannot be listened for keeps its default effect, which also ends the program.
pub(crate) async fn interrupted() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(windows)]
    let terminated = async { tokio::signal::windows::ctrl_break().ok()?.recv().await };
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}
