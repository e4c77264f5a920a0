//! A library in use: its clips, its frames and its search.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fearless_simd::Level;
use memmap2::Mmap;
use posewright_core::Posture;

use crate::file::{self, Section, SectionTable};
use crate::index::{BoxTree, TreeShape};
use crate::record::{ClipBytes, ClipRecord, PostureBytes, RootBytes, StoredRun, decode_posture};
use crate::{LibraryError, Match, Query, Root, search, sources};

/// Postures of many clips with an index over them. It has at least one frame, and clones share their memory.
///
/// Frames are numbered through all the clips, and in time order within each.
#[derive(Clone)]
pub struct Library(Arc<LibraryFile>);

struct LibraryFile {
    storage: Backing,
    path: PathBuf,
    table: SectionTable,
    shape: TreeShape,
}

enum Backing {
    Built(Vec<u8>),
    Mapped(Mmap),
}

impl Backing {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Built(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }
}

/// An unbroken run of a library's frames, and where it came from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo<'a> {
    /// The name under which it was added. In a saved library, a path starts from the library's folder.
    pub source: &'a str,
    /// The time of its first frame, in seconds from the start of the source.
    pub start_time: f64,
    /// The performer's thigh plus shin, in metres.
    pub leg_length: f32,
    /// Whether it is the mirror image of the source, in the plane X = 0.
    pub mirrored: bool,
    /// Its frames' numbers; never empty.
    pub frames: Range<usize>,
}

impl Library {
    /// Maps a `.pwl` file. The header and the clip table are checked, and nothing else is read until it is used.
    ///
    /// While the library is open its file may be replaced by renaming another over it, but must not be written to.
    pub fn open(path: &Path) -> Result<Self, LibraryError> {
        let failed = |cause| LibraryError::Io { path: path.into(), cause };
        // Opening a named pipe would wait for a writer.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(LibraryError::Foreign { path: path.into() });
        }
        let file = File::open(path).map_err(failed)?;
        // SAFETY: a map is sound while nobody changes the file, which no program can enforce. We only read it, and we
        // replace files by renaming, which leaves the mapped one as it was.
        #[allow(unsafe_code, reason = "a library is used in place, and mapping a file has no safe form")]
        let map = unsafe { Mmap::map(&file) }.map_err(failed)?;
        Self::new(Backing::Mapped(map), path)
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Result<Self, LibraryError> {
        Self::new(Backing::Built(bytes), Path::new("(in memory)"))
    }

    fn new(storage: Backing, path: &Path) -> Result<Self, LibraryError> {
        let table = SectionTable::read(storage.bytes(), path)?;
        let pose_count = table.bytes(storage.bytes(), Section::Postures).len() / size_of::<PostureBytes>();
        let shape = TreeShape::of(pose_count).ok_or_else(|| Section::Postures.damaged(path))?;
        let library = Self(Arc::new(LibraryFile { storage, path: path.into(), table, shape }));
        library.check_sums(&[Section::Clips, Section::Names])?;
        library.check_sizes()?;
        library.check_clips()?;
        Ok(library)
    }

    /// Reads the whole library and checks every section against its checksum.
    pub fn verify(&self) -> Result<(), LibraryError> {
        self.check_sums(&Section::ALL)
    }

    fn check_sums(&self, sections: &[Section]) -> Result<(), LibraryError> {
        let damaged = sections.iter().find(|&&section| !self.0.table.is_intact(self.0.storage.bytes(), section));
        damaged.map_or(Ok(()), |section| Err(section.damaged(&self.0.path)))
    }

    fn check_sizes(&self) -> Result<(), LibraryError> {
        let frames = [
            (Section::Postures, self.pose_count() * size_of::<PostureBytes>()),
            (Section::Roots, self.pose_count() * size_of::<RootBytes>()),
        ];
        let mut sizes = frames.into_iter().chain(self.0.shape.section_sizes());
        let wrong = sizes.find(|&(section, size)| self.section(section).len() != size);
        wrong.map_or(Ok(()), |(section, _)| Err(section.damaged(&self.0.path)))
    }

    /// The clips must cover the frames exactly, in order.
    fn check_clips(&self) -> Result<(), LibraryError> {
        let names = str::from_utf8(self.section(Section::Names)).map_err(|_| Section::Names.damaged(&self.0.path))?;
        let end = self.clip_table().iter().map(ClipRecord::decode).try_fold(0, |start, clip| {
            let follows = clip.frames.start == start && !clip.frames.is_empty();
            let measured = clip.start_time.is_finite() && clip.leg_length.is_finite() && clip.leg_length > 0.0;
            (follows && measured && names.get(clip.name).is_some()).then_some(clip.frames.end)
        });
        if end == Some(self.pose_count()) { Ok(()) } else { Err(Section::Clips.damaged(&self.0.path)) }
    }

    /// Writes it as a `.pwl` file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.0.storage.bytes())
    }

    /// The same library as it should be saved in `folder`: with its source files named from there, and no absolute path.
    pub fn relative_to(&self, folder: &Path) -> Result<Self, LibraryError> {
        let file_of = |source: &str| {
            let found = [self.folder().join(source), source.into()].into_iter().find(|file| file.is_file());
            found.or_else(|| Path::new(source).has_root().then(|| source.into()))
        };
        let mut files = BTreeMap::new();
        files.extend(self.clips().filter_map(|clip| Some((clip.source, file_of(clip.source)?))));
        let paths: Vec<PathBuf> = files.values().cloned().collect();
        let relative = sources::relative_names(&paths, folder, std::env::home_dir().as_deref());
        let mut renamed = BTreeMap::new();
        renamed.extend(files.into_keys().zip(relative));

        let (mut clips, mut names, mut places) = (Vec::new(), String::new(), BTreeMap::new());
        for (row, clip) in self.clip_table().iter().zip(self.clips()) {
            let name = places.entry(clip.source).or_insert_with(|| {
                let start = names.len();
                names.push_str(renamed.get(clip.source).map_or(clip.source, String::as_str));
                start..names.len()
            });
            clips.push(ClipRecord { name: name.clone(), ..ClipRecord::decode(row) }.encode());
        }
        // New checksums must not bless old damage.
        self.verify()?;
        Self::from_bytes(file::assemble(Section::ALL.map(|section| match section {
            Section::Clips => clips.as_flattened(),
            Section::Names => names.as_bytes(),
            _ => self.section(section),
        })))
    }

    /// Where the names of its sources start from: the folder of its file, or else the current one.
    pub(crate) fn folder(&self) -> &Path {
        self.0.path.parent().unwrap_or(Path::new(""))
    }

    /// The number of frames, mirror images included.
    pub fn pose_count(&self) -> usize {
        self.0.shape.pose_count()
    }

    /// Its clips in the order of their frames, each followed by its mirror image.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = ClipInfo<'_>> {
        self.clip_table().iter().map(|row| self.describe(ClipRecord::decode(row)))
    }

    /// The clip that holds a frame.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn clip_of(&self, frame: usize) -> ClipInfo<'_> {
        self.describe(self.record_of(frame))
    }

    /// The frames of the clip that holds a frame.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn frames_around(&self, frame: usize) -> Range<usize> {
        self.record_of(frame).frames
    }

    /// A frame's posture, complete and facing +Z. Coordinates are kept to within 2e-5.
    ///
    /// # Panics
    /// If there is no such frame.
    #[inline]
    pub fn posture(&self, frame: usize) -> Posture {
        decode_posture(&self.section(Section::Postures).as_chunks().0[frame])
    }

    /// A frame's place and heading.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn root(&self, frame: usize) -> Root {
        Root::decode(&self.section(Section::Roots).as_chunks().0[frame])
    }

    /// The frame of least [`cost`](crate::cost), and of those the first. `None` if the query ignores every segment.
    ///
    /// `hint` is a frame that is likely to be near, such as the last answer. It never changes the result.
    pub fn nearest(&self, query: &Query, hint: Option<usize>) -> Option<Match> {
        let mut best = [Match::NONE];
        (search::run(Level::new(), &self.index(), query, hint, &mut best) == 1).then_some(best[0])
    }

    /// Replaces the contents of `matches` with the `k` nearest frames, by cost and then by number. There are fewer if
    /// the library is smaller, and none if the query ignores every segment.
    pub fn nearest_k(&self, query: &Query, k: usize, hint: Option<usize>, matches: &mut Vec<Match>) {
        matches.resize(k.min(self.pose_count()), Match::NONE);
        let found = search::run(Level::new(), &self.index(), query, hint, matches);
        matches.truncate(found);
    }

    pub(crate) fn run(&self, frames: Range<usize>) -> StoredRun<'_> {
        let postures = &self.section(Section::Postures).as_chunks().0[frames.clone()];
        StoredRun { postures, roots: &self.section(Section::Roots).as_chunks().0[frames] }
    }

    pub(crate) fn index(&self) -> BoxTree<'_> {
        BoxTree::new(&self.0.shape, |section| self.section(section))
    }

    #[inline]
    fn section(&self, section: Section) -> &[u8] {
        self.0.table.bytes(self.0.storage.bytes(), section)
    }

    fn clip_table(&self) -> &[ClipBytes] {
        self.section(Section::Clips).as_chunks().0
    }

    fn record_of(&self, frame: usize) -> ClipRecord {
        let rows = self.clip_table();
        ClipRecord::decode(&rows[rows.partition_point(|row| ClipRecord::decode(row).frames.end <= frame)])
    }

    fn describe(&self, record: ClipRecord) -> ClipInfo<'_> {
        let ClipRecord { frames, name, start_time, leg_length, mirrored } = record;
        let source = str::from_utf8(&self.section(Section::Names)[name]).unwrap_or_default();
        ClipInfo { source, start_time, leg_length, mirrored, frames }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Library({} poses in {} clips)", self.pose_count(), self.clips().len())
    }
}
