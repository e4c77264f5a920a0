//! The cost of repair on one core. `bench/repair.py` runs this beside faiss.
//!
//! Arguments: a folder of clips for the library, and a folder of other actors' clips to corrupt. Prints `name value`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use posewright::{Frame, Landmark, LiveRepair, Motion, RepairOptions, Take, Vec3};

const MINUTE: usize = 30 * 60;

/// The clips end to end with 6 mm of jitter, each limb missing or far off for a fifth of the time.
fn faulty_frames(folder: &Path) -> Result<Vec<Frame>, Box<dyn Error>> {
    use Landmark::*;
    let mut paths: Vec<PathBuf> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    paths.sort();
    let mut frames = Vec::new();
    for path in paths {
        if let Motion::Clip(clip) = posewright::load(path, &Default::default())?.motion {
            frames.extend(posewright_sample::sense(&clip.resampled(1.0 / 30.0)?, 0.006, 1).into_iter().skip(1));
        }
    }
    let limbs: [&[Landmark]; 4] = [
        &[LeftLowerArm, LeftHand],
        &[RightLowerArm, RightHand],
        &[LeftLowerLeg, LeftFoot, LeftToes],
        &[RightLowerLeg, RightFoot, RightToes],
    ];
    for (index, frame) in frames.iter_mut().enumerate() {
        for (joints, period) in limbs.into_iter().zip([59, 67, 73, 83]) {
            let fault = if (index / period) % 3 == 0 { Vec3::NAN } else { Vec3::new(0.2, 0.25, -0.15) };
            joints.iter().filter(|_| index % period >= period * 4 / 5).for_each(|&joint| frame.points[joint] += fault);
        }
    }
    Ok(frames)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).filter(|path| path.is_dir()).collect();
    let [clips, takes] = folders.as_slice() else { return Err("give a library folder and a takes folder".into()) };
    let frames = faulty_frames(takes)?;
    let mut options = RepairOptions::default();
    let library =
        posewright::internal::build_library(std::slice::from_ref(clips), &Default::default(), &|_| {})?.library;
    println!("poses {}", library.pose_count());

    for (name, library) in [("plain", None), ("library", Some(library))] {
        options.library = library;
        let (mut live, mut stream) = (LiveRepair::new(1.0 / 30.0, &options)?, frames.iter().cycle());
        let mut steps = Vec::with_capacity(60 * MINUTE);
        let mut play = |count: usize| {
            for frame in stream.by_ref().take(count) {
                let start = Instant::now();
                std::hint::black_box(live.step(frame));
                steps.push(start.elapsed().as_secs_f64());
            }
        };
        play(MINUTE);
        println!("{name}_allocations {}", allocation_counter::measure(|| play(59 * MINUTE)).count_total);
        steps.sort_by(f64::total_cmp);
        println!("{name}_mean {}", steps.iter().sum::<f64>() / steps.len() as f64);
        println!("{name}_p99 {}", steps[steps.len() * 99 / 100]);

        for minutes in [1, 10] {
            let frames: Vec<Frame> = frames.iter().cycle().take(minutes * MINUTE).copied().collect();
            let (take, start) = (Motion::Take(Take::from_frames(&frames, 1.0 / 30.0)?), Instant::now());
            let memory = allocation_counter::measure(|| assert!(posewright::repair(&take, &options).is_ok()));
            println!("{name}_offline_{minutes} {}", start.elapsed().as_secs_f64());
            println!("{name}_bytes_{minutes} {}", memory.bytes_max);
        }
    }
    Ok(())
}
