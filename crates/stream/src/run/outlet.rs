//! Where JSON lines go.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::queue::{Newest, POLL};

/// How often a pipe is asked whether its reader has caught up.
const GLANCE: Duration = Duration::from_millis(1);
/// A reader that takes nothing for this long may have gone, which only a write will show.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) enum Outlet {
    /// Gets every line, however long that takes.
    Every(File),
    /// Gets the newest line whenever it is ready for one.
    Newest { slot: Arc<Newest<String>>, ending: Arc<AtomicBool>, writer: JoinHandle<io::Result<()>> },
}

impl Outlet {
    /// A file on disk gets every line.
    pub fn new(mut file: File, every_frame: bool) -> Self {
        if every_frame || file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Self::Every(file);
        }
        let (slot, ending) = (Arc::new(Newest::<String>::new(1)), Arc::new(AtomicBool::new(false)));
        let (lines, is_ending) = (Arc::clone(&slot), Arc::clone(&ending));
        let writer = thread::spawn(move || {
            loop {
                // What waits in the pipe is a queue too, of twenty frames or so.
                let start = Instant::now();
                while has_unread(&file) && start.elapsed() < PATIENCE && !is_ending.load(Ordering::Acquire) {
                    thread::sleep(GLANCE);
                }
                let is_last = is_ending.load(Ordering::Acquire);
                match lines.pop(if is_last { Duration::ZERO } else { POLL }) {
                    Some(line) => file.write_all(line.as_bytes())?,
                    None if is_last => return Ok(()),
                    None => {}
                }
            }
        });
        Self::Newest { slot, ending, writer }
    }

    /// Says whether an earlier line was skipped for this one. After an error, [`Self::finish`] may know a better cause.
    pub fn write(&mut self, line: &str) -> io::Result<bool> {
        match self {
            Self::Every(file) => file.write_all(line.as_bytes()).map(|()| false),
            Self::Newest { writer, .. } if writer.is_finished() => Err(io::ErrorKind::BrokenPipe.into()),
            Self::Newest { slot, .. } => Ok(slot.push(line.to_owned()).is_some()),
        }
    }

    /// Writes the last line, unless the reader has stalled.
    pub fn finish(self) -> io::Result<()> {
        let Self::Newest { ending, writer, .. } = self else { return Ok(()) };
        ending.store(true, Ordering::Release);
        let start = Instant::now();
        while !writer.is_finished() && start.elapsed() < PATIENCE {
            thread::sleep(GLANCE);
        }
        if writer.is_finished() { writer.join().unwrap_or(Ok(())) } else { Ok(()) }
    }
}

#[cfg(target_os = "linux")]
fn has_unread(file: &File) -> bool {
    use std::os::unix::fs::FileTypeExt;
    file.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
        && rustix::io::ioctl_fionread(file).is_ok_and(|bytes| bytes > 0)
}

/// Other systems do not tell the writer.
#[cfg(not(target_os = "linux"))]
fn has_unread(_: &File) -> bool {
    false
}
