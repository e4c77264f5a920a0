//! The `HIERARCHY` section: joints, and the column of each of their channels.

use std::collections::HashSet;

use glam::Vec3;
use posewright_core::{Joint, Note, RotationOrder, Transform, limits};

use super::scanner::Scanner;
use crate::text::{number, quoted};
use crate::{FormatError, Result, check_limit, joints};

/// Position, rotation and scale, on three axes each.
const MOST_CHANNELS: usize = 9;

/// Where one joint's values stand in a frame.
#[derive(Default)]
pub(super) struct Columns {
    /// For X, Y and Z. A position channel replaces that part of the offset.
    pub position: [Option<usize>; 3],
    /// Axis and column, in the order of multiplication.
    pub rotation: Vec<(usize, usize)>,
}

/// A skeleton in the file's own unit and axes.
#[derive(Default)]
pub(super) struct Hierarchy {
    pub joints: Vec<Joint>,
    /// One for each joint.
    pub columns: Vec<Columns>,
    /// The number of values in a frame.
    pub width: usize,
    /// Metres to a unit, if the file has the mark of one.
    pub unit: Option<f32>,
    has_scale: bool,
}

/// A joint whose closing brace is still to come.
struct Open {
    joint: usize,
    has_offset: bool,
    has_channels: bool,
}

/// Reads up to and including the word `MOTION`.
pub(super) fn read(scanner: &mut Scanner, notes: &mut Vec<Note>) -> Result<Hierarchy> {
    scanner.skip_comments();
    if !scanner.eat("HIERARCHY") && !scanner.clone().eat("ROOT") {
        let cause = format!("a BVH starts with `HIERARCHY`, and this file with {}", quoted(scanner.word()));
        let remedy = "export it as BVH, or give it the extension of its real format";
        return Err(scanner.here(FormatError::malformed(cause, remedy)));
    }
    let (mut hierarchy, mut open, mut without_offset) = (Hierarchy::default(), Vec::<Open>::new(), None);
    loop {
        scanner.skip_comments();
        let Some(inner) = open.last_mut() else {
            if !hierarchy.joints.is_empty() && scanner.eat("MOTION") {
                break;
            }
            // Some exporters repeat the heading before each root.
            scanner.eat("HIERARCHY");
            if !(scanner.eat("ROOT") || (hierarchy.joints.is_empty() && scanner.eat("JOINT"))) {
                return Err(scanner.unexpected(if hierarchy.joints.is_empty() { "`ROOT`" } else { "`MOTION`" }));
            }
            let root = Joint::new(scanner.name(), None, Transform::IDENTITY);
            hierarchy.open(root, scanner, &mut open)?;
            continue;
        };
        let joint = inner.joint;
        if !inner.has_offset && scanner.eat("OFFSET") {
            inner.has_offset = true;
            if joint == 0 {
                hierarchy.unit = super::unit_mark::unit_in(scanner.clone().word());
            }
            let mut part = || scanner.number("an offset's value", |value| value.abs() <= number::LARGEST);
            hierarchy.joints[joint].rest.translation = Vec3::new(part()? as f32, part()? as f32, part()? as f32);
        } else if !inner.has_channels && scanner.eat("CHANNELS") {
            inner.has_channels = true;
            hierarchy.read_channels(joint, scanner)?;
        } else if scanner.eat("JOINT") {
            let child = Joint::new(scanner.name(), Some(joint), Transform::IDENTITY);
            hierarchy.open(child, scanner, &mut open)?;
        } else if scanner.eat("End") || scanner.eat("EndSite") {
            scanner.name();
            let end = Joint::end(&hierarchy.joints[joint].name, joint, Vec3::ZERO);
            hierarchy.open(end, scanner, &mut open)?;
        } else if scanner.eat("}") {
            without_offset = without_offset.or((!inner.has_offset).then_some(joint));
            open.pop();
        } else {
            let name = quoted(&hierarchy.joints[joint].name);
            return Err(scanner.unexpected(&format!("a joint or the `}}` that closes {name}")));
        }
    }
    hierarchy.warn(without_offset, notes);
    Ok(hierarchy)
}

impl Hierarchy {
    fn open(&mut self, mut joint: Joint, scanner: &mut Scanner, open: &mut Vec<Open>) -> Result<()> {
        joints::check_size(self.joints.len() + 1, 1).map_err(|error| scanner.here(error))?;
        check_limit("joints inside one another", open.len() + 1, limits::DEPTH).map_err(|error| scanner.here(error))?;
        scanner.expect("{")?;
        if joint.name.is_empty() {
            joint.name = format!("Joint{}", self.joints.len());
        }
        if let Some(parent) = joint.parent {
            self.joints[parent].is_end = false;
        }
        open.push(Open { joint: self.joints.len(), has_offset: false, has_channels: false });
        self.joints.push(joint);
        self.columns.push(Columns::default());
        Ok(())
    }

    fn read_channels(&mut self, joint: usize, scanner: &mut Scanner) -> Result<()> {
        let count = scanner.count("the number of channels")?;
        if count > MOST_CHANNELS {
            let cause = format!("a joint has at most {MOST_CHANNELS} channels, and this one declares {count}");
            return Err(scanner.here(FormatError::malformed(cause, "correct the number after `CHANNELS`")));
        }
        let (joint, columns) = (&mut self.joints[joint], &mut self.columns[joint]);
        for column in self.width..self.width + count {
            let before = scanner.clone();
            match scanner.word().to_ascii_lowercase().split_first() {
                Some((axis @ b'x'..=b'z', b"rotation")) => columns.rotation.push((usize::from(axis - b'x'), column)),
                Some((axis @ b'x'..=b'z', b"position")) if columns.position[usize::from(axis - b'x')].is_none() => {
                    columns.position[usize::from(axis - b'x')] = Some(column);
                }
                Some((b'x'..=b'z', b"scale")) => self.has_scale = true,
                _ => return Err(before.unexpected("another channel, such as `Zrotation`,")),
            }
        }
        self.width += count;
        // One or two rotations are the start of an order, whose other angles stay zero.
        let axes: Vec<usize> = columns.rotation.iter().map(|&(axis, _)| axis).collect();
        let begins = |order: &RotationOrder| !axes.is_empty() && order.axes().starts_with(&axes);
        joint.channels.order = RotationOrder::ALL.into_iter().find(begins);
        joint.channels.position = columns.position.iter().any(Option::is_some);
        joint.is_end &= count == 0;
        Ok(())
    }

    fn warn(&self, without_offset: Option<usize>, notes: &mut Vec<Note>) {
        if let Some(joint) = without_offset {
            let name = quoted(&self.joints[joint].name);
            notes.push(Note::warning(format!("joint {name} has no `OFFSET`, so zero is used")));
        }
        if self.has_scale {
            notes.push(Note::warning("scale channels are left out"));
        }
        let mut seen = HashSet::new();
        if let Some(joint) = self.joints.iter().find(|joint| !joint.is_end && !seen.insert(&joint.name)) {
            let name = quoted(&joint.name);
            notes.push(Note::warning(format!("several joints are named {name}; they are numbered when written")));
        }
    }
}
