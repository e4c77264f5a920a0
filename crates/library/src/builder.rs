//! Gathering clips into a library.

use posewright_core::{Clip, Points};

use crate::record::{ClipRecord, decode_posture, encode_posture};
use crate::{Entry, Library, LibraryError, Root, file, index};

/// Gathers clips for a [`Library`], which keeps them in the order in which they were added.
#[derive(Debug, Clone, Default)]
pub struct LibraryBuilder {
    entries: Vec<Entry>,
}

impl LibraryBuilder {
    /// A builder with no clips.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds [`Entry::from_clip`].
    pub fn add_clip(&mut self, source: &str, clip: &Clip) -> Result<(), LibraryError> {
        Entry::from_clip(source, clip).map(|entry| self.push(entry))
    }

    /// Adds [`Entry::from_points`].
    pub fn add_points(&mut self, source: &str, frames: &[Points], frame_time: f64) -> Result<(), LibraryError> {
        Entry::from_points(source, frames, frame_time).map(|entry| self.push(entry))
    }

    /// Adds a clip that was prepared apart.
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Mirrors and indexes the clips. With no frames at all, the error is [`LibraryError::Empty`].
    pub fn build(self) -> Result<Library, LibraryError> {
        let pose_count = 2 * self.entries.iter().map(Entry::frame_count).sum::<usize>();
        if pose_count == 0 {
            return Err(LibraryError::Empty);
        }
        if pose_count >= u32::MAX as usize {
            return Err(LibraryError::TooLarge(pose_count));
        }
        let (mut clips, mut names) = (Vec::new(), String::new());
        let (mut postures, mut roots) = (Vec::with_capacity(pose_count), Vec::with_capacity(pose_count));
        for Entry { source, leg_length, pieces } in self.entries {
            let name = names.len()..names.len() + source.len();
            names.push_str(&source);
            for piece in pieces {
                for mirrored in [false, true] {
                    let frames = postures.len()..postures.len() + piece.postures.len();
                    let start_time = piece.start_time;
                    clips.push(ClipRecord { frames, name: name.clone(), start_time, leg_length, mirrored }.encode());
                    if mirrored {
                        postures.extend(piece.postures.iter().map(|p| encode_posture(&decode_posture(p).mirrored())));
                        roots.extend(piece.roots.iter().map(|root| Root::decode(root).mirrored().encode()));
                    } else {
                        postures.extend(&piece.postures);
                        roots.extend(&piece.roots);
                    }
                }
            }
        }
        let index = index::build(&postures);
        Library::from_bytes(file::assemble([
            clips.as_flattened(),
            names.as_bytes(),
            postures.as_flattened(),
            roots.as_flattened(),
            index.order.as_flattened(),
            index.leaves.as_flattened().as_flattened(),
            index.boxes.as_flattened().as_flattened(),
        ]))
    }
}
