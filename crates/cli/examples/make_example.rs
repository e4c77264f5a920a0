//! Writes the example files. From the project's root: `cargo run --example make_example`.

use posewright::Motion;
use posewright::internal::save;
use posewright_sample::{Action, example_take};

fn main() -> Result<(), posewright::Error> {
    save(&Motion::Take(example_take()), "examples/jumping-jacks.csv")?;
    for (name, action) in [("walk", Action::Walk), ("wave", Action::Wave), ("jump", Action::Jump)] {
        let clip = action.clip(4.0, 30.0).with_file_space(posewright_core::FileSpace::CENTIMETRES);
        posewright::save_clip(&clip, format!("examples/{name}.bvh"))?;
    }
    Ok(())
}
