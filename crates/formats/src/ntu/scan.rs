//! Reads a file's lines, one frame at a time.

use std::ops::Range;

use glam::Vec3;
use posewright_core::{Note, limits};

use crate::text::{is_line_end, number, quoted};
use crate::{FormatError, Result, check_limit};

/// The joints of a Kinect v2 body.
pub(super) const JOINTS: usize = 25;
/// An id, clipped edges, two hands' confidences and states, a restriction, a lean in x and y, and a tracking state.
const BODY_VALUES: usize = 10;
/// A position, its place in the depth and colour images, a quaternion, and a tracking state.
const JOINT_VALUES: usize = 12;
/// The sensor tracks six bodies. A count over this is a line out of place.
const BODIES: usize = 64;

type Span = Range<usize>;

pub(super) struct NtuJoint {
    pub position: Vec3,
    pub state: f32,
    pub position_span: Span,
    pub state_span: Span,
}

pub(super) struct NtuBody<'a> {
    /// Kept as text, as ids are too long for a float.
    pub id: &'a [u8],
    pub start: usize,
    pub joints: Vec<NtuJoint>,
}

pub(super) struct NtuFrame<'a> {
    pub count_span: Span,
    pub bodies: Vec<NtuBody<'a>>,
    /// The end of its last value.
    pub end: usize,
}

#[derive(Default)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    /// The words of the current line, up to one more than any line should have.
    words: Vec<Span>,
    pub count_span: Span,
    declared: usize,
    frames: usize,
    stopped_in_frame: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Result<Self> {
        let mut scanner = Self { text, ..Self::default() };
        scanner.next_line();
        scanner.declared = scanner.count().ok_or_else(|| {
            let cause = "this is not an NTU skeleton file, which starts with its number of frames";
            FormatError::malformed(cause, "check the file and its extension").at(text, scanner.at)
        })?;
        check_limit("frames", scanner.declared, limits::FRAMES).map_err(|error| error.at(text, scanner.at))?;
        scanner.count_span = scanner.words[0].clone();
        Ok(scanner)
    }

    /// The next whole frame.
    pub fn frame(&mut self) -> Result<Option<NtuFrame<'a>>> {
        if !self.next_line() {
            return Ok(None);
        }
        check_limit("frames", self.frames + 1, limits::FRAMES).map_err(|error| error.at(self.text, self.at))?;
        match self.rest_of_frame() {
            Ok(frame) => {
                self.frames += 1;
                Ok(Some(frame))
            }
            Err(_) if self.text[self.at..].trim_ascii_start().is_empty() => {
                self.stopped_in_frame = true;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    pub fn is_cut(&self) -> bool {
        self.stopped_in_frame || self.frames < self.declared
    }

    /// Once all frames are read, says so if they are not those declared.
    pub fn warning(&self) -> Option<Note> {
        let (declared, frames) = (self.declared, self.frames);
        let verdict = if self.is_cut() { "is cut short: it " } else { "" };
        (self.is_cut() || frames != declared).then(|| {
            Note::warning(format!("the file {verdict}declares {declared} frames, and {frames} whole ones are read"))
        })
    }

    fn rest_of_frame(&mut self) -> Result<NtuFrame<'a>> {
        let count =
            self.count().filter(|&count| count <= BODIES).ok_or_else(|| self.expected("the number of bodies"))?;
        let count_span = self.words[0].clone();
        let bodies = (0..count).map(|_| self.body()).collect::<Result<_, _>>()?;
        Ok(NtuFrame { count_span, bodies, end: self.words.last().map_or(self.at, |word| word.end) })
    }

    fn body(&mut self) -> Result<NtuBody<'a>> {
        if !self.next_line() || self.words.len() != BODY_VALUES {
            return Err(self.expected("a body's 10 values"));
        }
        let id = self.words[0].clone();
        if !self.next_line() || self.count() != Some(JOINTS) {
            return Err(self.expected("the number of joints, 25"));
        }
        let joints = (0..JOINTS).map(|_| self.joint()).collect::<Result<_, _>>()?;
        Ok(NtuBody { start: id.start, id: &self.text[id], joints })
    }

    fn joint(&mut self) -> Result<NtuJoint> {
        if !self.next_line() || self.words.len() != JOINT_VALUES {
            return Err(self.expected("a joint's 12 values"));
        }
        let value = |word: usize| {
            let word = &self.text[self.words[word].clone()];
            let value = number::parse_any(word).filter(|value| !value.is_finite() || value.abs() <= number::LARGEST);
            value.map(|it| it as f32).ok_or_else(|| {
                let cause = format!("{} is not a usable number", quoted(word));
                FormatError::malformed(cause, "correct it, or copy the file again").at(self.text, self.at)
            })
        };
        Ok(NtuJoint {
            position: Vec3::new(value(0)?, value(1)?, value(2)?),
            state: value(JOINT_VALUES - 1)?,
            position_span: self.words[0].start..self.words[2].end,
            state_span: self.words[JOINT_VALUES - 1].clone(),
        })
    }

    /// Moves to the next line that is not blank, if there is one.
    fn next_line(&mut self) -> bool {
        self.words.clear();
        while let Some(&byte) = self.text.get(self.at).filter(|&&byte| self.words.is_empty() || !is_line_end(byte)) {
            let rest = &self.text[self.at..];
            let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
            if !byte.is_ascii_whitespace() && self.words.len() <= JOINT_VALUES {
                self.words.push(self.at..self.at + length);
            }
            self.at += length.max(1);
        }
        !self.words.is_empty()
    }

    fn count(&self) -> Option<usize> {
        let [word] = &self.words[..] else { return None };
        str::from_utf8(&self.text[word.clone()]).ok()?.parse().ok()
    }

    fn expected(&self, what: &str) -> FormatError {
        let start = self.words.first().map_or(self.at, |word| word.start);
        let cause = format!("this line should hold {what}, but is {}", quoted(&self.text[start..self.at]));
        FormatError::malformed(cause, "correct it, or copy the file again").at(self.text, start)
    }
}
