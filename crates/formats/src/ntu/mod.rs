//! The `.skeleton` files of the NTU RGB+D data sets: Kinect v2 bodies, frame after frame.

mod rewrite;
mod scan;

use std::collections::HashMap;

use glam::Vec3;
use posewright_core::limits;

pub(crate) use rewrite::rewrite;

use crate::recording::{Person, Recording};
use crate::text::{quoted, string};
use crate::{FormatError, ReadOptions, Result, check_limit};
use scan::{JOINTS, Scanner};

pub(crate) fn parse(text: &[u8], options: &ReadOptions) -> Result<Recording> {
    let mut scanner = Scanner::new(text)?;
    let (mut people, mut places, mut frames) = (Vec::<Person>::new(), HashMap::new(), 0);
    let grow = |person: &mut Person, frames: usize| {
        person.positions.resize(frames * JOINTS, Vec3::NAN);
        person.confidence.get_or_insert_default().resize(frames * JOINTS, f32::NAN);
    };
    while let Some(frame) = scanner.frame()? {
        for body in &frame.bodies {
            let place = *places.entry(body.id).or_insert(people.len());
            if place == people.len() {
                people.push(Person { id: string(body.id), ..Person::default() });
            }
            let person = &mut people[place];
            if person.positions.len() > frames * JOINTS {
                let cause = format!("this frame has body {} twice", quoted(body.id));
                return Err(FormatError::malformed(cause, "give each body an id of its own").at(text, body.start));
            }
            grow(person, frames);
            person.positions.extend(body.joints.iter().map(|joint| joint.position));
            person.confidence.get_or_insert_default().extend(body.joints.iter().map(|joint| joint.state));
        }
        frames += 1;
        check_limit("points in all", frames * JOINTS * people.len(), limits::SAMPLES)?;
    }
    let mut notes = Vec::from_iter(scanner.warning());
    if people.is_empty() {
        return Err(if scanner.is_cut() {
            FormatError::cut_short("the file ends before its first whole body").at(text, text.len())
        } else {
            FormatError::malformed("no frame holds a body", "give a take in which one was tracked")
        });
    }
    people.iter_mut().for_each(|person| grow(person, frames));
    let frame_time = options.unstated_frame_time(&mut notes);
    Ok(Recording {
        names: (0..JOINTS).map(|joint| joint.to_string()).collect(),
        times: (0..frames).map(|frame| frame as f64 * frame_time).collect(),
        people,
        metres_per_unit: Some(1.0),
        layout_hint: Some("kinect2"),
        notes,
        ..Recording::default()
    })
}
