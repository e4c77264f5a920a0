//! The options that several operations share.

use posewright::{
    Handedness, Landmark, Method, ReadOptions, RepairOptions, RetargetOptions, SaveOptions, Segment, Selection,
    SolveOptions, Travel,
};

use crate::failure::{Outcome, usage};
use crate::keywords::{Dict, Keywords, choose, fill};

const UNITS: [(&str, f32); 5] = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
/// Whole limbs, each with the joint that it hangs from.
const LIMBS: [(&str, Landmark); 4] = [
    ("LeftArm", Landmark::LeftUpperArm),
    ("RightArm", Landmark::RightUpperArm),
    ("LeftLeg", Landmark::LeftUpperLeg),
    ("RightLeg", Landmark::RightUpperLeg),
];

/// In metres, from a name or a number.
pub fn unit(keywords: &Dict) -> Outcome<Option<f32>> {
    match keywords.given::<f32>("unit") {
        Ok(Some(metres)) if !(1e-9..=1e6).contains(&metres) => {
            Err(usage(format!("unit: {metres} m is not a usable length; give one such as 0.01")))
        }
        Ok(metres) => Ok(metres),
        Err(_) => keywords.choice("unit", &UNITS),
    }
}

pub fn rate(keywords: &Dict) -> Outcome<Option<f64>> {
    match keywords.given("fps")? {
        Some(fps) if !(0.1..=2000.0).contains(&fps) => Err(usage(format!("fps: give 0.1 to 2000, not {fps}"))),
        fps => Ok(fps),
    }
}

pub fn read(keywords: &Dict) -> Outcome<ReadOptions> {
    let mut options = ReadOptions::default();
    fill!(options, keywords, layout, person, skeleton, clip, add_offsets, humanoid_map);
    (options.fps, options.unit, options.up) = (rate(keywords)?, unit(keywords)?, keywords.parsed("up")?);
    Ok(options)
}

pub fn save(keywords: &Dict) -> Outcome<SaveOptions> {
    let mut options = SaveOptions::default();
    fill!(options, keywords, keep_clips, clip_name);
    options.character = keywords.cloned("character")?;
    Ok(options)
}

pub fn retarget(keywords: &Dict) -> Outcome<RetargetOptions> {
    let mut options = RetargetOptions::default();
    fill!(options, keywords, in_place, partial_maps);
    Ok(options)
}

pub fn solve(keywords: &Dict) -> Outcome<SolveOptions> {
    let mut options = SolveOptions::default();
    fill!(options, keywords, keep_space, fingers, aspect, height);
    options.up = keywords.parsed("up")?;
    options.handedness = keywords.choice("handedness", &[("right", Handedness::Right), ("left", Handedness::Left)])?;
    let ways = [("auto", Travel::Auto), ("feet", Travel::Feet), ("none", Travel::None)];
    options.travel = keywords.choice("travel", &ways)?.unwrap_or_default();
    Ok(options)
}

pub fn repair(keywords: &Dict) -> Outcome<RepairOptions> {
    let mut options = RepairOptions::default();
    fill!(options, keywords, live, strength);
    fill!(options.nearest, keywords, alpha, beta);
    (options.solve, options.library) = (solve(keywords)?, keywords.cloned("library")?);
    options.prior = keywords.cloned("prior")?.unwrap_or(options.prior);
    let methods = [("motion", Method::Motion), ("nearest", Method::Nearest)];
    options.method = keywords.choice("method", &methods)?.unwrap_or_default();
    (options.protect, options.force) = (selections(keywords, "protect")?, selections(keywords, "force")?);
    let nearest = &mut options.nearest;
    for (key, table) in [("distance_weights", &mut nearest.distance), ("continuity_weights", &mut nearest.continuity)] {
        for (name, weight) in keywords.given::<Vec<(String, f32)>>(key)?.unwrap_or_default() {
            table[choose(key, &name, Segment::ALL.map(|segment| (format!("{segment:?}"), segment as usize)))?] = weight;
        }
    }
    Ok(options)
}

pub fn landmark(key: &str, name: &str) -> Outcome<Landmark> {
    choose(key, name, Landmark::ALL.iter().map(|&landmark| (landmark.name(), landmark)))
}

fn selections(keywords: &Dict, key: &str) -> Outcome<Vec<Selection>> {
    let selection = |(names, start, end): (Vec<String>, f64, f64)| {
        if (start..=end).is_empty() {
            return Err(usage(format!("{key}: the end, {end} s, is before the start, {start} s")));
        }
        let mut joints = Vec::new();
        for name in names {
            match LIMBS.iter().find(|limb| limb.0.eq_ignore_ascii_case(&name)) {
                Some(&(_, root)) => {
                    joints.extend(Landmark::ALL.iter().filter(|joint| joint.ancestors().any(|above| above == root)));
                }
                None => joints.push(landmark(key, &name)?),
            }
        }
        Ok(Selection::new(joints, start..=end))
    };
    keywords.given::<Vec<_>>(key)?.unwrap_or_default().into_iter().map(selection).collect()
}
