//! The TOML file that corrects a skeleton's humanoid map.

use std::collections::BTreeMap;
use std::fmt::Write;

use posewright_core::humanoid::REQUIRED;
use posewright_core::{HumanoidMap, Landmark, Limb, Skeleton, sort, suggest};
use serde::Deserialize;
use toml::Spanned;

use crate::text::quoted;
use crate::{FormatError, FormatErrorKind, Result};

const VERSION: u32 = 1;
const HEADER: &str = "\
# Which joint starts each bone: LeftLowerArm is the elbow, and LeftHand the wrist.
# Give a joint's name, its number if names repeat, or \"\" for none. A bone that is left out stays as recognised.
";

/// Read on its own, so that a later version is refused as such whatever else it holds.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    bones: BTreeMap<Spanned<String>, JointChoice>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a bone takes a joint's name in quotes, a joint's number, or \"\" for none")]
enum JointChoice {
    Name(String),
    Number(usize),
}

/// The humanoid map of `skeleton`, with the entries that `text` sets or removes.
pub fn read_humanoid_map(text: &str, skeleton: &Skeleton) -> Result<HumanoidMap> {
    let mut entries: Vec<_> = parse(text)?.bones.into_iter().collect();
    sort::by_key(&mut entries, |(bone, _)| bone.span().start);

    let mut map = skeleton.humanoid().clone();
    let mut given: Vec<(Landmark, usize)> = Vec::new();
    for (name, choice) in &entries {
        let offset = name.span().start;
        let here = |error: FormatError| error.at(text.as_bytes(), offset);
        let bone = find_bone(name.get_ref()).map_err(here)?;
        if given.iter().any(|&(earlier, _)| earlier == bone) {
            return Err(here(refusal(format!("{bone} is given twice"), "keep one of the two lines")));
        }
        given.push((bone, offset));
        map.set(bone, find_joint(choice, skeleton).map_err(here)?);
    }
    // What the file only repeats is not judged, so that a character's own table always reads back.
    given.retain(|&(bone, _)| map.get(bone) != skeleton.humanoid().get(bone));
    for check in [check_unshared, check_hierarchy] {
        for &(bone, offset) in &given {
            check(bone, &map, skeleton).map_err(|error| error.at(text.as_bytes(), offset))?;
        }
    }
    Ok(map)
}

/// The humanoid map of `skeleton` as text that [`read_humanoid_map`] reads, with its unused joints in comments.
pub fn humanoid_map_text(skeleton: &Skeleton) -> String {
    let (map, joints) = (skeleton.humanoid(), skeleton.joints());
    let mut text = format!("{HEADER}version = {VERSION}\n\n[bones]\n");
    for &bone in Landmark::ALL {
        // Writing to a string cannot fail.
        let _ = match map.get(bone) {
            Some(joint) if joints[joint].name.is_empty() || named(&joints[joint].name, skeleton).len() > 1 => {
                writeln!(text, "{bone} = {joint} # {}", toml_string(&joints[joint].name))
            }
            Some(joint) => writeln!(text, "{bone} = {}", toml_string(&joints[joint].name)),
            None if REQUIRED.contains(&bone) => writeln!(text, "{bone} = \"\" # required"),
            None if bone.is_joint() => writeln!(text, "{bone} = \"\""),
            None => Ok(()),
        };
    }
    let unused: Vec<usize> = (0..joints.len()).filter(|&joint| map.landmark_of(joint).is_none()).collect();
    if !unused.is_empty() {
        text.push_str("\n# The other joints, by number:\n");
        text.extend(unused.into_iter().map(|joint| format!("# {joint} {}\n", toml_string(&joints[joint].name))));
    }
    text
}

fn toml_string(name: &str) -> String {
    let escaped = name.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn refusal(cause: impl Into<String>, remedy: impl Into<String>) -> FormatError {
    FormatError::new(FormatErrorKind::Options, cause, remedy)
}

fn parse(text: &str) -> Result<MapFile> {
    let unreadable = |error: toml::de::Error| {
        let span = error.span().unwrap_or_default();
        let refused = match text.get(span.clone()).filter(|_| error.message() == "duplicate key") {
            Some(key) => refusal(format!("{} is given twice", quoted(key)), "keep one of the two lines"),
            None => refusal(error.message(), "write `[bones]`, and under it lines such as `LeftHand = \"wrist.L\"`"),
        };
        refused.at(text.as_bytes(), span.start)
    };
    let Versioned { version } = toml::from_str(text).map_err(unreadable)?;
    if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
        let cause = format!("the map is of version {}, and this release reads version {VERSION}", version.get_ref());
        return Err(
            refusal(cause, "update Posewright, or correct the number").at(text.as_bytes(), version.span().start)
        );
    }
    toml::from_str(text).map_err(unreadable)
}

fn find_bone(name: &str) -> Result<Landmark> {
    Landmark::from_name(name).ok_or_else(|| {
        let remedy = match suggest::nearest(name, Landmark::ALL.iter().map(|bone| bone.name())) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "put one of Unity's names, such as `LeftUpperArm`, before the `=`".into(),
        };
        refusal(format!("{} is not a humanoid bone", quoted(name)), remedy)
    })
}

fn named(name: &str, skeleton: &Skeleton) -> Vec<usize> {
    (0..skeleton.joint_count()).filter(|&joint| skeleton.joints()[joint].name == name).collect()
}

fn find_joint(choice: &JointChoice, skeleton: &Skeleton) -> Result<Option<usize>> {
    let last = skeleton.joint_count() - 1;
    let name = match choice {
        JointChoice::Number(joint) if *joint <= last => return Ok(Some(*joint)),
        JointChoice::Number(joint) => {
            return Err(refusal(format!("the skeleton has no joint {joint}"), format!("give one from 0 to {last}")));
        }
        JointChoice::Name(name) if name.is_empty() => return Ok(None),
        JointChoice::Name(name) => name,
    };
    match named(name, skeleton)[..] {
        [joint] => Ok(Some(joint)),
        [first, second, ..] => {
            let remedy = format!("give its number instead, such as {first} or {second}");
            Err(refusal(format!("several joints are named {}", quoted(name)), remedy))
        }
        [] => {
            let remedy = match suggest::nearest(name, skeleton.joints().iter().map(|joint| joint.name.as_str())) {
                Some(nearest) => format!("did you mean {}?", quoted(nearest)),
                None => format!("give one of its joints, such as {}", quoted(&skeleton.joints()[last / 2].name)),
            };
            Err(refusal(format!("the skeleton has no joint {}", quoted(name)), remedy))
        }
    }
}

fn check_unshared(bone: Landmark, map: &HumanoidMap, skeleton: &Skeleton) -> Result<()> {
    match map.iter().find(|&(other, joint)| other != bone && Some(joint) == map.get(bone)) {
        Some((other, joint)) => {
            let cause = format!("{} would be both {bone} and {other}", quoted(&skeleton.joints()[joint].name));
            Err(refusal(cause, format!("give {other} another joint, or none with `{other} = \"\"`")))
        }
        None => Ok(()),
    }
}

/// Rigs hang arms on the neck, thighs on the spine and feet on the root, so only what cannot be posed is refused.
fn check_hierarchy(bone: Landmark, map: &HumanoidMap, skeleton: &Skeleton) -> Result<()> {
    let Some(joint) = map.get(bone) else { return Ok(()) };
    let shown = |(bone, joint): (Landmark, usize)| format!("{bone} ({})", quoted(&skeleton.joints()[joint].name));
    let carries = |above: Landmark, below: Landmark| below.ancestors().any(|ancestor| ancestor == above);
    let pairs = map.iter().flat_map(|other| [(other, (bone, joint)), ((bone, joint), other)]);
    for (above, below) in pairs {
        let hangs = skeleton.ancestors(below.1).any(|ancestor| ancestor == above.1);
        let strays = carries(below.0, above.0) || (above.0.side().is_some() && !carries(above.0, below.0));
        let is_hinge = Limb::ALL.iter().any(|limb| limb.joints()[..2] == [above.0, below.0]);
        let cause = match hangs {
            true if strays => format!("{} cannot hang below {}", shown(below), shown(above)),
            false if is_hinge => format!("{} does not hang below {}", shown(below), shown(above)),
            _ => continue,
        };
        return Err(refusal(cause, "correct one of the two, or remove it with \"\""));
    }
    Ok(())
}
