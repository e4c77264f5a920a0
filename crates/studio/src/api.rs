//! What the page and the server say to each other. `web/src/types.ts` is generated from these types.
//!
//! Space is in metres, with Y up. Text may quote a user's file, so the page shows it as text and never as HTML.

#![allow(missing_docs)]

use posewright::step::{Read, SourceClock, Step};
use posewright_core::Remedy;
use serde::{Deserialize, Serialize};

/// Where the routes start.
pub(crate) const API: &str = "/api/v1";

macro_rules! messages {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, Default, Serialize, Deserialize)]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

messages! {
    /// A guess, a warning or an error. The page words its own remedy for each of `settings`.
    pub struct Note {
        pub text: String,
        pub warning: bool,
        pub settings: Vec<String>,
        pub line: Option<usize>,
    }

    pub enum Origin {
        #[default]
        File,
        Example,
        Recording,
        /// Its first step joins clips, or packs them. The page sees them all in that step's `with`.
        Shot,
        Set,
    }

    /// What a source's file holds.
    pub struct Facts {
        /// Whether it holds a sensor's points, and not a clip on a skeleton.
        pub points: bool,
        /// Whether they were tracked in a video, which the page can play.
        pub video: bool,
        pub frames: usize,
        pub seconds: f64,
        pub humanoid: bool,
        pub skinned: bool,
        pub vrm: bool,
        pub people: Vec<String>,
        pub clips: Vec<String>,
        pub notes: Vec<Note>,
    }

    /// A clip of the project.
    pub struct DocumentInfo {
        /// Stands for this clip, of this source's file as it now is, in this project. No other motion ever has it.
        pub id: String,
        /// Changes with its steps.
        pub revision: String,
        /// Changes with the other clips and the files that it is made from.
        pub inputs: String,
        /// What the project calls it, and what the page does.
        pub clip: String,
        pub name: String,
        pub origin: Origin,
        pub closed: bool,
        /// Its source's file, and how that is read.
        pub path: String,
        pub read: Read,
        /// The names of all that it is made from.
        pub uses: Vec<String>,
        pub steps: Vec<Step>,
        pub outputs: Vec<OutputInfo>,
        #[serde(flatten)]
        pub facts: Facts,
    }

    pub struct OutputInfo {
        pub file: String,
        /// Its extension, if it is one that an export adds, which the page may take out again.
        pub exported: Option<String>,
    }

    pub struct CharacterInfo {
        /// What steps call it.
        pub id: String,
        pub name: String,
        pub vrm: bool,
        pub humanoid: bool,
    }

    pub struct ExportFormat {
        pub extension: String,
        pub description: String,
    }

    pub struct Session {
        /// Changes with anything else in here.
        pub revision: String,
        /// The project's file.
        pub project: String,
        /// Why that file cannot be read now. The rest is then what it last held.
        pub trouble: Option<String>,
        pub documents: Vec<DocumentInfo>,
        pub characters: Vec<CharacterInfo>,
        /// The clip that the command line named last.
        pub current: Option<String>,
        pub writes: Vec<ExportFormat>,
        pub upload_limit: usize,
        pub can_undo: bool,
        pub can_redo: bool,
    }

    /// A take's new steps, and the revision that they were made from.
    pub struct Revised {
        pub revision: String,
        pub steps: Vec<Step>,
        /// Changes in a row with the same one, such as those of a drag, are undone together.
        pub gesture: Option<String>,
    }

    /// A project that the page may open.
    pub struct ProjectInfo {
        pub path: String,
        pub name: String,
        pub folder: String,
    }

    /// A step that was passed over, by its place, and why.
    pub struct Failure {
        pub step: usize,
        pub note: Note,
    }

    /// A clip in a shot, or a layer over it.
    pub struct Block {
        /// Seconds in the result.
        pub start: f64,
        pub end: f64,
        /// The length of the whole clip, in its own seconds.
        pub seconds: f64,
    }

    /// The times of a join, as its step takes them. It lies where two blocks overlap.
    pub struct JoinInfo {
        pub leave: f64,
        pub enter: f64,
        pub fade: f64,
        pub bridge: bool,
    }

    /// How far each time round a loop moves the body and turns it, in metres and radians.
    pub struct CycleInfo {
        pub travel: [f32; 3],
        pub turn: f32,
        /// For the other loops that close well: the length to ask for, and their seconds.
        pub candidates: Vec<[f64; 2]>,
    }

    /// The names of the new clips and characters, and why any file gave neither.
    pub struct Added {
        pub clips: Vec<String>,
        pub characters: Vec<String>,
        pub problems: Vec<Note>,
    }

    pub struct JointInfo {
        pub name: String,
        pub parent: Option<usize>,
        pub humanoid: Option<String>,
        /// Its node in the skin's GLB, and that node's scale, which changes with age while the skin may not.
        pub node: usize,
        pub scale: [f32; 3],
    }

    /// A skin, and how to drive it.
    pub struct Figure {
        /// The address of a GLB or VRM, whose animation is to be ignored.
        pub skin: String,
        /// Parents first.
        pub joints: Vec<JointInfo>,
        /// For the GLB's scene, which is not to be turned, not even a VRM 0's: the poses do that.
        pub scene_scale: f32,
        pub vrm: bool,
    }

    /// What became of a reach key.
    pub struct ReachOutcome {
        /// Seconds in the result.
        pub time: f64,
        /// Metres from the joint to its goal.
        pub distance: f32,
        pub met: bool,
    }

    /// Of all rotations together, in degrees, before the gains. The first amplitude is at zero.
    pub struct Amplitudes {
        /// Hertz between amplitudes, and where the gains' bands meet.
        pub step: f64,
        pub edges: Vec<f64>,
        pub amplitudes: Vec<f32>,
    }

    /// A joint that can be turned, and perhaps dragged: its name for a key, and its index in the figure.
    pub struct Handle {
        pub name: String,
        pub joint: usize,
        pub moves: bool,
    }

    /// Something that a viewer would see is wrong, and its seconds.
    pub struct Fault {
        pub kind: String,
        /// By its humanoid name, if it has one.
        pub joint: String,
        pub text: String,
        pub start: f64,
        pub end: f64,
    }

    /// What some steps make of a take, but for its arrays.
    pub struct ResultHeader {
        pub figure: Figure,
        pub frames: usize,
        pub frame_time: f64,
        pub notes: Vec<Note>,
        /// One for each key, or none for one outside the trim. A timing key's is its seconds in the result.
        pub reach: Vec<Option<ReachOutcome>>,
        pub retime: Vec<Option<f64>>,
        /// When the first frame happens, on the clock on which timing keys say when.
        pub retimed_start: f64,
        pub failures: Vec<Failure>,
        pub blocks: Vec<Block>,
        pub joins: Vec<JoinInfo>,
        /// One for each step that lays a clip over it.
        pub layers: Vec<Block>,
        pub cycle: Option<CycleInfo>,
        pub spectrum: Amplitudes,
        /// Of the body before the keys.
        pub clock: SourceClock,
        /// Of the motion that a trim cuts, and how long that is.
        pub whole_clock: SourceClock,
        pub whole_seconds: f64,
        pub handles: Vec<Handle>,
        /// The character's morphs and expressions that it drives.
        pub morphs: Vec<String>,
        /// The extensions that it can be exported with.
        pub exports: Vec<String>,
        /// Empty in a draft.
        pub verdict: String,
        pub faults: Vec<Fault>,
    }

    pub struct JudgedJoint {
        pub name: String,
        pub parent: Option<usize>,
    }

    /// What repair made of a take, but for its arrays.
    pub struct InspectionHeader {
        pub frames: usize,
        pub frame_time: f64,
        pub joints: Vec<JudgedJoint>,
        /// Each reason for doubt, as a clause such as "it jumped".
        pub reasons: Vec<String>,
        /// A few words on each camera, if there are several.
        pub views: Vec<String>,
    }
}

fn settings(remedies: &[Remedy]) -> Vec<String> {
    remedies.iter().map(|remedy| remedy.setting().name().into()).collect()
}

impl From<&posewright_core::Note> for Note {
    fn from(note: &posewright_core::Note) -> Self {
        Self { text: note.text.clone(), warning: !note.is_guess, settings: settings(&note.remedies), line: None }
    }
}

impl From<&posewright::Error> for Note {
    /// A file is named without its folder.
    fn from(error: &posewright::Error) -> Self {
        let path = error.path().map(|path| path.display().to_string()).unwrap_or_default();
        let folder = path.trim_end_matches(|letter| !std::path::is_separator(letter));
        let text = error.to_string().replace(folder, "");
        Self { text, warning: true, settings: settings(error.remedies()), line: error.line() }
    }
}
