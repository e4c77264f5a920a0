//! Cameras' calibrations, in the TOML that Anipose, Pose2Sim and FreeMoCap share.

use std::f32::consts::FRAC_PI_2;
use std::io::{self, Write};

use glam::{Quat, Vec2, Vec3};
use posewright_core::{Calibrated, Transform, ViewFit, rotation, sort};
use serde::Deserialize;

use crate::text::quoted;
use crate::{FormatError, Result};

const REMEDY: &str = "give the TOML of Pose2Sim, Anipose or FreeMoCap, with a table for each camera";

/// Its rotation, as a Rodrigues vector, and its translation lead from the world to the camera.
#[derive(Deserialize)]
struct CameraTable {
    name: Option<String>,
    size: [f32; 2],
    matrix: [[f32; 3]; 3],
    #[serde(default)]
    distortions: Vec<f32>,
    rotation: [f32; 3],
    translation: [f32; 3],
    #[serde(default)]
    fisheye: bool,
}

/// The cameras, in the order in which the file has them.
pub fn read_calibration(text: &str) -> Result<Vec<Calibrated>> {
    let slip = |error: toml::de::Error| {
        FormatError::malformed(error.message(), REMEDY).at(text.as_bytes(), error.span().map_or(0, |span| span.start))
    };
    let mut tables: Vec<_> = toml::from_str::<std::collections::HashMap<toml::Spanned<String>, toml::Value>>(text)
        .map_err(slip)?
        .into_iter()
        .collect();
    tables.retain(|(_, table)| table.get("matrix").is_some() || table.get("rotation").is_some());
    sort::by_key(&mut tables, |(key, _)| key.span().start);
    let camera = |(key, table): (toml::Spanned<String>, toml::Value)| {
        let fault = |cause: &str| {
            FormatError::malformed(format!("camera {}: {cause}", quoted(key.as_ref())), REMEDY)
                .at(text.as_bytes(), key.span().start)
        };
        let CameraTable { name, size, matrix: [x, y, _], distortions, rotation, translation, fisheye } =
            table.try_into().map_err(|error: toml::de::Error| fault(error.message()))?;
        let (size, focal, centre) = (Vec2::from(size), Vec2::new(x[0], y[1]), Vec2::new(x[2], y[2]));
        let numbers = [size.to_array(), focal.to_array(), centre.to_array()];
        if size.min(focal).min_element() < 1.0
            || !numbers
                .iter()
                .flatten()
                .chain(&distortions)
                .chain(&rotation)
                .chain(&translation)
                .all(|it| it.abs() < 1e9)
        {
            return Err(fault("its size and its focal lengths must be pixels, and all its values numbers"));
        }
        if distortions.iter().skip(5).any(|&value| value != 0.0) {
            return Err(fault("it has more than five terms of distortion"));
        }
        let pose = Transform::new(rotation::exp(rotation.into()), translation.into()).inverse();
        let distortions = std::array::from_fn(|term| distortions.get(term).copied().unwrap_or(0.0));
        Ok(Calibrated {
            name: name.unwrap_or_else(|| key.as_ref().clone()),
            size,
            focal,
            centre,
            distortions,
            is_fisheye: fisheye,
            pose,
        })
    };
    if tables.is_empty() {
        return Err(FormatError::malformed("the file has no camera", REMEDY));
    }
    tables.into_iter().map(camera).collect()
}

/// In metres with Z up, as Pose2Sim has it.
pub fn write_calibration(views: &[ViewFit], out: &mut dyn Write) -> io::Result<()> {
    let z_up = Transform::new(Quat::from_rotation_x(FRAC_PI_2), Vec3::ZERO);
    for (number, view) in views.iter().enumerate() {
        let (size, to_camera) =
            (Vec2::from(view.size.map(|side| side as f32)), (z_up * view.viewpoint.camera).inverse());
        let ([fx, fy], [cx, cy]) = ((size / view.viewpoint.span.abs()).to_array(), (size / 2.0).to_array());
        let name = serde_json::Value::from(view.file.file_stem().unwrap_or_default().to_string_lossy());
        writeln!(out, "[cam_{number}]\nname = {name}\nsize = {:?}", view.size)?;
        writeln!(out, "matrix = {:?}\ndistortions = {:?}", [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]], [0.0; 4])?;
        writeln!(out, "rotation = {:?}", rotation::log(to_camera.rotation).to_array())?;
        writeln!(out, "translation = {:?}\nfisheye = false\n", to_camera.translation.to_array())?;
    }
    let error = views.iter().map(|view| view.error).sum::<f32>() / views.len() as f32;
    writeln!(out, "[metadata]\nadjusted = false\nerror = {error:.2}\nposewright = 1")
}

#[cfg(test)]
mod tests {
    use posewright_core::Viewpoint;

    use super::*;

    #[test]
    fn what_is_written_reads_back_in_order_and_a_slip_names_its_camera() {
        let view = |number: u8| {
            let camera = Transform::new(Quat::from_rotation_y(f32::from(number)), Vec3::new(number.into(), 1.5, 3.0));
            let viewpoint = Viewpoint { camera, span: Vec2::new(1.28, 0.72), extent: Vec2::ONE, hips: Vec3::Z };
            ViewFit {
                file: format!("my \"{number}\".mp4").into(),
                offset: 0.0,
                is_heard: false,
                viewpoint,
                size: [1280, 720],
                error: 1.0,
                share: 1.0,
            }
        };
        let (views, mut bytes) = ((0..12).map(view).collect::<Vec<_>>(), Vec::new());
        write_calibration(&views, &mut bytes).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        for (camera, view) in read_calibration(&text).unwrap().iter().zip(&views) {
            let Vec3 { x, y, z } = view.viewpoint.camera.translation;
            assert!(
                camera.pose.translation.distance(Vec3::new(x, -z, y)) < 1e-4 && (camera.focal.x - 1000.0).abs() < 0.01
            );
            assert_eq!(camera.name, view.name().trim_end_matches(".mp4"));
        }
        let slip = read_calibration(&text.replacen("rotation = [", "rotation = [\"x\", ", 2)).unwrap_err();
        assert!(slip.cause().contains("cam_0") && read_calibration("[metadata]").is_err(), "{slip}");
    }

    #[test]
    fn distortion_is_undone() {
        let entry = "[a]\nsize = [1000, 1000]\nmatrix = [[500, 0, 490], [0, 500, 510], [0, 0, 1]]\nrotation = [0, 0, 0]\ntranslation = [0, 0, 0]";
        // Where OpenCV's formulas put the tangents (0.6, -0.3).
        for (terms, pixel) in [
            ("[-0.2, 0.05, 0.01, -0.02]", (752.54, 378.73)),
            ("[0.1, 0.0, 0.0, 0.0]\nfisheye = true", (763.47, 373.26)),
        ] {
            let camera = read_calibration(&format!("{entry}\ndistortions = {terms}")).unwrap().remove(0);
            assert!(
                camera.tangent(pixel.into()).distance(Vec2::new(0.6, -0.3)) < 1e-3,
                "{}",
                camera.tangent(pixel.into())
            );
        }
    }
}
