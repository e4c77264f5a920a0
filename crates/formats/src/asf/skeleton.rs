//! An ASF: the bones, their axes and their degrees of freedom.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use posewright_core::{Joint, RotationOrder, Transform, limits};

use super::words::{AsfLine, lines};
use crate::text::{self, quoted};
use crate::{FormatError, Result, check_limit, joints};

pub(super) const DEGREE: f32 = std::f32::consts::PI / 180.0;

/// One value of a bone in each frame. Axes are 0 for X, 1 for Y and 2 for Z.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    Shift(usize),
    Turn(usize),
    Stretch,
}

/// A bone that can be posed. Its joint is where it starts.
pub(super) struct AsfBone {
    pub joint: usize,
    /// The axes of its freedoms, in the world at rest.
    pub axes: Quat,
    /// In the order of the AMC's values, which is also the order in which turns apply.
    pub freedoms: Vec<Freedom>,
}

pub(super) struct Asf {
    /// In the file's unit. None is turned at rest.
    pub joints: Vec<Joint>,
    /// By name in lower case.
    pub bones: HashMap<Vec<u8>, AsfBone>,
    /// The number by which the file's lengths were multiplied.
    pub length_factor: f32,
    pub radians_per_unit: f32,
}

/// A bone as the file describes it.
#[derive(Default)]
struct BoneData {
    name: Vec<u8>,
    direction: Vec3,
    length: f32,
    angles: Vec3,
    order: Option<RotationOrder>,
    freedoms: Vec<Freedom>,
    children: Vec<usize>,
    has_parent: bool,
}

pub(super) fn read(text: &[u8]) -> Result<Asf> {
    let mut asf = Asf { joints: Vec::new(), bones: HashMap::new(), length_factor: 1.0, radians_per_unit: DEGREE };
    let mut entries = vec![BoneData { name: b"root".into(), has_parent: true, ..BoneData::default() }];
    let (mut section, mut position, mut is_closed) = (Vec::new(), Vec3::ZERO, false);
    let mut places = HashMap::from([(b"root".to_vec(), 0)]);
    for line in lines(text) {
        if line.key.starts_with(b":") {
            section = line.key.to_ascii_lowercase();
            continue;
        }
        let last = entries.len() - 1;
        match (section.as_slice(), line.key.to_ascii_lowercase().as_slice()) {
            (b":units", b"length") => asf.length_factor = line.number(0)?,
            (b":units", b"angle") if line.word(0)?.to_ascii_lowercase().starts_with(b"rad") => {
                asf.radians_per_unit = 1.0
            }
            (b":root", b"order") => entries[0].freedoms = freedoms(&line)?,
            (b":root", b"axis") => entries[0].order = Some(order(&line, 0)?),
            (b":root", b"position") => position = line.vector()?,
            (b":root", b"orientation") => entries[0].angles = line.vector()?,
            (b":bonedata", b"begin") => {
                joints::check_size(entries.len() + 1, 1)?;
                entries.push(BoneData::default());
            }
            (b":bonedata", b"name") if last > 0 => {
                entries[last].name = line.word(0)?.into();
                if places.insert(line.word(0)?.to_ascii_lowercase(), last).is_some() {
                    return Err(line.error(format!("two bones are named {}", quoted(line.word(0)?))));
                }
            }
            (b":bonedata", b"direction") => entries[last].direction = line.vector()?.normalize_or_zero(),
            (b":bonedata", b"length") => entries[last].length = line.number(0)?,
            (b":bonedata", b"dof") => entries[last].freedoms = freedoms(&line)?,
            (b":bonedata", b"axis") => {
                entries[last].angles = line.vector()?;
                entries[last].order = line.values.get(3).map(|_| order(&line, 3)).transpose()?;
            }
            (b":hierarchy", b"begin") => {}
            (b":hierarchy", b"end") => is_closed = true,
            (b":hierarchy", _) => link(&line, &places, &mut entries)?,
            _ => {}
        }
    }
    if section.is_empty() {
        let error = FormatError::malformed("the file has no ASF sections", "export it again as ASF");
        return Err(error.at(text, 0));
    }
    if !is_closed {
        return Err(FormatError::cut_short("the skeleton has no whole `:hierarchy`").at(text, text.len()));
    }
    asf.add(&entries, 0, None, position, 0)?;
    match entries.iter().find(|entry| !asf.bones.contains_key(&entry.name.to_ascii_lowercase())) {
        Some(loose) => {
            let cause = format!("the bone {} does not hang from the root", quoted(&loose.name));
            Err(FormatError::malformed(cause, "add it to `:hierarchy`").at(text, text.len()))
        }
        None => Ok(asf),
    }
}

impl Asf {
    fn add(
        &mut self,
        entries: &[BoneData],
        at: usize,
        parent: Option<usize>,
        offset: Vec3,
        depth: usize,
    ) -> Result<()> {
        check_limit("levels of joints", depth + 1, limits::DEPTH)?;
        let (entry, joint) = (&entries[at], self.joints.len());
        let (name, reach) = (text::string(&entry.name), entry.direction * entry.length);
        self.joints.push(Joint::new(&name, parent, Transform::from_translation(offset)));
        let turn = |axis: usize| Quat::from_axis_angle(Vec3::AXES[axis], entry.angles[axis] * self.radians_per_unit);
        let [first, second, third] = entry.order.unwrap_or(RotationOrder::Xyz).axes().map(turn);
        let bone = AsfBone { joint, axes: third * second * first, freedoms: entry.freedoms.clone() };
        self.bones.insert(entry.name.to_ascii_lowercase(), bone);
        if entry.children.is_empty() {
            self.joints.push(Joint::end(&name, joint, reach));
        }
        entry.children.iter().try_for_each(|&child| self.add(entries, child, Some(joint), reach, depth + 1))
    }
}

/// Takes in a line of the hierarchy: a parent, then its children.
fn link(line: &AsfLine, places: &HashMap<Vec<u8>, usize>, entries: &mut [BoneData]) -> Result<()> {
    let place = |name: &[u8]| {
        let place = places.get(&name.to_ascii_lowercase()).copied();
        place.ok_or_else(|| line.error(format!("there is no bone named {}", quoted(name))))
    };
    let parent = place(line.key)?;
    for &name in &line.values {
        let child = place(name)?;
        if std::mem::replace(&mut entries[child].has_parent, true) {
            return Err(line.error(format!("the bone {} already has its place", quoted(name))));
        }
        entries[parent].children.push(child);
    }
    Ok(())
}

fn order(line: &AsfLine, index: usize) -> Result<RotationOrder> {
    let word = line.word(index)?;
    text::string(word).parse().map_err(|_| line.error(format!("{} is not an order of X, Y and Z", quoted(word))))
}

fn freedoms(line: &AsfLine) -> Result<Vec<Freedom>> {
    let freedom = |word: &&[u8]| match word.to_ascii_lowercase()[..] {
        [b't', axis @ b'x'..=b'z'] => Ok(Freedom::Shift((axis - b'x').into())),
        [b'r', axis @ b'x'..=b'z'] => Ok(Freedom::Turn((axis - b'x').into())),
        [b'l'] => Ok(Freedom::Stretch),
        _ => Err(line.error(format!("{} is not a degree of freedom, such as rx", quoted(word)))),
    };
    line.values.iter().map(freedom).collect()
}
