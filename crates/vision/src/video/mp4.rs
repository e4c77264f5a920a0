//! The index of an MP4 or MOV file: where its frames lie, when they are shown, and the lens.
//!
//! Only the atoms that are needed are decoded, since phones add many of their own.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use mp4_atom::{Atom, Avcc, Co64, Colr, Ctts, Elst, Mdhd, Mvhd, Pasp, Stco, Stsc, Stsz, StszSamples, Stts, Tkhd};
use posewright_core::limits;

use crate::colour::{Colour, LumaMatrix, Transfer};

/// A day of video has a smaller index.
const LARGEST_INDEX: u64 = 1 << 28;
const FOCAL_LENGTH_KEY: &[u8] = b"com.apple.quicktime.camera.focal_length.35mm_equivalent";
/// From a fisheye to a long lens, in millimetres.
const FOCAL_LENGTHS: std::ops::RangeInclusive<f32> = 8.0..=800.0;
/// The bytes of a video's sample entry before its atoms.
const VISUAL_ENTRY: usize = 78;

pub(super) struct Mp4Index {
    /// The body of the `moov` atom.
    movie: Vec<u8>,
    /// The file ends inside an atom.
    pub is_cut: bool,
}

/// One coded frame.
pub(super) struct CodedFrame {
    pub offset: u64,
    pub size: u32,
    /// In seconds. `None` if the file's edit leaves it out.
    pub time: Option<f64>,
    /// Orders the frames as they are shown.
    pub rank: i64,
}

/// A track of H.264.
pub(super) struct H264Track {
    pub setup: Avcc,
    /// In the order of decoding.
    pub samples: Vec<CodedFrame>,
    /// Takes a step along the stored picture's x to (0, 1) on screen, and along y to (2, 3).
    pub turn: [i32; 4],
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    pub colour: Colour,
}

/// The name of the atom that `bytes` start with, and where its body starts and ends. `rest` is left in its parent.
fn heading(bytes: &[u8], rest: u64) -> Option<([u8; 4], u64, u64)> {
    let name = *bytes.get(4..)?.first_chunk()?;
    let (start, end) = match u32::from_be_bytes(*bytes.first_chunk()?) {
        0 => (8, rest),
        1 => (16, u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?)),
        size => (8, size.into()),
    };
    (start <= end).then_some((name, start, end))
}

fn children(mut bytes: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    std::iter::from_fn(move || {
        let (name, start, end) = heading(bytes, bytes.len() as u64)?;
        let (atom, rest) = bytes.split_at_checked(end.try_into().ok()?)?;
        bytes = rest;
        Some((name, &atom[start as usize..]))
    })
}

fn find<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, name| children(bytes).find(|child| child.0 == **name).map(|child| child.1))
}

fn decode<A: Atom>(parent: &[u8]) -> Option<A> {
    A::decode_body(&mut find(parent, &[&A::KIND.into()])?).ok()
}

impl Mp4Index {
    /// `None` for another kind of file.
    pub fn read(file: &mut File) -> Option<Self> {
        let length = file.metadata().ok().filter(|about| about.is_file())?.len();
        let (mut index, mut at, mut bytes) = (Self { movie: Vec::new(), is_cut: false }, 0, Vec::new());
        while at < length {
            bytes.clear();
            file.seek(SeekFrom::Start(at)).and_then(|_| file.take(16).read_to_end(&mut bytes)).ok()?;
            // Some phones append data of their own, which is no atom.
            let atom = heading(&bytes, length - at).filter(|atom| atom.0.iter().all(u8::is_ascii_graphic));
            let Some((name, start, end)) = atom.filter(|atom| at > 0 || atom.0 == *b"ftyp") else { break };
            if end > length - at {
                index.is_cut = matches!(&name, b"ftyp" | b"mdat" | b"moov" | b"moof");
                break;
            }
            if name == *b"moov" && end <= LARGEST_INDEX {
                file.seek(SeekFrom::Start(at + start)).ok()?;
                file.take(end - start).read_to_end(&mut index.movie).ok()?;
            }
            // A recording that was broken off leaves its data without a length.
            index.is_cut = name == *b"mdat" && index.movie.is_empty();
            at += end;
        }
        (index.is_cut || !index.movie.is_empty()).then_some(index)
    }

    pub fn is_missing(&self) -> bool {
        self.movie.is_empty()
    }

    fn tracks(&self) -> impl Iterator<Item = &[u8]> {
        children(&self.movie).filter(|child| child.0 == *b"trak").map(|child| child.1)
    }

    /// In millimetres, as on a 35 mm camera.
    pub fn focal_length(&self) -> Option<f32> {
        let stated = |meta: &[u8]| {
            // ISO's `meta` starts with a version, and QuickTime's does not.
            let meta = meta.strip_prefix(&[0; 4]).unwrap_or(meta);
            let key = children(find(meta, &[b"keys"])?.get(8..)?).position(|key| key.1 == FOCAL_LENGTH_KEY)?;
            let data = find(meta, &[b"ilst", &(key as u32 + 1).to_be_bytes(), b"data"])?;
            match (data.get(3)?, data.get(8..)?) {
                (1, text) => str::from_utf8(text).ok()?.trim_end_matches(['m', ' ', '\0']).parse().ok(),
                (21 | 22, whole) => Some(whole.iter().fold(0.0, |sum, &byte| 256.0 * sum + f32::from(byte))),
                (23, real) => Some(f32::from_be_bytes(*real.first_chunk()?)),
                _ => None,
            }
        };
        let owners = self.tracks().chain([&self.movie[..]]).chain(find(&self.movie, &[b"udta"]));
        owners.filter_map(|owner| stated(find(owner, &[b"meta"])?)).find(|length| FOCAL_LENGTHS.contains(length))
    }

    /// The first video track. The error says what kind of video this is instead.
    pub fn h264_track(&self) -> Result<H264Track, &'static str> {
        const UNUSUAL: &str = "a video with an unusual or damaged index";
        let is_video =
            |track: &&[u8]| find(track, &[b"mdia", b"hdlr"]).and_then(|kind| kind.get(8..12)) == Some(b"vide");
        let track = self.tracks().find(is_video).ok_or("a file with no video track")?;
        if find(&self.movie, &[b"mvex"]).is_some() {
            return Err("a fragmented MP4 file");
        }
        let tables = find(track, &[b"mdia", b"minf", b"stbl"]).ok_or(UNUSUAL)?;
        let entry = find(tables, &[b"stsd"]).and_then(|entries| children(entries.get(8..)?).next()).ok_or(UNUSUAL)?;
        let entry = match &entry.0 {
            b"avc1" | b"avc3" => entry.1.get(VISUAL_ENTRY..).ok_or(UNUSUAL)?,
            b"hvc1" | b"hev1" | b"dvh1" => return Err("HEVC video"),
            _ => return Err("video other than H.264"),
        };
        let matrix = decode::<Tkhd>(track).ok_or(UNUSUAL)?.matrix;
        let pixel = decode::<Pasp>(entry).map(|pixel| f64::from(pixel.h_spacing) / f64::from(pixel.v_spacing));
        Ok(H264Track {
            setup: decode(entry).ok_or(UNUSUAL)?,
            samples: self.samples(track, tables).ok_or(UNUSUAL)?,
            turn: [matrix.a, matrix.b, matrix.c, matrix.d],
            pixel_aspect: pixel.filter(|aspect| (0.1..=10.0).contains(aspect)).unwrap_or(1.0),
            colour: decode(entry).map(colour_of).unwrap_or_default(),
        })
    }

    fn samples(&self, track: &[u8], tables: &[u8]) -> Option<Vec<CodedFrame>> {
        let sizes = match decode::<Stsz>(tables)?.samples {
            StszSamples::Identical { count, size } => vec![size; (count as usize).min(limits::FRAMES + 1)],
            StszSamples::Different { sizes } => sizes,
        };
        let short = decode::<Stco>(tables).map(|chunks| chunks.entries.into_iter().map(u64::from).collect());
        let chunks: Vec<u64> = short.or_else(|| Some(decode::<Co64>(tables)?.entries))?;
        let (runs, steps) = (decode::<Stsc>(tables)?.entries, decode::<Stts>(tables)?.entries);
        let delays = decode::<Ctts>(tables).map(|delays| delays.entries).unwrap_or_default();
        let mut steps = steps.iter().flat_map(|run| std::iter::repeat_n(run.sample_delta, run.sample_count as usize));
        let mut delays =
            delays.iter().flat_map(|run| std::iter::repeat_n(run.sample_offset, run.sample_count as usize));

        // Trimming a video on a phone leaves its frames in the file, and edits them out.
        let rate = f64::from(decode::<Mdhd>(find(track, &[b"mdia"])?)?.timescale.max(1));
        let edits = find(track, &[b"edts"]).and_then(decode::<Elst>).map(|list| list.entries).unwrap_or_default();
        let movie_rate = f64::from(decode::<Mvhd>(&self.movie)?.timescale.max(1));
        let mut kept = edits.iter().filter_map(|edit| Some((edit.media_time? as f64 / rate, edit.segment_duration)));
        let shown = match (kept.next(), kept.next()) {
            (None, _) => f64::MIN..f64::MAX,
            (Some((start, 0)), None) => start..f64::MAX,
            (Some((start, length)), None) => start..start + length as f64 / movie_rate,
            _ => return None,
        };

        let (mut samples, mut sizes, mut clock) = (Vec::new(), sizes.into_iter(), 0_i64);
        for (chunk, mut offset) in (1..).zip(chunks) {
            let run = runs.get(runs.partition_point(|run| run.first_chunk <= chunk).checked_sub(1)?)?;
            for size in sizes.by_ref().take(run.samples_per_chunk as usize) {
                let rank = clock + delays.next().unwrap_or(0);
                let time = Some(rank as f64 / rate).filter(|time| shown.contains(time));
                samples.push(CodedFrame { offset, size, time, rank });
                offset = offset.checked_add(size.into())?;
                clock += i64::from(steps.next()?);
            }
        }
        Some(samples)
    }
}

/// By the codes of ITU-T H.273.
fn colour_of(atom: Colr) -> Colour {
    let (transfer, matrix, is_full_range) = match atom {
        Colr::Nclx { transfer_characteristics, matrix_coefficients, full_range_flag, .. } => {
            (transfer_characteristics, matrix_coefficients, full_range_flag)
        }
        Colr::Nclc { transfer_characteristics, matrix_coefficients, .. } => {
            (transfer_characteristics, matrix_coefficients, false)
        }
        _ => return Colour::default(),
    };
    let matrix = match matrix {
        1 => LumaMatrix::Bt709,
        9 | 10 => LumaMatrix::Bt2020,
        _ => LumaMatrix::Bt601,
    };
    let transfer = match transfer {
        16 => Transfer::Pq,
        18 => Transfer::Hlg,
        _ => Transfer::Standard,
    };
    Colour { matrix, transfer, is_full_range }
}
