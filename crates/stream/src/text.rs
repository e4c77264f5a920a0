//! The pieces of JSON that spools and JSON lines share.

use std::fmt::Write;

use posewright::{Quat, Vec3};
use serde_json::Value;

/// The version of both forms.
pub(crate) const VERSION: u64 = 1;

/// Says why a line of a later version is refused.
pub(crate) fn check_version(line: &Value) -> Result<(), String> {
    match line.get("version") {
        Some(version) if version.as_u64() != Some(VERSION) => {
            Err(format!("this release reads only version {VERSION} of the form; update Posewright"))
        }
        _ => Ok(()),
    }
}

/// Starts a line afresh with its time, and leaves its object open.
pub(crate) fn open_line(line: &mut String, time: f64) {
    line.clear();
    let _ = write!(line, "{{\"time\":{}", (time * 1e6).round() / 1e6);
}

/// Adds a comma, unless this is the first item of a list or an object.
pub(crate) fn separate(line: &mut String) {
    if !line.ends_with(['[', '{']) {
        line.push(',');
    }
}

/// Adds a key that needs no escapes.
pub(crate) fn key(line: &mut String, name: &str) {
    separate(line);
    let _ = write!(line, "\"{name}\":");
}

/// Adds a list of finite numbers, to six decimals at most.
pub(crate) fn numbers(line: &mut String, values: impl IntoIterator<Item = f32>) {
    line.push('[');
    for value in values {
        separate(line);
        // Adding zero takes the sign off a negative zero.
        let _ = write!(line, "{}", ((f64::from(value) * 1e6).round() / 1e6) as f32 + 0.0);
    }
    line.push(']');
}

/// The first `N` items of a list, if all are finite numbers.
pub(crate) fn floats<const N: usize>(list: &[Value]) -> Option<[f32; N]> {
    let mut values = [0.0; N];
    for (slot, value) in values.iter_mut().zip(list.get(..N)?) {
        *slot = Some(value.as_f64()? as f32).filter(|value| value.is_finite())?;
    }
    Some(values)
}

/// The first three items of a list.
pub(crate) fn vector(list: &[Value]) -> Option<Vec3> {
    floats(list).map(Vec3::from_array)
}

/// A quaternion in the order x, y, z, w, if its length is anywhere near one.
pub(crate) fn unit_rotation(xyzw: [f32; 4]) -> Option<Quat> {
    let rotation = Quat::from_array(xyzw);
    (0.5..2.0).contains(&rotation.length()).then(|| rotation.normalize())
}

/// Adds a `face` to an object, unless it has no expressions.
pub(crate) fn face(line: &mut String, face: &[(String, f32)]) {
    if !face.is_empty() {
        line.push_str(",\"face\":{");
        for (name, weight) in face {
            separate(line);
            let _ = write!(line, "{}:{weight}", Value::from(name.as_str()));
        }
        line.push('}');
    }
}
