//! Rigs, performers, proposals and the built-in characters.

use glam::{Quat, Vec3, vec3};
use posewright_core::{Clip, Joint, Skeleton, Transform, rotation};
use posewright_puppet::{
    Cast, Creature, Feature, Features, Layer, Performer, PuppetPose, Rig, RigError, Subject, fit_clip, propose_rig,
    record,
};

/// A body 1 m up, with a tail of three bones along -Z. `odd` turns every joint's own axes.
fn beast(odd: Quat) -> Skeleton {
    let mut joints = vec![Joint::new("Body", None, Transform::new(odd, Vec3::Y))];
    for number in 1..=4 {
        let offset = Transform::from_translation(odd.inverse() * Vec3::NEG_Z);
        joints.push(Joint::new(format!("Tail{number}"), Some(number - 1), offset));
    }
    Skeleton::new(joints).unwrap()
}

/// Carries the body `metres` forward in `frames` tenths of a second, while the tail's root lifts by one radian.
fn stride(frames: usize, metres: f32) -> Clip {
    let skeleton = beast(Quat::IDENTITY);
    let pose = |frame: usize| {
        let (mut local, share) = (skeleton.rest_local(), frame as f32 / frames as f32);
        local[0].translation.z = share * metres;
        local[1].rotation = Quat::from_rotation_x(share);
        local
    };
    Clip::new(skeleton.clone(), 0.1, (0..=frames).flat_map(pose).collect()).unwrap()
}

fn tied(text: &str, skeleton: &Skeleton, clips: &[Clip], layer: &Layer) -> Result<Performer, RigError> {
    Performer::new(&Rig::from_toml(text)?, Cast { skeleton, morphs: &["smile".into()], clips }, layer)
}

fn performer(keys: &str) -> Performer {
    tied(&format!("[[bind]]\nfeature = 'index'\n{keys}"), &beast(Quat::IDENTITY), &[], &Layer::default()).unwrap()
}

fn hand(feature: Feature, value: f32) -> Features {
    let mut features = Features::at(0.0);
    features.set(feature, value, value);
    features
}

fn index(value: f32) -> Features {
    hand(Feature::Index, value)
}

fn world(skeleton: &Skeleton, pose: &PuppetPose) -> Vec<Transform> {
    let mut world = pose.local.clone();
    skeleton.to_world(&pose.local, &mut world);
    world
}

fn built_in(name: &str) -> (Creature, Performer) {
    let creature = Creature::named(name).unwrap().unwrap();
    let cast = Cast { skeleton: creature.character.skeleton(), morphs: creature.character.morph_names(), clips: &[] };
    let performer = Performer::new(&Rig::from_toml(creature.rig).unwrap(), cast, &Layer::default()).unwrap();
    (creature, performer)
}

#[test]
fn turns_and_moves_mean_the_same_whatever_the_joints_own_axes() {
    let cases = [
        ("latitude", 90, vec3(0.0, 2.0, -1.0)),
        ("longitude", 90, vec3(-1.0, 1.0, -1.0)),
        ("twist", 90, vec3(0.0, 1.0, -2.0)),
        ("pitch", 90, vec3(0.0, 0.0, -1.0)),
        ("x", 2, vec3(2.0, 1.0, -2.0)),
        ("stretch", 2, vec3(0.0, 1.0, -3.0)),
    ];
    for odd in [Quat::IDENTITY, rotation::exp(vec3(1.0, -2.0, 0.5))] {
        for (drive, most, expected) in cases {
            let text = format!("[[bind]]\nfeature = 'index'\ndrive = '{drive}'\njoint = 'Tail1'\nrange = [1, {most}]");
            let mut performer = tied(&text, &beast(odd), &[], &Layer::default()).unwrap();
            let place = world(&beast(odd), performer.step(&index(1.0), 0.0))[2].translation;
            assert!(place.abs_diff_eq(expected, 1e-4), "{drive}: {place}");
        }
    }
}

#[test]
fn range_input_curve_and_dead_zone_shape_the_value() {
    let cases = [
        ("range = [0, 10]", 0.3, 3.0),
        ("range = [0, 1, 10]", 0.75, 5.5),
        ("range = [0, 10]\ninput = [1, 0.5]", 0.6, 8.0),
        ("range = [0, 10]\ndead_zone = 0.2", 0.59, 5.0),
        ("range = [0, 10]\ndead_zone = 0.2", 0.0, 0.0),
        ("range = [0, 10]\ncurve = 'ease-in'", 0.75, 6.25),
        ("range = [0, 10]\ncurve = 'ease-out'", 0.25, 1.25),
        ("range = [0, 10]\ncurve = 'smooth'", 0.25, 1.5625),
    ];
    for (keys, feature, expected) in cases {
        let found =
            performer(&format!("drive = 'morph'\nmorph = 'smile'\n{keys}")).step(&index(feature), 0.0).morphs[0];
        assert!((found - expected).abs() < 1e-4, "{keys}: {found}");
    }
}

#[test]
fn a_spring_is_half_way_in_its_time_at_any_rate_and_overshoots_only_with_bounce() {
    let trace = |bounce: f32, rate: usize| -> Vec<f32> {
        let mut performer = performer(&format!("drive = 'x'\nrange = [0, 1]\nspring = 0.2\nbounce = {bounce}"));
        performer.step(&index(0.0), 0.0);
        (0..2 * rate).map(|_| performer.step(&index(1.0), 1.0 / rate as f64).local[0].translation.x).collect()
    };
    for rate in [5, 30, 240] {
        assert!((trace(0.0, rate)[rate / 5 - 1] - 0.5).abs() < 1e-3);
        assert!(trace(0.0, rate).iter().all(|&x| x <= 1.0));
        assert!(trace(0.7, rate).iter().any(|&x| x > 1.3));
    }
}

#[test]
fn a_wave_reaches_each_joint_later_and_tapered_however_uneven_the_frames() {
    let mut performer =
        performer("drive = 'latitude'\nchain = ['Tail1', 'Tail3']\nrange = [0, 30]\ndelay = 0.11\ntaper = 2");
    let mut time = 0.0;
    performer.step(&index(0.0), 0.0);
    for dt in [0.013, 0.05, 0.0, 0.031].repeat(10) {
        time += dt;
        let pose = performer.step(&index(time), f64::from(dt));
        for (step, gain) in [1.0, 1.5, 2.0].into_iter().enumerate() {
            let angle = rotation::log(pose.local[1 + step].rotation).x.to_degrees();
            assert!((angle - 30.0 * gain * (time - 0.11 * step as f32).max(0.0)).abs() < 0.02, "{time} {step} {angle}");
        }
    }
}

#[test]
fn clips_blend_in_step_at_the_chosen_speed_and_travel_on_across_loops() {
    let text = "[[clip]]\nname = 'a'\n[[clip]]\nname = 'b'\n[[bind]]\nfeature = 'index'\ndrive = 'blend'\n\
                [[bind]]\nvalue = 2\ndrive = 'speed'";
    // Blend, cycles a second and metres a cycle.
    for (blend, rate, metres) in [(0.0, 1.0, 1.0), (0.5, 1.5, 2.0), (1.0, 2.0, 3.0)] {
        let clips = [stride(10, 1.0), stride(5, 3.0)];
        let mut performer = tied(text, &beast(Quat::IDENTITY), &clips, &Layer::default()).unwrap();
        performer.step(&index(blend), 0.0);
        let (pose, cycles) = (performer.step(&index(blend), 1.1), 2.2_f32 * rate);
        assert!((pose.local[0].translation.z - cycles * metres).abs() < 1e-3);
        assert!((rotation::log(pose.local[1].rotation).x - cycles.fract()).abs() < 1e-3);
    }
}

#[test]
fn a_layer_adds_to_or_replaces_a_recording_and_leaves_the_rest_of_it() {
    let text = "[[bind]]\nfeature = 'index'\ndrive = 'latitude'\njoint = 'Tail1'\nrange = [0, 10]\n\
                [[bind]]\nfeature = 'thumb'\ndrive = 'z'\nrange = [5, 6]";
    for (replace, under) in [(false, 1.0), (true, 0.0)] {
        let mut layer = Layer::default();
        (layer.over, layer.replace, layer.only) = (Some(stride(10, 1.0)), replace, vec![Feature::Index.into()]);
        let mut performer = tied(text, &beast(Quat::IDENTITY), &[], &layer).unwrap();
        let clip = record(&mut performer, &[index(1.0)], Some(0.1), 1.5).unwrap().clip;
        assert!((rotation::log(clip.pose(15)[1].rotation).x - under - 10_f32.to_radians()).abs() < 1e-4);
        assert!((clip.pose(15)[0].translation.z - 1.0).abs() < 1e-4);
    }
}

#[test]
fn a_recording_evens_the_frames_bakes_scale_and_names_missing_features() {
    let mut performer = performer(
        "drive = 'scale'\njoint = 'Tail2'\nrange = [1, 2]\n[[bind]]\nfeature = 'ring'\ndrive = 'x'\nrange = [-1, 1]",
    );
    let at = |time: f64| {
        let mut features = index(time as f32);
        features.time = 7.0 + time;
        features
    };
    let recorded = record(&mut performer, &[0.0, 0.1, 0.2, 0.5, 0.6, 0.7, 1.0].map(at), None, 0.0).unwrap();
    assert_eq!(recorded.clip.frame_count(), 11);
    assert!((recorded.clip.scales().values().next().unwrap()[4].x - 1.4).abs() < 1e-4);
    assert!(recorded.clip.world_pose(10)[4].translation.abs_diff_eq(vec3(0.0, 1.0, -6.0), 1e-4));
    assert!(recorded.notes[0].text.contains("`ring`"));
    assert!(record(&mut performer, &[], None, 0.0).is_err());
    assert!(record(&mut performer, &[0.0, 1e12].map(at), Some(0.1), 0.0).is_err());
}

#[test]
fn a_clip_fits_its_own_figure_in_other_axes_and_no_other() {
    let (clip, odd) = (stride(4, 1.0), beast(rotation::exp(vec3(0.3, 2.0, -1.0))));
    let fitted = fit_clip(&clip, &odd).unwrap();
    assert!(fitted.world_pose(4)[4].translation.abs_diff_eq(clip.world_pose(4)[4].translation, 1e-4));
    assert!(fit_clip(&clip, built_in("squid").0.character.skeleton()).is_none());
}

#[test]
fn mistakes_get_their_line_and_the_nearest_name() {
    let cases = [
        ("feature = 'indx'\ndrive = 'x'\nrange = [0, 1]", "line 2: there is no feature `indx`; did you mean `index`?"),
        ("value = 1\ndrive = 'twist'\njoint = 'tial2'", "line 4: there is no joint `tial2`; did you mean `Tail2`?"),
        ("value = 1\ndrive = 'lattitude'", "did you mean `latitude`?"),
        ("value = 1\ndrive = 'morph'\nmorph = 'smiel'", "did you mean `smile`?"),
        ("value = 1\ndrive = 'x'\ndeadzone = 0.1", "line 4: there is no key `deadzone`; did you mean `dead_zone`?"),
        ("value = 1\ndrive = 'twist'\nchain = ['Tail3', 'Tail1']", "does not hang from"),
        ("value = 1\ndrive = 'latitude'\njoint = 'Tail1'\npole = 'back'", "lies along its `pole`"),
        ("value = nan\ndrive = 'x'", "line 1: `value` has NaN"),
        ("value = 0\ndrive = 'scale'", "give from 0.01"),
        ("value = 1\ndrive = 'blend'", "two clips"),
        ("feature = 'x'\ndrive = 'x'\nrange = [1]", "two numbers or more"),
    ];
    for (keys, expected) in cases {
        let error = tied(&format!("[[bind]]\n{keys}"), &beast(Quat::IDENTITY), &[], &Layer::default()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(Rig::from_toml("version = 2\nnew = 1").unwrap_err().message.contains("version 2"));
}

#[test]
fn a_version_1_rig_with_every_key_plays_and_no_step_allocates_or_breaks() {
    let text = include_str!("rig_version_1.toml");
    let every_key = tied(text, &beast(Quat::IDENTITY), &[stride(10, 1.0), stride(5, 3.0)], &Layer::default()).unwrap();
    for mut performer in [every_key, built_in("robot").1, built_in("squid").1] {
        let counted = allocation_counter::measure(|| {
            for (frame, dt) in [0.03, f64::NAN, -1.0, 0.0, 1e-300, f64::INFINITY, 0.03].into_iter().enumerate() {
                let pose = performer.step(&index(frame as f32 % 2.0), dt);
                assert!(pose.local.iter().all(|joint| joint.translation.is_finite() && joint.rotation.is_normalized()));
            }
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn each_feature_moves_its_own_part_of_the_robot_and_the_squid() {
    let robot = [(Feature::Thumb, "RightHand"), (Feature::Index, "LeftHand"), (Feature::Roll, "Bulb")];
    let squid = [(Feature::Thumb, "Red14"), (Feature::Index, "Green14"), (Feature::Middle, "Blue14")];
    for (name, parts) in [("robot", robot), ("squid", squid)] {
        let (creature, mut performer) = built_in(name);
        let mut place = |features: Features, part: &str| {
            performer.reset();
            world(creature.character.skeleton(), performer.step(&features, 0.0))
                [creature.character.skeleton().find(part).unwrap()]
            .translation
        };
        for (feature, own) in parts {
            for (_, part) in parts.into_iter().filter(|&(_, part)| feature != Feature::Roll || part == own) {
                let moved = place(hand(feature, 0.0), part).distance(place(hand(feature, 1.0), part));
                assert!(if part == own { moved > 0.2 } else { moved < 1e-5 }, "{name} {feature:?} {part} {moved}");
            }
        }
    }
}

#[test]
fn the_robot_squats_with_its_soles_flat_on_the_floor() {
    let (robot, mut performer) = built_in("robot");
    assert!(robot.character.skeleton().is_humanoid());
    let pose = world(robot.character.skeleton(), performer.step(&hand(Feature::Middle, 0.0), 0.0));
    assert!(pose[0].translation.y < 0.45);
    let [ankle, toes] = ["LeftFoot", "RightToes"].map(|name| robot.character.skeleton().find(name).unwrap());
    let rest = robot.character.skeleton().rest_world();
    assert!(pose[ankle].translation.abs_diff_eq(rest[ankle].translation, 1e-4));
    assert!((pose[toes].translation.y - rest[toes].translation.y).abs() < 1e-4);
}

#[test]
fn a_proposal_fits_any_skeleton_and_gives_every_finger_work() {
    let point = Skeleton::new(vec![Joint::new("a \"b\"\\\n", None, Transform::IDENTITY)]).unwrap();
    let skeletons = [
        built_in("robot").0.character.skeleton().clone(),
        built_in("squid").0.character.skeleton().clone(),
        beast(Quat::IDENTITY),
        point,
    ];
    for (skeleton, path) in skeletons.iter().zip(["robot.glb", "squid.glb", "C:\\a \"b\".glb", "point.glb"]) {
        let text = propose_rig(&Subject { path, unit: None, skeleton, meshes: &[], clips: &[], morphs: &[] });
        assert_eq!(Rig::from_toml(&text).unwrap().character(), Some(path));
        assert_eq!(tied(&text, skeleton, &[], &Layer::default()).unwrap().controls().count(), 6, "{text}");
        assert!(path != "squid.glb" || text.contains("chain = [\"Green1\", \"Green14\"]"));
    }
    let clips = ["Armature|Run", "Walk_Back", "Walk", "Death", "Idle"].map(String::from);
    let subject =
        Subject { path: "a.glb", unit: Some(0.01), skeleton: &skeletons[2], meshes: &[], clips: &clips, morphs: &[] };
    let rig = Rig::from_toml(&propose_rig(&subject)).unwrap();
    let played: Vec<_> = rig.clips().iter().filter_map(|clip| clip.name.as_deref()).collect();
    assert_eq!((played, rig.unit()), (vec!["Idle", "Walk", "Armature|Run"], Some(0.01)));
}

#[test]
fn a_layer_keeps_the_morphs_and_scales_under_it_unless_it_replaces_them() {
    let recorded = |keys: &str, layer: &Layer| {
        let mut performer =
            tied(&format!("[[bind]]\nfeature = 'index'\n{keys}"), &beast(Quat::IDENTITY), &[], layer).unwrap();
        record(&mut performer, &[index(1.0)], Some(0.1), 0.2).unwrap().clip
    };
    let (smile, mut layer) = ("drive = 'morph'\nmorph = 'smile'\nrange = [0, 0.25]", Layer::default());
    layer.over = Some(recorded("drive = 'scale'\nrange = [1, 2]", &layer));
    let first = layer.over.clone().unwrap();
    for (replace, weight) in [(false, 0.25), (false, 0.5), (true, 0.25)] {
        layer.replace = replace;
        let clip = recorded(smile, &layer);
        assert_eq!(clip.weights().collect::<Vec<_>>(), [("smile", &[weight; 3][..])]);
        assert!(clip.scales()[&0][2].abs_diff_eq(Vec3::splat(2.0), 1e-5));
        assert!(clip.world_pose(2)[2].translation.abs_diff_eq(first.world_pose(2)[2].translation, 1e-5));
        layer.over = Some(clip);
    }
}
