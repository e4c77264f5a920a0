//! The native half of the Python package: plain functions over opaque handles, which `posewright/*.py` dresses in
//! classes, keywords and NumPy arrays. Nothing here is public in Python, but pickles name `restore`.

mod angles;
mod arrays;
mod blend;
mod failure;
mod files;
mod frequency;
mod hand;
mod handle;
mod keywords;
mod library;
mod live;
mod model;
mod notes;
mod project;
mod puppet;
mod repair;
mod state;
mod step;
mod study;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        angles::{angles, save_angles},
        blend::{blend, matching_times, measure_blend, register},
        files::{load, preview, save, save_bytes, spare, track},
        frequency::save_spectrum,
        hand::{control_names, extract_features, load_hand, save_features, save_tracks},
        handle::Handle,
        library::{
            build_library, cut_hit, find, fit_prior, library_facts, library_of, open_library, open_prior, save_library,
            save_prior,
        },
        live::{finish_live, live_joints, live_notes, start_live, step_points, step_pose},
        model::{
            carried, centre_of_mass, character_facts, character_of, clip_facts, layout_names, make_clip, make_skeleton,
            make_take, poses, rest_clip, skeleton_facts, standing_height, take_facts, to_take, with_poses,
        },
        notes::{note_of_flags, word_note},
        project::{project_facts, project_motion, run_project},
        puppet::{load_puppet, start_puppet, step_puppet},
        repair::{check, in_form_of, report_facts, save_report},
        state::restore,
        step::{apply, scaling_laws},
        study::{analyze_study, new_study},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
