//! Joints and times as users type them: `LeftHand`, `RightArm,Head@1.5-3`, `@10-`.

use posewright::{Landmark, Selection};

use crate::flags;

/// Whole limbs, each with the joint that it hangs from.
const LIMBS: [(&str, Landmark); 4] = [
    ("LeftArm", Landmark::LeftUpperArm),
    ("RightArm", Landmark::RightUpperArm),
    ("LeftLeg", Landmark::LeftUpperLeg),
    ("RightLeg", Landmark::RightUpperLeg),
];

pub fn selection(text: &str) -> Result<Selection, String> {
    let (names, times) = text.split_once('@').unwrap_or((text, "-"));
    let (from, to) = times.split_once('-').unwrap_or((times, times));
    let time = |text: &str, open: f64| if text.trim().is_empty() { Ok(open) } else { flags::seconds(text) };
    let seconds = time(from, 0.0)?..=time(to, f64::INFINITY)?;
    if seconds.is_empty() {
        return Err("the end is before the start".into());
    }
    let joints: Result<Vec<_>, _> =
        names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(joints).collect();
    Ok(Selection::new(joints?.concat(), seconds))
}

fn joints(name: &str) -> Result<Vec<Landmark>, String> {
    if let Some(&(_, root)) = LIMBS.iter().find(|limb| limb.0.eq_ignore_ascii_case(name)) {
        return Ok(Landmark::ALL
            .iter()
            .copied()
            .filter(|joint| joint.ancestors().any(|above| above == root))
            .collect());
    }
    Landmark::from_name(name).map(|joint| vec![joint]).ok_or_else(|| {
        let known: Vec<&str> =
            LIMBS.iter().map(|limb| limb.0).chain(Landmark::BODY.iter().map(|joint| joint.name())).collect();
        format!("`{name}` is not one of {}", known.join(", "))
    })
}
