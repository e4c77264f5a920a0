//! Writes the example files. From the project's root: `cargo run --example make_example`.

use posewright::Motion;
use posewright::internal::save;
use posewright_sample::{Action, example_take};

/// A hand that opens, and then sways and bends each finger at a pace of its own, in pixels.
fn fingertips() -> String {
    let mut text = String::from("time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y\n");
    for time in (0..120).map(|frame| f64::from(frame) / 30.0) {
        text += &format!("{time:.4}");
        for (degrees, length, pace) in [(-145.0, 140.0, 2.0), (-100.0, 220.0, 3.1), (-75.0, 230.0, 4.3)] {
            let angle = f64::to_radians(degrees + 12.0 * (1.6 * time).sin());
            let length = length * (0.85 + 0.15 * (pace * time).cos());
            let palm = 320.0 + 80.0 * (1.1 * time).sin();
            text += &format!(",{:.1},{:.1}", palm + length * angle.cos(), 400.0 + length * angle.sin());
        }
        text += "\n";
    }
    text
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    std::fs::write("examples/fingertips.csv", fingertips())?;
    save(&Motion::Take(example_take()), "examples/jumping-jacks.csv")?;
    for (name, action) in [("walk", Action::Walk), ("wave", Action::Wave), ("jump", Action::Jump)] {
        let clip = action.clip(4.0, 30.0).with_file_space(posewright_core::FileSpace::CENTIMETRES);
        posewright::save_clip(&clip, format!("examples/{name}.bvh"))?;
    }
    Ok(())
}
