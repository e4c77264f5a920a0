//! A `.npz`: a zip of arrays, one of which holds the points.

use std::io::{Cursor, Read, Write};

use posewright_core::{Note, sort};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::{Array, LONGEST_HEADER};
use super::axes::Axes;
use crate::layout::is_known_count;
use crate::options::frame_time_at;
use crate::text::{listed, quoted};
use crate::{FormatError, Result, check_limit};

const MOST_ARRAYS: usize = 4096;
/// Parts of the keys under which points are saved, the surest first.
const POINT_KEYS: [&str; 9] =
    ["3d", "reconstruction", "joint", "keypoint", "position", "landmark", "skel", "point", "arr_0"];
/// Parts of the keys of arrays that have the shape of points, and hold something else.
const OTHER_KEYS: [&str; 9] = ["2d", "rot", "quat", "orient", "veloc", "vert", "trans", "beta", "cam_"];
const RATE_KEYS: [&str; 5] = ["fps", "frame_rate", "framerate", "mocap_framerate", "mocap_frame_rate"];
const STATES: &str = "states";

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    keys: Vec<String>,
}

fn damaged(error: impl std::fmt::Display) -> FormatError {
    let remedy = "copy it again if it was cut short, or save it again with numpy.savez";
    FormatError::malformed(format!("the archive cannot be read: {error}"), remedy)
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        check_limit("arrays", zip.len(), MOST_ARRAYS)?;
        let keys = zip.file_names().map(|name| Ok(name.map_err(damaged)?.trim_end_matches(".npy").to_owned()));
        Ok(Self { keys: keys.collect::<Result<_>>()?, zip })
    }

    /// Unpacks no more than `most` bytes, whatever the archive claims.
    pub fn unpack(&mut self, entry: usize, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.zip.by_index(entry).map_err(damaged)?.take(most as u64).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// The entry that holds the points, and its header.
    pub fn points(&mut self, notes: &mut Vec<Note>) -> Result<(usize, Array)> {
        // A body model's `poses` are rotations, three numbers to a joint.
        let is_model = self.keys.iter().any(|key| ["betas", "trans", "transl"].contains(&key.as_str()));
        let (mut found, mut refusals) = (Vec::new(), Vec::new());
        for entry in 0..self.keys.len() {
            let key = self.keys[entry].to_lowercase();
            let rank = POINT_KEYS.iter().position(|part| key.contains(part)).unwrap_or(POINT_KEYS.len());
            let is_other = OTHER_KEYS.iter().any(|part| key.contains(part)) || (is_model && key.contains("pose"));
            if key == STATES || (is_other && rank > 0 && self.keys.len() > 1) {
                continue;
            }
            match Array::parse(&self.unpack(entry, LONGEST_HEADER)?).and_then(|array| Ok((Axes::of(&array)?, array))) {
                Ok((axes, array)) => {
                    found.push(((!is_known_count(axes.points.size), array.shape.len() < 3, rank), entry, array));
                }
                Err(error) if rank < POINT_KEYS.len() || self.keys.len() == 1 => refusals.push((rank, entry, error)),
                Err(_) => {}
            }
        }
        sort::by_key(&mut found, |(order, ..)| *order);
        let is_doubtful = found.first().is_none_or(|(order, ..)| *order == (true, true, POINT_KEYS.len()));
        if is_doubtful && let Some((_, entry, error)) = refusals.into_iter().min_by_key(|(rank, ..)| *rank) {
            return Err(error.within(&format!("under {}, ", quoted(&self.keys[entry]))));
        }
        if is_doubtful && (found.is_empty() || self.keys.len() > 1) {
            let cause = format!("no array holds the positions of points with depth, among [{}]", listed(&self.keys));
            let remedy = "save them as `joints`, in the shape (frames, points, 3)";
            return Err(FormatError::malformed(cause, remedy));
        }
        if found.len() > 1 {
            let (key, count) = (quoted(&self.keys[found[0].1]), found.len());
            notes.push(Note::warning(format!("of {count} arrays that could be points, {key} is read")));
        }
        let (_, entry, array) = found.swap_remove(0);
        Ok((entry, array))
    }

    /// The header of the first of `names` that the archive has, under any prefix such as `smpl/`, and its place.
    pub fn header(&mut self, names: &[&str]) -> Result<Option<(usize, Array)>> {
        let find = |name: &&str| self.keys.iter().position(|key| key.rsplit(['/', '.']).next() == Some(name));
        let Some(entry) = names.iter().find_map(find) else { return Ok(None) };
        let array = Array::parse(&self.unpack(entry, LONGEST_HEADER)?);
        Ok(Some((entry, array.map_err(|error| error.within(&format!("under {}, ", quoted(&self.keys[entry]))))?)))
    }

    /// Whether an array is called joints, and is in a known layout.
    pub fn has_joints(&mut self) -> bool {
        self.points(&mut Vec::new()).is_ok_and(|(entry, array)| {
            let is_named = POINT_KEYS.iter().any(|part| self.keys[entry].to_lowercase().contains(part));
            is_named && Axes::of(&array).is_ok_and(|axes| is_known_count(axes.points.size))
        })
    }

    /// The seconds between frames, if a rate is saved beside the points.
    pub fn frame_time(&mut self) -> Option<f64> {
        let entry = self.keys.iter().position(|key| RATE_KEYS.contains(&key.to_lowercase().as_str()))?;
        let bytes = self.unpack(entry, LONGEST_HEADER).ok()?;
        frame_time_at(Array::parse(&bytes).ok()?.get(&bytes, 0)?)
    }

    /// The archive with new bytes for `entry`, and with `states` in place of any that it had.
    pub fn replaced(mut self, entry: usize, points: &[u8], states: &[u8]) -> Result<Vec<u8>> {
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        let add = |out: &mut ZipWriter<_>, key: &str, bytes: &[u8]| {
            let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
            out.start_file(format!("{key}.npy"), options).map_err(damaged)?;
            out.write_all(bytes).map_err(FormatError::unwritable)
        };
        for (index, key) in self.keys.iter().enumerate() {
            if index == entry {
                add(&mut out, key, points)?;
            } else if key != STATES {
                out.raw_copy_file(self.zip.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
            }
        }
        add(&mut out, STATES, states)?;
        Ok(out.finish().map_err(damaged)?.into_inner())
    }
}
