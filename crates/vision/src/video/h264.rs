//! Decodes H.264 with OpenH264, for those who have no ffmpeg.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use openh264::OpenH264API;
use openh264::decoder::{DecodedYUV, Decoder, DecoderConfig, Flush};
use openh264::formats::YUVSource;

use super::Decoded;
use super::mp4::{CodedFrame, H264Track, Mp4Index};
use crate::{Frame, VisionError};

/// Baseline, Main, Extended and High: those with 8 bits and 4:2:0 chroma.
const PLAIN_PROFILES: [u8; 4] = [66, 77, 88, 100];
const START_CODE: [u8; 4] = [0, 0, 0, 1];

pub(super) struct H264 {
    file: File,
    track: H264Track,
    decoder: Decoder,
    /// The next sample to decode.
    next: usize,
    /// The samples' times in the order in which the decoder gives their frames, less those given.
    times: VecDeque<Option<f64>>,
    /// In seconds.
    pub length: f64,
    /// The frames that the decoder still held at the end, once it is reached.
    last_frames: Option<VecDeque<Frame>>,
    complaint: Option<String>,
}

impl H264 {
    /// The error says what kind of video this is instead.
    pub fn new(file: File, index: Option<&Mp4Index>) -> Result<Self, &'static str> {
        let track = index.ok_or("a video that is no MP4 or MOV file")?.h264_track()?;
        if !PLAIN_PROFILES.contains(&track.setup.avc_profile_indication) {
            return Err("H.264 video with more than 8 bits or full chroma");
        }
        let mut shown: Vec<&CodedFrame> = track.samples.iter().collect();
        // Samples of one rank have one time.
        shown.sort_unstable_by_key(|sample| sample.rank);
        let times: VecDeque<_> = shown.iter().map(|sample| sample.time).collect();
        let mut known = times.iter().flatten();
        let length = known.next().zip(known.next_back()).map_or(0.0, |(first, last)| last - first);
        // Flushing early would give frames in the order of decoding.
        let config = DecoderConfig::new().flush_after_decode(Flush::NoFlush);
        let decoder = Decoder::with_api_config(OpenH264API::from_source(), config).map_err(|_| "this video")?;
        Ok(Self { file, track, decoder, next: 0, times, length, last_frames: None, complaint: None })
    }

    /// The next sample's units, each after a start code. `None` if the file lacks some of it.
    fn packet(&mut self) -> Option<Vec<u8>> {
        let (sample, setup) = (self.track.samples.get(self.next)?, &self.track.setup);
        let (mut stored, mut packet) = (Vec::new(), Vec::new());
        self.file.seek(SeekFrom::Start(sample.offset)).ok()?;
        let read = (&self.file).take(sample.size.into()).read_to_end(&mut stored).ok()?;
        if read != sample.size as usize {
            return None;
        }
        let mut add = |unit: &[u8]| packet.extend(START_CODE.iter().chain(unit));
        if self.next == 0 {
            setup.sequence_parameter_sets.iter().chain(&setup.picture_parameter_sets).for_each(|unit| add(unit));
        }
        let mut rest = &stored[..];
        while !rest.is_empty() {
            let (length, after) = rest.split_at_checked(setup.length_size.clamp(1, 4).into())?;
            let unit;
            (unit, rest) = after.split_at_checked(length.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))?;
            add(unit);
        }
        self.next += 1;
        Some(packet)
    }

    /// Decodes until there is a frame. After a fault it gives no more, since their times could not be told.
    fn decode(&mut self, frame: &mut Frame) -> Result<bool, VisionError> {
        while self.last_frames.is_none() {
            let is_last = self.next == self.track.samples.len();
            match self.packet().map(|packet| self.decoder.decode(&packet)) {
                Some(Ok(Some(picture))) => return upright(&picture, &self.track, frame).map(|()| true),
                Some(Ok(None)) => continue,
                None if is_last => {}
                _ => self.complaint = Some(format!("frame {} cannot be decoded; ffmpeg may read more", self.next)),
            }
            let mut frames = VecDeque::new();
            for picture in self.decoder.flush_remaining().ok().filter(|_| is_last).unwrap_or_default() {
                upright(&picture, &self.track, frame)?;
                frames.push_back(frame.clone());
            }
            self.last_frames = Some(frames);
        }
        Ok(self.last_frames.as_mut().and_then(VecDeque::pop_front).map(|last| *frame = last).is_some())
    }

    pub fn read(&mut self, frame: &mut Frame) -> Result<Decoded, VisionError> {
        while self.decode(frame)? {
            if let Some(time) = self.times.pop_front().flatten() {
                return Ok(Decoded::Frame(Some(time)));
            }
        }
        Ok(Decoded::End(self.complaint.clone()))
    }
}

/// Copies `picture` as it is meant to be seen: turned, and with square pixels.
fn upright(picture: &DecodedYUV, track: &H264Track, frame: &mut Frame) -> Result<(), VisionError> {
    let ([a, b, c, d], (width, height)) = (track.turn, picture.dimensions());
    let is_sideways = b.unsigned_abs() > a.unsigned_abs();
    let (shown_width, shown_height) = if is_sideways {
        ((height as f64 / track.pixel_aspect).round() as usize, width)
    } else {
        ((width as f64 * track.pixel_aspect).round() as usize, height)
    };
    let mut rest = frame.reshape(shown_width, shown_height, track.colour)?;
    let strides = picture.strides();
    for (plane, stride, step) in [(picture.y(), strides.0, 1), (picture.u(), strides.1, 2), (picture.v(), strides.2, 2)]
    {
        // Where each of `count` places along an axis of the screen lies in the plane.
        let offsets = |count: usize, (stored, apart, sign): (usize, usize, i32)| -> Vec<usize> {
            let (count, stored) = (count.div_ceil(step), (stored / step).max(1));
            let place = |at: usize| (2 * at + 1) * stored / (2 * count);
            (0..count).map(|at| apart * if sign < 0 { stored - 1 - place(at) } else { place(at) }).collect()
        };
        let (across, down) =
            if is_sideways { ((height, stride, c), (width, 1, b)) } else { ((width, 1, a), (height, stride, d)) };
        let (columns, rows) = (offsets(shown_width, across), offsets(shown_height, down));
        let (own, is_plain);
        (own, rest) = rest.split_at_mut(columns.len() * rows.len());
        is_plain = columns.iter().copied().eq(0..columns.len());
        for (row, start) in own.chunks_exact_mut(columns.len()).zip(rows) {
            if is_plain {
                row.copy_from_slice(&plane[start..][..row.len()]);
            } else {
                row.iter_mut().zip(&columns).for_each(|(pixel, column)| *pixel = plane[start + column]);
            }
        }
    }
    Ok(())
}
