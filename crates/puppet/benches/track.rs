//! Times the marker tracker on raw RGB frames. `bench/puppet.py` draws them, and times OpenCV on the same.
//!
//! Arguments: the file, its width and its height. Prints the mean and the longest seconds a frame, the allocations,
//! and then each frame's tips.

use std::time::Instant;

use posewright_puppet::{MarkerColours, MarkerTracker, Picture, Tips, write_tracks};

const PASSES: usize = 5;
const FPS: f64 = 30.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let [path, width, height] = &arguments[..] else {
        eprintln!("run this through bench/puppet.py");
        return Ok(());
    };
    let (bytes, width, height) = (std::fs::read(path)?, width.parse::<usize>()?, height.parse::<usize>()?);
    let pictures = bytes.chunks(3 * width * height).map(|frame| Picture::new(frame, width, height));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;
    let (mut fastest, mut tips) = (vec![f64::INFINITY; pictures.len()], vec![Tips::default(); pictures.len()]);
    let mut allocations = 0;
    for _ in 0..PASSES {
        let mut tracker = MarkerTracker::new(MarkerColours::default())?;
        let counted = allocation_counter::measure(|| {
            for (frame, picture) in pictures.iter().enumerate() {
                let start = Instant::now();
                tips[frame] = tracker.step(frame as f64 / FPS, picture).unwrap_or_default();
                fastest[frame] = fastest[frame].min(start.elapsed().as_secs_f64());
            }
        });
        allocations += counted.count_total;
    }
    let mean = fastest.iter().sum::<f64>() / fastest.len() as f64;
    println!("{mean} {} {allocations}", fastest.iter().copied().fold(0.0, f64::max));
    Ok(write_tracks(&tips, &mut std::io::stdout())?)
}
