//! The tracker beside MediaPipe's own output for real footage.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::stats::median_of;
use posewright_vision::{LANDMARKS, Model, Tracking, track_video};

/// An array of little-endian f32 in an `.npz` file.
fn array(archive: &Path, name: &str) -> Vec<f32> {
    let (mut archive, mut bytes) = (zip::ZipArchive::new(File::open(archive).unwrap()).unwrap(), Vec::new());
    archive.by_name(&format!("{name}.npy")).unwrap().read_to_end(&mut bytes).unwrap();
    let (heading, values) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert!(String::from_utf8_lossy(heading).contains("'<f4'"));
    values.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn landmarks_are_those_of_mediapipe() {
    let folder = PathBuf::from(std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join("footage");
    for name in ["lab-walk.mp4", "phones-walk.b.mov", "seated-correct0.avi"] {
        let tracks =
            track_video(&folder.join(name), Tracking { model: Model::Full, body_only: true }, &mut |_| true).unwrap();
        let [image, world, visibility] =
            ["image", "world", "visibility"].map(|part| array(&folder.join(name).with_extension("npz"), part));
        let (size, mut apart) = (Vec2::new(tracks.size.0 as f32, tracks.size.1 as f32), Vec::new());
        assert_eq!(tracks.times.len() * LANDMARKS, visibility.len());
        for (frame, (_, ours)) in tracks.frames(tracks.choose(None).unwrap().0).enumerate() {
            for (point, at) in
                (frame * LANDMARKS..).take(LANDMARKS).enumerate().filter(|at| image[3 * at.1].is_finite())
            {
                let ours = ours.unwrap_or_else(|| panic!("{name}: nobody in frame {frame}"));
                let pixels = ((ours.image[point] - Vec3::from_slice(&image[3 * at..])).xy() * size).length();
                let metres = ours.world[point].distance(Vec3::from_slice(&world[3 * at..]));
                apart.push([pixels, metres, (ours.visibility[point] - visibility[at]).abs()]);
            }
        }
        let [pixels, metres, sureness] = [0, 1, 2].map(|part| median_of(apart.iter().map(|all| all[part])).unwrap());
        eprintln!("{name}: {pixels:.2} pixels, {:.1} mm and {sureness:.4} in visibility", 1e3 * metres);
        // The same models see slightly different squares, since they are followed in another way.
        assert!(pixels < 3.0 && metres < 0.02 && sureness < 0.01);
    }
}
