//! Arrays cross as bytes in the machine's order, so that no version of NumPy is built in.

use posewright::{Quat, Transform, Vec3};

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&number| f32::from_ne_bytes(number)).collect()
}

pub fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&number| f64::from_ne_bytes(number)).collect()
}

pub fn vectors(bytes: &[u8]) -> Vec<Vec3> {
    floats(bytes).as_chunks().0.iter().map(|&vector| Vec3::from_array(vector)).collect()
}

/// Seven numbers each: a quaternion's x, y, z and w, then a translation.
pub fn transforms(bytes: &[u8]) -> Vec<Transform> {
    let transform = |numbers: &[f32; 7]| {
        let rotation = Quat::from_slice(numbers);
        // One that is a unit already is left alone, so that a clip's own arrays give the same clip.
        let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-5;
        Transform::new(if is_unit { rotation } else { rotation / rotation.length() }, Vec3::from_slice(&numbers[4..]))
    };
    floats(bytes).as_chunks().0.iter().map(transform).collect()
}

pub fn of_floats(numbers: impl IntoIterator<Item = f32>) -> Vec<u8> {
    numbers.into_iter().flat_map(f32::to_ne_bytes).collect()
}

pub fn of_doubles(numbers: impl IntoIterator<Item = f64>) -> Vec<u8> {
    numbers.into_iter().flat_map(f64::to_ne_bytes).collect()
}

pub fn of_vectors(vectors: impl IntoIterator<Item = Vec3>) -> Vec<u8> {
    of_floats(vectors.into_iter().flat_map(|vector| vector.to_array()))
}

pub fn of_transforms(transforms: impl IntoIterator<Item = Transform>) -> Vec<u8> {
    of_floats(
        transforms.into_iter().flat_map(|Transform { rotation: turn, translation: at }| {
            [turn.x, turn.y, turn.z, turn.w, at.x, at.y, at.z]
        }),
    )
}
