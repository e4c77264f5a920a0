//! Writes the example files. From the project's root: `cargo run --example make_example`.

use posewright_sample::Action;

fn main() -> Result<(), posewright::Error> {
    posewright::save(&posewright::Motion::Take(posewright_sample::example_take()), "examples/jumping-jacks.csv")?;
    for (name, action) in [("walk", Action::Walk), ("wave", Action::Wave), ("jump", Action::Jump)] {
        let clip = action.clip(4.0, 30.0).with_file_space(posewright::FileSpace::CENTIMETRES);
        posewright::save_clip(&clip, format!("examples/{name}.bvh"))?;
    }
    Ok(())
}
