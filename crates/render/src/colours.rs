//! The colours that previews and reports share, and the sRGB curve.

use std::sync::LazyLock;

use glam::Vec3;
use posewright_core::JointState;

/// sRGB.
pub type Rgb = [u8; 3];

/// Steps in the table from linear light to sRGB: enough to tell the darkest bytes apart.
const STEPS: usize = 4096;

static TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

static TO_SRGB: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let light = step as f32 / (STEPS - 1) as f32;
        let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        (value * 255.0).round() as u8
    })
});

/// Blue for trusted, red for replaced and yellow for undetected.
pub fn of_state(state: JointState) -> Rgb {
    match state {
        JointState::Trusted => [47, 111, 222],
        JointState::Undetected => [250, 200, 20],
        _ => [226, 48, 48],
    }
}

#[inline]
pub fn to_linear([red, green, blue]: Rgb) -> Vec3 {
    let table = &*TO_LINEAR;
    Vec3::new(table[usize::from(red)], table[usize::from(green)], table[usize::from(blue)])
}

#[inline]
pub fn to_srgb(light: Vec3) -> Rgb {
    let (table, steps) = (&*TO_SRGB, light * (STEPS - 1) as f32 + 0.5);
    let byte = |step: f32| table[(step as usize).min(STEPS - 1)];
    [byte(steps.x), byte(steps.y), byte(steps.z)]
}
