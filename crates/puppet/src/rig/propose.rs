//! Writes a first rig for any character, for its user to edit.

use glam::Vec3;
use posewright_core::{Landmark, Mesh, Skeleton, humanoid};

use super::bones::RestPose;
use super::chains::{Extremity, chains};

/// Parts of the names of clips, from standing still to the fastest gait.
const GAITS: [&[&str]; 3] =
    [&["idle", "survey", "stand", "breath"], &["walk", "swim", "fly", "crawl"], &["run", "jog"]];
/// Features that markers do not give, for the chains that are left over.
const SPARE: [&str; 5] = ["ring", "little", "second.thumb", "second.index", "second.middle"];
/// The most morphs that get an example.
const MOST_MORPHS: usize = 3;
/// Seconds for a wave to cross a whole chain.
const WAVE_SECONDS: f32 = 0.35;

/// The character that a rig is proposed for.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    /// Its path, as the rig is to give it.
    pub path: &'a str,
    /// The length of its file's unit in metres, if the user gave it.
    pub unit: Option<f32>,
    /// Its skeleton.
    pub skeleton: &'a Skeleton,
    /// Its skin, which tells bones from controls. It may be empty.
    pub meshes: &'a [Mesh],
    /// The names of its clips.
    pub clips: &'a [String],
    /// The names of its morph targets.
    pub morphs: &'a [String],
}

/// A rig for `subject`, as commented TOML. It uses only the six features that markers give.
pub fn propose_rig(subject: &Subject) -> String {
    let mut draft = RigWriter { bones: RestPose::new(subject.skeleton), top: String::new(), body: String::new() };
    draft.top = format!(
        "# A first rig, to edit: docs/reference/puppet.md explains each key.\nversion = 1\ncharacter = {}\n",
        quoted(subject.path)
    );
    draft.top.extend(subject.unit.map(|unit| format!("unit = {unit}\n")));
    let walks = draft.gaits(subject.clips);
    if subject.skeleton.is_humanoid() {
        draft.person(walks);
    } else {
        draft.creature(&skinned(subject), walks);
    }
    // A skeleton that is a single point still has a surface to move.
    let size = if draft.bones.size > 1e-4 { draft.bones.size } else { 1.0 };
    let (slide, lift) = (rounded(0.4 * size), rounded(0.25 * size));
    let keys = format!("range = [-{slide}, {slide}]\nspring = 0.08");
    draft.bind("Sliding the hand moves the body, in metres.", "x", "x", &keys);
    let keys = format!("input = [0, 1]\nrange = [0, {lift}]\ndead_zone = 0.25\nspring = 0.08");
    draft.bind("Raising it lifts the body off the floor.", "y", "y", &keys);
    for morph in subject.morphs.iter().take(MOST_MORPHS) {
        draft.example(|draft| draft.bind("A morph target.", "spread", "morph", &format!("morph = {}", quoted(morph))));
    }
    draft.top + &draft.body
}

fn skinned(subject: &Subject) -> Vec<bool> {
    let joints = subject.skeleton.joints();
    let mut skinned: Vec<bool> = joints.iter().map(|joint| subject.meshes.is_empty() && !joint.is_end).collect();
    for mesh in subject.meshes {
        for (&joint, &weight) in mesh.joints.as_flattened().iter().zip(mesh.weights.as_flattened()) {
            if let Some(moves) = skinned.get_mut(usize::from(joint)) {
                *moves |= weight > 0.0;
            }
        }
    }
    skinned
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// To two significant figures.
fn rounded(value: f32) -> f32 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

struct RigWriter<'a> {
    bones: RestPose<'a>,
    /// Keys that TOML wants before any heading.
    top: String,
    body: String,
}

impl RigWriter<'_> {
    fn name(&self, joint: usize) -> String {
        quoted(&self.bones.skeleton.joints()[joint].name)
    }

    fn bind(&mut self, comment: &str, feature: &str, drive: &str, keys: &str) {
        let comment = if comment.is_empty() { String::new() } else { format!("# {comment}\n") };
        self.body += &format!("\n{comment}[[bind]]\nfeature = \"{feature}\"\ndrive = \"{drive}\"\n{keys}\n");
    }

    /// Whatever `write` adds is commented out.
    fn example(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.body.len();
        write(self);
        for line in self.body.split_off(start).lines() {
            self.body += &format!("{}{line}\n", if line.is_empty() || line.starts_with('#') { "" } else { "# " });
        }
    }

    /// Gives the middle finger the character's gaits, if it has any.
    fn gaits(&mut self, clips: &[String]) -> bool {
        let find = |words: &[&str]| {
            let named = |word: &&str| {
                clips.iter().filter(|clip| clip.to_lowercase().contains(word)).min_by_key(|clip| clip.len())
            };
            words.iter().find_map(named)
        };
        let mut gaits: Vec<(usize, &String)> =
            (0..GAITS.len()).filter_map(|gait| Some((gait, find(GAITS[gait])?))).collect();
        gaits.dedup_by_key(|&mut (_, clip)| clip);
        if !clips.is_empty() {
            let names: Vec<String> = clips.iter().map(|clip| quoted(clip)).collect();
            self.body += &format!("\n# The character's clips: {}.\n", names.join(", "));
        }
        for &(gait, clip) in &gaits {
            self.body +=
                &format!("\n[[clip]]\nname = {}\n{}", quoted(clip), if gait == 0 { "sync = false\n" } else { "" });
        }
        match gaits[..] {
            [] | [(0, _)] => return false,
            [_] => self.bind("The middle finger sets the pace.", "middle", "speed", "range = [0, 2]\nspring = 0.15"),
            _ => self.bind("Stretching the middle finger quickens the gait.", "middle", "blend", "spring = 0.15"),
        }
        true
    }

    fn person(&mut self, walks: bool) {
        let map = self.bones.skeleton.humanoid();
        for (finger, side, arm) in
            [("thumb", "Right", Landmark::RightUpperArm), ("index", "Left", Landmark::LeftUpperArm)]
        {
            let Some(arm) = map.get(arm) else { continue };
            // The arm runs from hanging to raised, whether it rests in a T or an A.
            let slope = self.bones.direction(arm).y.clamp(-1.0, 1.0).asin().to_degrees().round();
            let way = if side == "Right" { 1.0 } else { -1.0 };
            let [low, high] = [-70.0, 60.0].map(|angle| way * (angle - slope));
            let keys = format!("joint = \"{side}UpperArm\"\nrange = [{low}, {high}]\nspring = 0.05\nreplace = true");
            self.bind(&format!("The {finger} raises the {} arm.", side.to_lowercase()), finger, "tilt", &keys);
            let keys = format!("joint = \"{side}LowerArm\"\nrange = [0, {}]\nspring = 0.1\nreplace = true", way * 35.0);
            self.bind("", finger, "tilt", &keys);
        }
        // Feet that do not hang from the shins would be left behind.
        if !walks && humanoid::loose_joints(self.bones.skeleton).is_empty() {
            self.top += "feet = [\"LeftFoot\", \"RightFoot\"]\n";
            for (comment, part, angle) in
                [("The middle finger bends both legs.", "UpperLeg", 50), ("", "LowerLeg", -100), ("", "Foot", 50)]
            {
                let keys = format!("joints = [\"Left{part}\", \"Right{part}\"]\nrange = [{angle}, 0]\nspring = 0.06");
                self.bind(comment, "middle", "pitch", &keys);
            }
        }
        let head = if map.get(Landmark::Head).is_some() { "joint = \"Head\"\n" } else { "" };
        let keys = format!("{head}range = [-30, 30]\nspring = 0.06");
        self.bind("Rolling the hand tilts the head.", "roll", "tilt", &keys);
    }

    fn creature(&mut self, skinned: &[bool], walks: bool) {
        let mut groups = chains(&self.bones, skinned);
        let mut fingers = if walks { vec!["index", "thumb"] } else { vec!["middle", "index", "thumb"] };
        let head = self.head(&groups).map(|group| groups.remove(group).remove(0));
        if walks {
            // The clips have the legs, so a tail comes first, and then the highest limbs.
            groups.sort_by(|a, b| a.len().cmp(&b.len()).then(b[0].ends[1].y.total_cmp(&a[0].ends[1].y)));
        }
        match &head {
            Some(head) => {
                let (ends, turn) = (self.ends(head), rounded(50.0 / head.joints.len() as f32));
                let keys = |turn: f32| format!("{ends}\nrange = [-{turn}, {turn}]\nspring = 0.08");
                self.bind("Rolling the hand turns the head.", "roll", "yaw", &keys(turn));
                if walks || groups.len() < fingers.len() {
                    self.bind("The index finger raises it.", "index", "pitch", &keys(rounded(0.7 * turn)));
                    fingers.retain(|&finger| finger != "index");
                }
            }
            None => self.bind("Rolling the hand leans the body.", "roll", "tilt", "range = [-25, 25]\nspring = 0.08"),
        }
        // With fewer chains than fingers, a chain gets a second and a third way to move.
        for (turn, finger) in fingers.iter().rev().enumerate().filter(|_| !groups.is_empty()) {
            let drive = ["latitude", "longitude", "twist"][turn / groups.len()];
            groups[turn % groups.len()].iter().for_each(|chain| self.wave(finger, drive, chain));
        }
        for (group, feature) in groups.iter().skip(fingers.len()).zip(SPARE.iter().cycle()) {
            self.example(|draft| group.iter().for_each(|chain| draft.wave(feature, "latitude", chain)));
        }
    }

    /// The group that is a neck and head: by its name, or else a lone chain that leads forward among paired limbs.
    fn head(&self, groups: &[Vec<Extremity>]) -> Option<usize> {
        let lone = || groups.iter().enumerate().filter(|(_, group)| group.len() == 1);
        let is_named = |&joint: &usize| {
            let name = self.bones.skeleton.joints()[joint].name.to_lowercase();
            name.contains("head") || name.contains("neck")
        };
        let lead =
            |chain: &Extremity| (chain.ends[1] - chain.ends[0]).normalize_or_zero().dot(Vec3::new(0.0, 0.7, 0.7));
        let leading = || lone().find(|(_, group)| lead(&group[0]) > 0.5).filter(|_| lone().count() < groups.len());
        lone().find(|(_, group)| group[0].joints.iter().any(is_named)).or_else(leading).map(|(index, _)| index)
    }

    fn ends(&self, chain: &Extremity) -> String {
        format!("chain = [{}, {}]", self.name(chain.first()), self.name(chain.last()))
    }

    fn wave(&mut self, feature: &str, drive: &str, chain: &Extremity) {
        let count = chain.joints.len() as f32;
        let (down, up, delay) = (rounded(30.0 / count), rounded(100.0 / count), rounded(WAVE_SECONDS / count));
        let keys =
            format!("{}\nrange = [-{down}, {up}]\ndelay = {delay}\nspring = 0.06\nbounce = 0.3", self.ends(chain));
        self.bind("A wave down a chain, in degrees for each joint.", feature, drive, &keys);
    }
}
