//! A file that gets its name only once it is complete.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

const PREFIX: &str = ".posewright-";

pub(crate) enum Draft {
    /// It is in no folder yet, so it vanishes if the process is killed.
    #[cfg(target_os = "linux")]
    Nameless(File),
    /// A hidden file, which a killed process leaves behind.
    Hidden(NamedTempFile),
}

impl Draft {
    pub fn new(folder: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Mode, OFlags, open};
            // Some disks cannot do this, and naming the file later needs /proc.
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            if let Some(file) =
                open(folder, flags, Mode::from(0o666)).ok().filter(|_| Path::new("/proc/self/fd").is_dir())
            {
                return Ok(Self::Nameless(file.into()));
            }
        }
        Builder::new().prefix(PREFIX).make_in(folder, |name| File::create_new(name)).map(Self::Hidden)
    }

    pub fn file(&self) -> &File {
        match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => file,
            Self::Hidden(file) => file.as_file(),
        }
    }

    /// Puts it in the place of `target`, which lies in its `folder`, in one step.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn publish(self, folder: &Path, target: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => {
                use std::os::fd::AsRawFd;

                use rustix::fs::{AtFlags, CWD, linkat};
                let source = format!("/proc/self/fd/{}", file.as_raw_fd());
                let link =
                    |name: &Path| linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW).map_err(io::Error::from);
                // A link cannot replace a file, but a rename can.
                link(target).or_else(|_| Ok(Builder::new().prefix(PREFIX).make_in(folder, link)?.persist(target)?))
            }
            Self::Hidden(file) => Ok(file.persist(target).map(drop)?),
        }
    }
}
