//! What scripts call things. Names are in lower case and without punctuation.

use super::value::letters;

pub(super) const POSITION: &[&str] = &[
    "worldposition",
    "position",
    "position3d",
    "pos",
    "xyz",
    "coordinates",
    "coords",
    "location",
    "point",
    "cameraspacepoint",
    "translation",
];
/// The earliest of these that a point has is its confidence.
pub(super) const CONFIDENCE: &[&str] = &[
    "visibility",
    "confidence",
    "confidencelevel",
    "score",
    "conf",
    "vis",
    "v",
    "c",
    "trackingstate",
    "state",
    "presence",
];
pub(super) const CONFIDENCE_LIST: &[&str] = &[
    "jointconfidence",
    "jointconfidences",
    "confidence",
    "confidences",
    "confidencelevels",
    "keypointscores",
    "keypointconfidence",
    "scores",
    "visibility",
    "visibilities",
];
/// The earliest of these that a point has names it.
pub(super) const POINT_LABEL: &[&str] = &[
    "name",
    "jointname",
    "landmarkname",
    "joint",
    "landmark",
    "keypoint",
    "part",
    "label",
    "jointtype",
    "landmarkid",
    "landmarkindex",
    "jointid",
    "jointindex",
    "id",
    "index",
    "idx",
];
pub(super) const PERSON_ID: &[&str] =
    &["bodyid", "personid", "trackid", "trackingid", "skeletonid", "poseid", "userid", "person"];
/// What comes before the number in a key such as `person_2`.
pub(super) const PERSON: &[&str] = &["", "person", "body", "skeleton", "pose", "user", "player", "id"];
pub(super) const PEOPLE: &[&str] = &["people", "persons", "bodies"];
pub(super) const PEOPLE_COUNT: &[&str] = &["numbodies", "bodycount", "numpeople"];
pub(super) const FRAME_NUMBER: &[&str] =
    &["frame", "frameid", "frameindex", "frameidx", "framenumber", "framenum", "frameno", "framecount", "imageid"];
pub(super) const RATE: &[&str] = &["fps", "framerate", "framespersecond", "videofps", "samplerate"];
pub(super) const NAMES: &[&str] =
    &["jointnames", "landmarknames", "keypointnames", "pointnames", "names", "joints", "keypoints", "landmarks"];
pub(super) const WIDTH: &[&str] = &["width", "imagewidth", "framewidth", "videowidth"];
pub(super) const HEIGHT: &[&str] = &["height", "imageheight", "frameheight", "videoheight"];
/// In degrees, across the longer side.
pub(super) const FOV: &[&str] = &["fov"];
pub(super) const UNIT: &[&str] = &["unit", "units", "lengthunit"];

const POINTS: &[&str] = &["landmark", "point", "joint", "pose", "position", "skeleton", "coord", "kpt"];
const NOT_POSITIONS: &[&str] = &[
    "blendshape",
    "orient",
    "rotation",
    "rotvec",
    "quat",
    "euler",
    "angle",
    "box",
    "veloc",
    "accel",
    "color",
    "colour",
    "confidence",
    "score",
    "visibilit",
    "states",
    "size",
    "resolution",
    "matrix",
    "connection",
    "bonelist",
    "edges",
    "timestamp",
    "floor",
    "covariance",
    "perjoint",
];

/// The keys from a frame down to some points, as [`letters`] joined by `/`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct KeyPath(String);

impl KeyPath {
    pub fn then(&self, key: &[u8]) -> Self {
        Self(self.0.chars().chain(['/']).chain(letters(key).map(char::from)).collect())
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.0.contains(word))
    }

    pub fn quoted(&self) -> String {
        crate::text::quoted(self.0.trim_start_matches('/'))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names_points(&self) -> bool {
        self.mentions(POINTS)
    }

    pub fn names_other_numbers(&self) -> bool {
        self.mentions(NOT_POSITIONS)
    }

    pub fn is_world(&self) -> bool {
        self.mentions(&["world", "3d"])
    }

    pub fn is_2d(&self) -> bool {
        self.mentions(&["2d"])
    }

    /// `left` or `right`, if these are the points of that hand.
    pub fn hand(&self) -> Option<&'static str> {
        ["left", "right"].into_iter().find(|side| self.mentions(&["hand"]) && self.mentions(&[side]))
    }

    /// What comes before the names of these points, if they are of a hand or are the three that show a head's turn.
    pub fn prefix(&self) -> Option<String> {
        self.hand().map(|side| format!("{side}_hand_")).or(self.0.starts_with("/head").then(|| "head_".into()))
    }

    /// Higher for points that are likelier to be the body in real lengths.
    pub fn rank(&self) -> i32 {
        let is_part = self.mentions(&["hand", "face", "/head"]);
        let is_image = self.mentions(&["2d", "pixel", "screen"]);
        i32::from(self.names_points()) + 2 * (i32::from(self.is_world()) - i32::from(is_image)) - 8 * i32::from(is_part)
    }
}

/// Splits a key such as `frame_0012.jpg` or `0.5` into its [`letters`] and its number.
pub(super) fn numbered(key: &[u8]) -> Option<(String, f64)> {
    let key = [&b".jpg"[..], b".png", b".json"].iter().find_map(|end| key.strip_suffix(*end)).unwrap_or(key);
    let (word, digits) = key.split_at(key.iter().position(u8::is_ascii_digit)?);
    Some((letters(word).map(char::from).collect(), crate::text::number::parse(digits)?))
}
