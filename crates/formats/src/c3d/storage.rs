//! Where a C3D's points lie and how they are stored, from its header and its parameters.

use std::ops::Range;

use glam::Vec3;
use posewright_core::Note;

use super::parameters::Parameters;
use super::processor::Processor;
use crate::options::frame_time_at;
use crate::text::number::LARGEST;
use crate::{FormatError, FormatErrorKind, Result, joints};

const BLOCK: usize = 512;
/// The second byte of every C3D.
const SIGNATURE: u8 = 0x50;
/// The header counts in 16 bits.
const WORD_RANGE: usize = 1 << 16;
const EXPORT_AGAIN: &str = "export it again as C3D";

pub(super) struct Storage {
    processor: Processor,
    /// The length of one step of an integer, in the file's unit. Floats have none.
    step: Option<f32>,
    start: usize,
    /// The bytes in a frame, analog samples included.
    stride: usize,
    pub points: usize,
    pub frames: usize,
    /// The number of the first frame, counted from one.
    pub first_frame: usize,
    /// In seconds.
    pub frame_time: Option<f64>,
}

impl Storage {
    pub fn read<'a>(bytes: &'a [u8], notes: &mut Vec<Note>) -> Result<(Self, Parameters<'a>)> {
        let (header, processor, section) = open(bytes)?;
        // The specification counts the header's words from one.
        let word = |number: usize| usize::from(processor.word(header.as_chunks().0[number - 1]));
        let float = |number: usize| f64::from(processor.float(header.as_chunks().0[number / 2]));
        let block_start = |block: usize| Some(block.checked_sub(1)?.saturating_mul(BLOCK)).filter(|&at| at > section);

        // The section's own count of blocks is often wrong, so it is taken to reach the data.
        let end = block_start(word(9)).unwrap_or(bytes.len()).min(bytes.len());
        let parameters = Parameters::read(&bytes[section + 4..end], processor);
        let start = block_start(word(9)).or_else(|| block_start(parameters.count("POINT", "DATA_START")?));
        let start = start.ok_or_else(|| FormatError::malformed("nothing says where the frames start", EXPORT_AGAIN))?;

        let points = parameters.count("POINT", "USED").filter(|&used| used > 0).unwrap_or(word(2));
        if points == 0 {
            let remedy = "export it again with the markers' trajectories";
            return Err(FormatError::malformed("the file has no markers", remedy));
        }
        joints::check_size(points, 1)?;
        if word(2) != points && word(2) != 0 {
            let cause = format!("the header counts {} markers, but POINT:USED counts {points}", word(2));
            return Err(FormatError::malformed(cause, EXPORT_AGAIN));
        }
        let stated = |name: &str, copy: f64| parameters.number("POINT", name).into_iter().chain([copy]);
        let scale = stated("SCALE", float(7)).find(|scale| scale.is_normal());
        let scale = scale.ok_or_else(|| FormatError::malformed("the points have no scale", EXPORT_AGAIN))?;
        let step = (scale > 0.0).then_some(scale as f32);
        let analog = parameters.count("ANALOG", "USED").map(|channels| channels.saturating_mul(word(10)));
        let analog = analog.filter(|samples| samples % WORD_RANGE == word(3)).unwrap_or(word(3));
        let stride = analog.saturating_add(4 * points).saturating_mul(if step.is_some() { 2 } else { 4 });

        let data = bytes.get(start..).unwrap_or_default();
        let (first_frame, declared) = frame_range(word(4), word(5), &parameters);
        let frames = frame_count(data, stride, declared, &parameters, notes);
        if frames == 0 {
            return Err(FormatError::cut_short("the file ends before its first frame"));
        }
        joints::check_size(points, frames)?;
        let frame_time = stated("RATE", float(11)).find_map(frame_time_at);
        Ok((Self { processor, step, start, stride, points, frames, first_frame, frame_time }, parameters))
    }

    /// The bytes of a point: X, Y, Z and the residual.
    pub fn place(&self, frame: usize, point: usize) -> Range<usize> {
        let size = if self.step.is_some() { 8 } else { 16 };
        let start = self.start + frame * self.stride + point * size;
        start..start + size
    }

    /// The position in the bytes of a point. A negative residual marks a gap.
    #[inline]
    pub fn decode(&self, bytes: &[u8]) -> Vec3 {
        let [x, y, z, residual] = std::array::from_fn(|part| match self.step {
            Some(step) => f32::from(self.processor.word(bytes.as_chunks().0[part]).cast_signed()) * step,
            None => self.processor.float(bytes.as_chunks().0[part]),
        });
        let position = Vec3::new(x, y, z);
        let is_seen = residual >= 0.0 && position.abs().cmplt(Vec3::splat(LARGEST as f32)).all();
        if is_seen { position } else { Vec3::NAN }
    }

    /// Overwrites the bytes of a point. Its residual becomes zero, which marks a point as computed, not measured.
    pub fn encode(&self, position: Vec3, bytes: &mut [u8]) -> Result<()> {
        for (part, value) in position.extend(0.0).to_array().into_iter().enumerate() {
            let Some(step) = self.step else {
                bytes.as_chunks_mut().0[part] = self.processor.float_bytes(value);
                continue;
            };
            let steps = i16::try_from((value / step).round() as i32).map_err(|_| {
                let cause = "a repaired point lies outside the range of the file's integers";
                FormatError::new(FormatErrorKind::Unsupported, cause, "export the C3D with floats, or write a .trc")
            })?;
            bytes.as_chunks_mut().0[part] = self.processor.word_bytes(steps.cast_unsigned());
        }
        Ok(())
    }
}

/// The header, the kind of numbers, and the offset of the parameter section.
fn open(bytes: &[u8]) -> Result<(&[u8; BLOCK], Processor, usize)> {
    let &[block @ 2..=u8::MAX, SIGNATURE, ..] = bytes else {
        let cause = if bytes.is_empty() { "the file is empty" } else { "the file does not start as a C3D does" };
        return Err(FormatError::malformed(cause, EXPORT_AGAIN));
    };
    let section = (usize::from(block) - 1) * BLOCK;
    let (header, &code) = (bytes.first_chunk().zip(bytes.get(section + 3)))
        .ok_or_else(|| FormatError::cut_short("the file ends before its parameters"))?;
    let unknown =
        || FormatError::malformed(format!("the processor type {code} is not Intel, DEC or MIPS"), EXPORT_AGAIN);
    Ok((header, Processor::from_code(code).ok_or_else(unknown)?, section))
}

/// The first frame's number, and the count of frames if the file states one.
fn frame_range(first: usize, last: usize, parameters: &Parameters) -> (usize, Option<usize>) {
    let is_full = last == WORD_RANGE - 1;
    // Editors that crop a trial leave these stale, so they count only where the header has overflowed into them.
    let field = |name| parameters.long_count("TRIAL", name);
    if let Some((start, end)) = field("ACTUAL_START_FIELD").zip(field("ACTUAL_END_FIELD"))
        && end >= start.max(WORD_RANGE)
        && (is_full || end % WORD_RANGE == last)
    {
        return (start, Some(end - start + 1));
    }
    let counts = || ["LONG_FRAMES", "FRAMES"].into_iter().filter_map(|name| parameters.count("POINT", name));
    let long = counts().find(|&count| count >= WORD_RANGE && (is_full || (first + count - 1) % WORD_RANGE == last));
    let short = if last < first.max(1) { counts().find(|&count| count > 0) } else { Some(last - first + 1) };
    (first, long.or(short.filter(|_| !is_full)))
}

fn frame_count(
    data: &[u8],
    stride: usize,
    declared: Option<usize>,
    parameters: &Parameters,
    notes: &mut Vec<Note>,
) -> usize {
    let held = data.len() / stride;
    let padding = data.iter().rev().take(BLOCK).take_while(|&&byte| byte == 0).count();
    let filled = (data.len() - padding).div_ceil(stride).min(held);
    let Some(declared) = declared else { return filled };
    if held < declared {
        notes.push(Note::warning(format!("the file declares {declared} frames but holds {held}; it seems cut short")));
        return held;
    }
    // Segments' rotations are stored after the points.
    let spare = if parameters.has_group("ROTATION") { 0 } else { held - declared };
    let frames = declared + spare / WORD_RANGE * WORD_RANGE;
    if spare % WORD_RANGE * stride > 2 * BLOCK {
        notes.push(Note::warning(format!("the data after the {frames} frames that the file declares is not read")));
    }
    frames
}
