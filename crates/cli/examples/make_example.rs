//! Writes the example take. From the project's root: `cargo run --example make_example`.

fn main() -> Result<(), posewright::Error> {
    posewright::save(&posewright::Motion::Take(posewright_sample::example_take()), "examples/jumping-jacks.csv")
}
