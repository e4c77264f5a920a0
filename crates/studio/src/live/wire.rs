//! What a page sends over a live socket, decoded by pure functions of its bytes.
//!
//! A text message is a [`Command`] as JSON. A binary message is one frame, little-endian:
//!
//! | Bytes | Holds |
//! |---|---|
//! | 0 | 1 for landmarks, 2 for a picture |
//! | 1–3 | The number of bodies (0 or 1), of hands (0 to 2) and of faces (0 or 1) |
//! | 4–7 | Its number in the open recording, or `0xffffffff` if it is not recorded |
//! | 8–15 | Seconds, as an f64 |
//! | 16–19 | The picture's width and height, as two u16 |
//! | 20– | RGBA; or 33 [`Point`]s for the body 21 for each hand and 3 for the face, each of six f32, then its weights |

use posewright_core::Vec3;
use posewright_puppet::Vec2;
use posewright_vision::EXPRESSIONS;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const HEADER_BYTES: usize = 20;
const LANDMARKS: u8 = 1;
const PICTURE: u8 = 2;
const UNNUMBERED: u32 = u32::MAX;
const POINT_BYTES: usize = 6 * size_of::<f32>();
const MOST_PIXELS: usize = 1 << 20;
/// About four months, in seconds.
const LATEST_TIME: f64 = 1e7;
/// No body reaches this far from its hips in metres, nor this many widths out of its picture.
const FARTHEST: f32 = 100.0;
const LONGEST_TOKEN: usize = 64;
const LONGEST_NAME: usize = 1024;

/// The longest binary message, in bytes.
pub const MOST_FRAME_BYTES: usize = HEADER_BYTES + 4 * MOST_PIXELS;
/// The longest text message, in bytes.
pub const MOST_COMMAND_BYTES: usize = 256 << 10;

/// Why a message was refused.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WireError(String);

impl std::fmt::Display for WireError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "The studio cannot read what the page sent: {}. Reload the page.", self.0)
    }
}

impl std::error::Error for WireError {}

fn require(holds: bool, otherwise: &str) -> Result<(), WireError> {
    if holds { Ok(()) } else { Err(WireError(otherwise.into())) }
}

/// One landmark. A number that was damaged or absurd is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// Metres from the middle of the hips or of the hand: x to the picture's right, y down, z away.
    pub world: Vec3,
    /// Shares of the picture's width and height, from its top left.
    pub image: Vec2,
    /// Of a body or a face, its visibility from 0 to 1. Of a hand, its depth from the wrist in widths of the picture.
    pub extra: f32,
}

/// What a tracker found in one picture.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Sighting {
    /// MediaPipe Pose's points.
    pub body: Option<[Point; 33]>,
    /// MediaPipe Hands' points, in no order.
    pub hands: [Option<[Point; 21]>; 2],
    /// The three points that show the turn of the head, and the weight of each of [`EXPRESSIONS`].
    pub face: Option<([Point; 3], [f32; EXPRESSIONS.len()])>,
}

/// What a frame carries.
#[derive(Debug, Clone, PartialEq)]
pub enum Contents<'a> {
    /// Landmarks.
    Sighting(Box<Sighting>),
    /// RGBA, row by row from the top.
    Picture(&'a [u8]),
}

/// A binary message.
#[derive(Debug, Clone, PartialEq)]
pub struct WireFrame<'a> {
    /// Its place in the open recording, if it is to be recorded.
    pub number: Option<u32>,
    /// Seconds on the camera's or the video's clock.
    pub time: f64,
    /// The picture's width and height in pixels, neither of them zero.
    pub size: (usize, usize),
    /// Landmarks or pixels.
    pub contents: Contents<'a>,
}

/// A text message.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Command<Settings> {
    /// Changes how frames are treated.
    Settings {
        /// All of them.
        settings: Settings,
    },
    /// Forgets what has been learned of the performer.
    Restart,
    /// Opens a recording, or goes on with one.
    Begin {
        /// The page's token for it.
        take: String,
        /// What to call it.
        name: String,
        /// The number of the first frame that the page still holds.
        first: u32,
    },
    /// Makes a document of a recording.
    Finish {
        /// Its token.
        take: String,
        /// Seconds to trim from its end.
        #[serde(default)]
        cut: f64,
    },
    /// Deletes a recording that is open.
    Discard {
        /// Its token.
        take: String,
    },
}

/// Reads a text message.
pub fn decode_command<Settings: DeserializeOwned>(bytes: &[u8]) -> Result<Command<Settings>, WireError> {
    require(bytes.len() <= MOST_COMMAND_BYTES, "the message is too long")?;
    let command = serde_json::from_slice(bytes).map_err(|error| WireError(error.to_string()))?;
    if let Command::Begin { take, .. } | Command::Finish { take, .. } | Command::Discard { take } = &command {
        require(is_token(take), "a recording's token is 1 to 64 letters, digits and hyphens")?;
    }
    match &command {
        Command::Begin { name, .. } => require(name.len() <= LONGEST_NAME, "the recording's name is too long")?,
        Command::Finish { cut, .. } => require((0.0..=LATEST_TIME).contains(cut), "the cut is out of range")?,
        _ => {}
    }
    Ok(command)
}

pub(super) fn is_token(text: &str) -> bool {
    (1..=LONGEST_TOKEN).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Reads a binary message.
pub fn decode_frame(bytes: &[u8]) -> Result<WireFrame<'_>, WireError> {
    let (&header, rest) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or(WireError("a frame is cut short".into()))?;
    let [kind, bodies, hands, faces, n0, n1, n2, n3, time @ .., w0, w1, h0, h1] = header;
    let (number, time) = (u32::from_le_bytes([n0, n1, n2, n3]), f64::from_le_bytes(time));
    let size = (usize::from(u16::from_le_bytes([w0, w1])), usize::from(u16::from_le_bytes([h0, h1])));
    require((0.0..=LATEST_TIME).contains(&time), "a frame's time is out of range")?;
    require(size.0 > 0 && size.1 > 0, "a picture has no pixels")?;
    let contents = match kind {
        LANDMARKS => Contents::Sighting(Box::new(sighting(rest, [bodies, hands, faces].map(usize::from))?)),
        PICTURE => {
            require(size.0 * size.1 <= MOST_PIXELS, "a picture is too large")?;
            require(rest.len() == 4 * size.0 * size.1, "a picture's bytes do not fit its size")?;
            Contents::Picture(rest)
        }
        _ => return Err(WireError(format!("there is no frame of kind {kind}"))),
    };
    Ok(WireFrame { number: (number != UNNUMBERED).then_some(number), time, size, contents })
}

fn sighting(bytes: &[u8], [bodies, hands, faces]: [usize; 3]) -> Result<Sighting, WireError> {
    require(bodies <= 1 && hands <= 2 && faces <= 1, "a frame has at most one body, two hands and a face")?;
    let count = 33 * bodies + 21 * hands + 3 * faces;
    require(
        bytes.len() == count * POINT_BYTES + 4 * faces * EXPRESSIONS.len(),
        "a frame's bytes do not fit its landmarks",
    )?;
    let numbers = bytes.as_chunks::<4>().0;
    let point = |index: usize| {
        let sound = |value: f32| if value.abs() < FARTHEST { value } else { f32::NAN };
        let [x, y, z, u, v, extra] = std::array::from_fn(|at| sound(f32::from_le_bytes(numbers[6 * index + at])));
        Point { world: Vec3::new(x, y, z), image: Vec2::new(u, v), extra }
    };
    let hand = |hand: usize| (hand < hands).then(|| std::array::from_fn(|at| point(33 * bodies + 21 * hand + at)));
    let weight = |at: usize| f32::from_le_bytes(numbers[6 * count + at]).clamp(0.0, 1.0);
    let face = (faces == 1).then(|| (std::array::from_fn(|at| point(count - 3 + at)), std::array::from_fn(weight)));
    Ok(Sighting { body: (bodies == 1).then(|| std::array::from_fn(point)), hands: [hand(0), hand(1)], face })
}

/// The start of a picture's message, to which its RGBA is to be added.
pub(super) fn picture_header(time: f64, width: u16, height: u16) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(HEADER_BYTES + 4 * usize::from(width) * usize::from(height));
    bytes.extend([PICTURE, 0, 0, 0].into_iter().chain(UNNUMBERED.to_le_bytes()).chain(time.to_le_bytes()));
    bytes.extend(width.to_le_bytes().into_iter().chain(height.to_le_bytes()));
    bytes
}
