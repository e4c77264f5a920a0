//! What the user may choose.

use posewright_core::{Axis, Camera, Measure, Segment};
use posewright_library::Library;
use posewright_prior::Prior;

use crate::error::require_within;
use crate::marks::Marks;
use crate::{RepairError, Selection};

/// Told, now and then, the share of the work that is done, from 0 to 1.
pub type Progress<'a> = &'a mut dyn FnMut(f32);

/// How doubtful joints are found and replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// The prior finds faults and fills them; similar motion, in the library and the take itself, refines that.
    #[default]
    Motion,
    /// Tanaka et al.'s: each frame takes its doubtful joints from the library's nearest pose.
    Nearest,
}

/// Which way round a sensor's three axes go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Handedness {
    /// As in glTF and Blender.
    Right,
    /// As in Unity. The points are reflected, and each side keeps its name.
    Left,
}

/// Where the body's way through the world comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Travel {
    /// From the feet if the hips never move, and otherwise from the sensor.
    #[default]
    Auto,
    /// From the feet, whatever the hips do. A walk on a treadmill then covers ground.
    Feet,
    /// From the sensor, even if the hips never move.
    None,
}

/// How a sensor's points are put in the world and timed.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct SolveOptions {
    /// Leaves the result in the sensor's axes and place, instead of level, on the floor and facing +Z.
    pub keep_space: bool,
    /// Levels the points and puts them on the floor, but does not turn the body to open facing +Z.
    pub keep_heading: bool,
    /// The sensor's axis that is up, exactly: no tilt is removed. With none, the body shows the axis and the tilt.
    pub up: Option<Axis>,

    /// Whether the skeleton has fingers. With none, it has them if a take has finger points, and a stream's does not.
    pub fingers: Option<bool>,
    /// The handedness of the sensor's axes. With none, the toes, knees and nose show it.
    pub handedness: Option<Handedness>,
    /// The image's width over its height, for points in a picture. With none, the lengths of the bones show it.
    pub aspect: Option<f32>,
    /// The picture's size and the lens, where a take does not state them or states them wrongly.
    pub camera: Camera,
    /// Whether the picture is a mirror image, as a webcam's often is.
    pub mirrored: bool,
    /// The performer's height in metres, to which the body is scaled whatever the unit.
    pub height: Option<f32>,
    /// Where the body's travel comes from.
    pub travel: Travel,
    /// What the numbers of a stream mean. A take says so itself, and this counts only where it does not.
    pub measure: Measure,
    /// Every camera, the take's own first, if there were several.
    pub views: Vec<crate::View>,
}

impl SolveOptions {
    /// Whether the points may still be left-handed once they are placed.
    pub(crate) fn may_stay_mirrored(&self) -> bool {
        self.keep_space && self.handedness.is_none()
    }

    pub(crate) fn check(&self) -> Result<(), RepairError> {
        self.aspect.map_or(Ok(()), |aspect| require_within("the image's width over its height", aspect, 0.1..=10.0))?;
        let fov = self.camera.fov.map(f32::to_degrees);
        fov.map_or(Ok(()), |fov| require_within("the angle of view in degrees", fov, 4.9..=150.1))?;
        let mut sides = self.camera.size.into_iter().flatten();
        sides.try_for_each(|side| require_within("a side of the picture in pixels", side as f32, 1.0..=65536.0))?;
        self.height.map_or(Ok(()), |height| require_within("the height in metres", height, 0.3..=3.0))
    }
}

/// The weights of the paper's equation 1, for [`Method::Nearest`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NearestWeights {
    /// α: how much the library's pose must resemble the trusted joints.
    pub alpha: f32,
    /// β: how much the replaced joints must resemble their last frame.
    pub beta: f32,
    /// Each segment's share of the first term, indexed by `Segment as usize`.
    pub distance: [f32; Segment::COUNT],
    /// Each segment's share of the second term.
    pub continuity: [f32; Segment::COUNT],
}

impl Default for NearestWeights {
    fn default() -> Self {
        // The head and feet are short and sensors place them poorly.
        let weights = Segment::ALL.map(|segment| match segment {
            Segment::Head | Segment::LeftFoot | Segment::RightFoot => 0.25,
            _ => 1.0,
        });
        Self { alpha: 1.0, beta: 1.0, distance: weights, continuity: weights }
    }
}

/// How to repair.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RepairOptions {
    /// How points are put in the world. A clip stays in its own space.
    pub solve: SolveOptions,
    /// The method.
    pub method: Method,
    /// Motion to fill from, besides the take's own.
    pub library: Option<Library>,
    /// What is known of human motion and of faults. The default is the built-in one.
    pub prior: Prior,
    /// Repairs a recording as if it were a stream: no frame depends on a later one.
    pub live: bool,
    /// The weights of [`Method::Nearest`].
    pub nearest: NearestWeights,
    /// How readily joints are doubted, smoothed and planted, from 0 to 2. At 0 only missing joints are filled.
    pub strength: f32,
    /// Joints and times to leave as the sensor gave them.
    pub protect: Vec<Selection>,
    /// Joints and times to replace, however sound they look. Protection wins where the two overlap.
    pub force: Vec<Selection>,
}

impl Default for RepairOptions {
    fn default() -> Self {
        Self {
            solve: SolveOptions::default(),
            method: Method::default(),
            library: None,
            prior: Prior::built_in(),
            live: false,
            nearest: NearestWeights::default(),
            strength: 1.0,
            protect: Vec::new(),
            force: Vec::new(),
        }
    }
}

impl RepairOptions {
    /// The probability of a fault above which a joint is replaced.
    pub(crate) fn threshold(&self) -> f32 {
        0.5_f32.powf(self.strength)
    }

    pub(crate) fn marks(&self) -> Marks {
        Marks { protect: self.protect.clone(), force: self.force.clone(), protect_rest: self.strength == 0.0 }
    }

    pub(crate) fn check(&self) -> Result<(), RepairError> {
        self.solve.check()?;
        require_within("the strength", self.strength, 0.0..=2.0)?;
        let NearestWeights { alpha, beta, distance, continuity } = &self.nearest;
        let mut weights = [alpha, beta].into_iter().chain(distance).chain(continuity);
        weights.try_for_each(|&weight| require_within("a weight", weight, 0.0..=1e6))
    }
}
