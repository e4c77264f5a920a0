//! Times reading and writing, in memory: `cargo run --release -p posewright-formats --example throughput FILE...`.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use posewright_formats::{Format, Motion, ReadOptions, bvh, points, read_bytes};

const RUNS: usize = 15;

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let (input, format) = (std::fs::read(&path)?, Format::of_path(&path).ok_or("unknown extension")?);
        let (mut output, mut read, mut write) = (Vec::new(), f64::MAX, f64::MAX);
        for _ in 0..RUNS {
            output.clear();
            let start = Instant::now();
            let motion = read_bytes(&input, format, &ReadOptions::default())?.motion;
            let middle = Instant::now();
            match &motion {
                Motion::Clip(clip) => bvh::write(clip, &mut output)?,
                Motion::Take(take) => points::write(take, &mut output)?,
            }
            (read, write) = (read.min((middle - start).as_secs_f64()), write.min(middle.elapsed().as_secs_f64()));
        }
        let (read, write) = (input.len() as f64 / read / 1e6, output.len() as f64 / write / 1e6);
        println!("{}: read {read:.0} MB/s, write {write:.0} MB/s", path.display());
    }
    Ok(())
}
