//! The kinds of file that people bring, each made from our own walk.

use std::io::{Cursor, Write};

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{JointState, Measure, Points, Side, Take, rotation};
use posewright_formats::{Format, Loaded, Motion, ReadOptions, Restored, read, read_bytes, read_face, rewrite};
use posewright_sample::Action;

const LIMBS: [Landmark; 6] = [LeftUpperLeg, LeftLowerLeg, LeftFoot, RightUpperArm, RightLowerArm, RightHand];
#[rustfmt::skip]
const KINECT: [Landmark; 25] = [
    Hips, Chest, Neck, Head, LeftUpperArm, LeftLowerArm, LeftHand, LeftHand, RightUpperArm, RightLowerArm, RightHand,
    RightHand, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes, RightUpperLeg, RightLowerLeg, RightFoot, RightToes, Neck,
    LeftHand, LeftHand, RightHand, RightHand,
];

fn walk() -> Vec<Points> {
    Action::Walk.clip(3.0, 30.0).points().map(|body| body.map(|at| at + Vec3::new(0.3, 0.0, 1.0))).collect()
}

fn load(text: impl AsRef<[u8]>, format: Format) -> (Take, Loaded) {
    let loaded = read_bytes(text.as_ref(), format, &ReadOptions::default()).unwrap();
    let Motion::Take(take) = loaded.motion.clone() else { panic!("a clip") };
    (take, loaded)
}

#[track_caller]
fn assert_walks(take: &Take, scale: f32, within: f32) {
    for (frame, body) in walk().iter().enumerate() {
        for joint in LIMBS {
            let point =
                take.landmarks().iter().position(|&it| it == Some(joint)).unwrap_or_else(|| panic!("no {joint}"));
            let miss = (take.positions(frame)[point] / scale).distance(body[joint]);
            assert!(miss < within, "{joint} is {miss} m off in frame {frame}");
        }
    }
}

fn cells(points: impl IntoIterator<Item = Vec3>, separator: &str) -> String {
    points.into_iter().flat_map(|at| at.to_array()).map(|it| format!("{it:.4}")).collect::<Vec<_>>().join(separator)
}

/// The same table as a spreadsheet saves it in another country: padded rows, semicolons, commas and a byte-order mark.
fn saved_again(text: &str, separator: char) -> String {
    let width = text.lines().map(|line| line.matches(separator).count()).max().unwrap();
    let cell = |cell: &str| if cell.parse::<f64>().is_ok() { cell.replace('.', ",") } else { cell.into() };
    let row = |line: &str| {
        let padding = ";".repeat(width - line.matches(separator).count());
        line.split(separator).map(cell).collect::<Vec<_>>().join(";") + &padding + "\r\n"
    };
    format!("\u{feff}{}", text.lines().map(row).collect::<String>())
}

/// Reads a table as it is, as it is saved again, and as it is given back in its own form.
#[track_caller]
fn table(text: &str, separator: char) -> Take {
    let take = load(text, Format::Csv).0;
    assert_eq!(load(saved_again(text, separator), Format::Csv).0, take);
    let states = vec![JointState::Trusted; take.frame_count() * take.names().len()];
    let mut back = Vec::new();
    rewrite(text.as_bytes(), Format::Csv, &Default::default(), &Restored { take: take.clone(), states }, &mut back)
        .unwrap();
    assert_eq!(load(back, Format::Csv).0.names(), take.names());
    take
}

/// Markers on a body, under the name of each in Plug-in Gait, Helen Hayes, CAST and OptiTrack's set.
fn markers(body: &Points) -> Vec<([String; 4], Vec3)> {
    let (left, pelvis) = ((body[LeftUpperLeg] - body[RightUpperLeg]).normalize(), body.middle(LeftUpperLeg));
    let (forward, mut markers) = (left.cross(Vec3::Y), Vec::new());
    for (side, letter) in Side::BOTH.into_iter().zip(["L", "R"]) {
        let (at, out) = (|joint| body[side.of(joint)], left * side.sign());
        let places = [
            ("#ASI #.ASIS #_IAS Waist#Front", pelvis + out * 0.12 + Vec3::Y * 0.075 + forward * 0.045),
            ("#PSI #.PSIS #_IPS Waist#Back", pelvis + out * 0.05 + Vec3::Y * 0.075 - forward * 0.135),
            ("#KNE #.Knee #_FLE #KneeOut", at(LeftLowerLeg) + out * 0.06),
            ("#ANK #.Ankle #_FAL #AnkleOut", at(LeftFoot) + out * 0.04),
            ("#HEE #.Heel #_FCC #Heel", at(LeftFoot).lerp(at(LeftToes), -0.4) - Vec3::Y * 0.06),
            ("#TOE #.Toe #_FM2 #Forefoot2", at(LeftToes)),
            ("#SHO #.Shoulder #_SAJ #ShoulderTop", at(LeftUpperArm) + Vec3::Y * 0.03),
            ("#ELB #.Elbow #_HLE #ElbowOut", at(LeftLowerArm) + out * 0.035),
            ("#WRA #.Wrist.Lat #_RSP #WristIn", at(LeftHand) + forward * 0.03),
            ("#WRB #.Wrist.Med #_UHE #WristOut", at(LeftHand) - forward * 0.03),
        ];
        let names = |names: &str| std::array::from_fn(|set| names.split(' ').nth(set).unwrap().replace('#', letter));
        markers.extend(places.map(|(all, place)| (names(all), place)));
    }
    markers
}

fn trc(names: &[String], frames: impl Iterator<Item = Vec<Vec3>>) -> String {
    let rows: String = frames
        .enumerate()
        .map(|(at, all)| format!("{}\t{}\t{}\n", at + 1, at as f32 / 30.0, cells(all, "\t")))
        .collect();
    let counts =
        format!("DataRate\tNumFrames\tNumMarkers\tUnits\n30\t\t{}\t\t{}\t\tm", rows.lines().count(), names.len());
    format!("PathFileType\t4\n{counts}\nFrame#\tTime\t{}\n\t\tX1\n{rows}", names.join("\t\t\t"))
}

fn marker_names(set: usize) -> Vec<String> {
    markers(&walk()[0]).into_iter().map(|marker| marker.0[set].clone()).collect()
}

fn marker_frames() -> impl Iterator<Item = Vec<Vec3>> {
    walk().into_iter().map(|body| markers(&body).into_iter().map(|marker| marker.1).collect())
}

#[test]
fn each_marker_set_gives_the_joints_and_says_what_it_lacks() {
    for (set, layout) in ["plug-in-gait", "helen-hayes", "cast", "optitrack"].into_iter().enumerate() {
        let (take, loaded) = load(trc(&marker_names(set), marker_frames()), Format::Trc);
        assert_eq!(loaded.layout.as_deref(), Some(layout));
        assert_walks(&take, 1.0, 0.06);
        let warnings: Vec<_> = loaded.notes.iter().filter(|note| !note.is_guess).collect();
        assert!(matches!(warnings[..], [only] if only.text.contains("on the head,")), "{warnings:?}");
    }
    let mut names = marker_names(1);
    names[7] = "Wand".into();
    let said = format!("{:?}", load(trc(&names, marker_frames()), Format::Trc).1.notes);
    assert!(said.contains("place no joint: `Wand`") && said.contains("on the left arm, head"), "{said}");
}

#[test]
fn a_knee_is_found_between_two_clusters() {
    let clip = Action::Walk.clip(3.0, 30.0);
    let mut names = marker_names(1);
    names.iter_mut().filter(|name| name.ends_with("Knee") || name.ends_with("Ankle")).for_each(|name| name.push('_'));
    names = names.iter().map(|name| name.replace("Knee_", "Spare1").replace("Ankle_", "Spare2")).collect();
    let bones =
        [("L.Thigh", LeftUpperLeg), ("L.Shank", LeftLowerLeg), ("R.Thigh", RightUpperLeg), ("R.Shank", RightLowerLeg)];
    names.extend(bones.iter().flat_map(|bone| ["Upper", "Front", "Rear"].map(|part| format!("{}.{part}", bone.0))));
    let frames = marker_frames().enumerate().map(|(frame, mut all)| {
        for (_, bone) in bones {
            let (own, out) =
                (clip.world_pose(frame)[clip.skeleton().humanoid().get(bone).unwrap()], bone.side().unwrap().sign());
            let places =
                [Vec3::new(0.06 * out, -0.14, 0.0), Vec3::new(0.0, -0.2, 0.07), Vec3::new(0.05 * out, -0.26, -0.02)];
            all.extend(places.map(|place| own.apply(place) + Vec3::new(0.3, 0.0, 1.0)));
        }
        all
    });
    assert_walks(&load(trc(&names, frames), Format::Trc).0, 1.0, 0.045);
}

#[test]
fn vendors_tables_give_their_names_and_their_rate() {
    let (names, rows) = (marker_names(0), |lead: &dyn Fn(usize) -> String, separator: &str| {
        let row = |(at, all): (usize, Vec<Vec3>)| lead(at) + &cells(all.iter().map(|it| *it * 1e3), separator) + "\n";
        marker_frames().enumerate().map(row).collect::<String>()
    });
    let (count, plates) = (
        names.len(),
        "Devices\n1000\n,,Plate\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n".to_owned() + &"1,0,0.5,0.25,700.5\n".repeat(300),
    );
    let vicon = format!(
        "{plates}\nTrajectories\n100\n,,Ann:{},,\nFrame,Sub Frame{}\n,{}\n{}",
        names.join(",,,Ann:"),
        ",X,Y,Z".repeat(count),
        ",mm".repeat(3 * count),
        rows(&|at| format!("{},0,", at + 1), ","),
    );
    let qualisys = format!(
        "NO_OF_FRAMES\t91\nFREQUENCY\t100\nANALOG_FREQUENCY\t1000\nMARKER_NAMES\t{}\nTRAJECTORY_TYPES{}\n",
        names.join("\t"),
        "\tMeasured".repeat(count)
    );
    let timed = qualisys.clone() + &rows(&|at| format!("{}\t{}\t", at + 1, at as f32 / 100.0), "\t");
    let indices: Vec<String> =
        names.iter().flat_map(|name| (0..3).map(move |axis| format!("{name}[{axis}]"))).collect();
    let indexed = format!("Time,{}\n{}", indices.join(","), rows(&|at| format!("{},", at as f32 / 100.0), ","));
    for (text, separator, scale) in [
        (vicon, ',', 1.0),
        (qualisys + &rows(&|_| String::new(), "\t"), '\t', 1e3),
        (timed, '\t', 1e3),
        (indexed, ',', 1e3),
    ] {
        let take = table(&text, separator);
        assert!((take.usual_frame_time() - 0.01).abs() < 1e-5, "{}", &text[..40]);
        assert_walks(&take, scale, 0.06);
    }
}

#[test]
fn motives_bones_are_preferred_to_its_markers_of_the_same_names() {
    let limbs = ["UArm", "FArm", "Hand", "Thigh", "Shin", "Foot"].into_iter().zip([
        LeftUpperArm,
        LeftLowerArm,
        LeftHand,
        LeftUpperLeg,
        LeftLowerLeg,
        LeftFoot,
    ]);
    let bones: Vec<(String, Landmark)> =
        limbs.flat_map(|(name, joint)| [(format!("L{name}"), joint), (format!("R{name}"), joint.mirrored())]).collect();
    let over = |each: &dyn Fn(&str, &str) -> String| {
        ["Bone Marker", "Bone"].iter().flat_map(|kind| bones.iter().map(|bone| each(kind, &bone.0))).collect::<String>()
    };
    let mut text = "Format Version,1.23,Export Frame Rate,30\n\n".to_owned();
    text += &format!(
        ",Type{}\n,Name{}\n",
        over(&|kind, _| format!(",{kind}").repeat(3)),
        over(&|_, name| format!(",Ann:{name}").repeat(3))
    );
    text +=
        &format!(",{}\nFrame,Time (Seconds){}\n", over(&|_, _| ",Position".repeat(3)), over(&|_, _| ",X,Y,Z".into()));
    for (frame, body) in walk().iter().enumerate() {
        let points = [0.2, 0.0].into_iter().flat_map(|off| bones.iter().map(move |bone| body[bone.1] + off));
        text += &format!("{frame},{},{}\n", frame as f32 / 30.0, cells(points, ","));
    }
    assert_walks(&table(&text, ','), 1.0, 1e-3);
}

#[test]
fn bare_points_one_to_a_row_are_cut_into_frames() {
    let rows: String = walk().iter().flat_map(|body| KINECT.map(|joint| cells([body[joint]], ",") + "\n")).collect();
    let mut options = ReadOptions::default();
    options.layout = Some("kinect2".into());
    let Motion::Take(take) = read_bytes(format!("x,y,z\n{rows}").as_bytes(), Format::Csv, &options).unwrap().motion
    else {
        panic!()
    };
    assert_walks(&take, 1.0, 1e-3);
}

#[test]
fn mediapipe_in_pixels_is_a_picture_and_in_millimetres_is_not() {
    let names = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot_index"].into_iter();
    let joints = names.zip([LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes]);
    let joints: Vec<_> = joints
        .flat_map(|(name, it)| [(format!("left_{name}"), it), (format!("right_{name}"), it.mirrored())])
        .collect();
    let measure = |place: &dyn Fn(&Points, Vec3) -> Vec3| {
        let header: Vec<String> = joints.iter().map(|it| format!("{0}_x,{0}_y,{0}_z", it.0)).collect();
        let rows: String =
            walk().iter().map(|body| cells(joints.iter().map(|it| place(body, body[it.1])), ",") + "\n").collect();
        table(&format!("{}\n{rows}", header.join(",")), ',').measure()
    };
    let pixels = |body: &Points, at: Vec3| {
        Vec3::new(640.0 + 200.0 * at.x, 600.0 - 200.0 * at.y, 500.0 * (body.middle(LeftUpperLeg) - at).z)
    };
    assert_eq!((measure(&pixels), measure(&|_, at| at * 1e3)), (Measure::Pixels, Measure::Unknown));
}

fn kinect_body(body: &Points) -> String {
    let joint = |(at, joint): (usize, Landmark)| {
        let [x, y, z] = body[joint].to_array();
        format!(r#"{{"depthX":0.5,"depthY":0.5,"cameraX":{x},"cameraY":{y},"cameraZ":{z},"jointType":{at}}}"#)
    };
    KINECT.into_iter().enumerate().map(joint).collect::<Vec<_>>().join(",")
}

#[test]
fn a_kinects_idle_bodies_are_nobody_and_a_folder_of_frames_is_one_take() {
    let idle =
        format!(r#"{{"tracked":false,"trackingId":0,"joints":[{}]}}"#, kinect_body(&walk()[0].map(|_| Vec3::ZERO)));
    let frame = |body: &Points| {
        format!("{{\"bodies\":[{idle},{idle},\n{{\"trackingId\":7,\"joints\":[{}]}}]}}", kinect_body(body))
    };
    let (frames, folder, mut options) =
        (walk().iter().map(frame).collect::<Vec<_>>(), tempfile::tempdir().unwrap(), ReadOptions::default());
    options.layout = Some("kinect2".into());
    let whole = read_bytes(format!("[{}]", frames.join(",")).as_bytes(), Format::Json, &options).unwrap();
    let Motion::Take(take) = &whole.motion else { panic!() };
    assert_walks(take, 1.0, 1e-3);

    let path = |frame: usize| folder.path().join(format!("walk2_{frame}_keypoints.json"));
    frames.iter().enumerate().for_each(|(at, text)| std::fs::write(path(at), text).unwrap());
    assert_eq!(read(folder.path(), &options).unwrap().motion, whole.motion);
    std::fs::write(path(11), "{\"bodies\" 3}").unwrap();
    assert!(read(folder.path(), &options).unwrap_err().cause().contains("walk2_11_keypoints.json"));
    (0..frames.len()).for_each(|at| std::fs::write(path(at), format!("[{},{}]", frames[0], frames[1])).unwrap());
    assert!(!posewright_formats::is_folder_of_frames(folder.path()), "numbered takes are no frames");
}

fn npz(arrays: &[(&str, &[usize], Vec<f32>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, shape, numbers) in arrays {
        let shape: String = shape.iter().map(|size| format!("{size},")).collect();
        let header = format!("{:<117}\n", format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}"));
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        let data: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        zip.write_all(&[b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &data].concat()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn smpl_rotations_pose_our_own_skeleton_however_they_are_saved() {
    // The left elbow, joint 18, bends forward by a right angle.
    let pose =
        |root: Quat, joints: usize| -> Vec<Quat> {
            (0..joints)
                .map(|at| {
                    if at == 0 {
                        root
                    } else {
                        Quat::from_rotation_y(if at == 18 { -90_f32.to_radians() } else { 0.0 })
                    }
                })
                .collect()
        };
    let vectors =
        |turns: &[Quat]| turns.iter().flat_map(|turn| rotation::log(*turn).to_array()).collect::<Vec<_>>().repeat(2);
    let matrices = |turns: &[Quat]| {
        turns
            .iter()
            .flat_map(|turn| glam::Mat3::from_quat(*turn).transpose().to_cols_array())
            .collect::<Vec<_>>()
            .repeat(2)
    };
    let (z_up, y_up, ahead) =
        (Quat::from_rotation_x(90_f32.to_radians()), pose(Quat::IDENTITY, 24), vec![0.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
    let files = [
        npz(&[
            ("poses", &[2, 156], vectors(&pose(z_up, 52))),
            ("trans", &[2, 3], vec![0.0, 0.0, 0.9, 0.0, -2.0, 0.9]),
            ("mocap_framerate", &[], vec![30.0]),
        ]),
        npz(&[
            ("global_orient", &[2, 3], vec![0.0; 6]),
            ("body_pose", &[2, 63], vectors(&y_up[1..22])),
            ("transl", &[2, 3], ahead.clone()),
        ]),
        npz(&[("pose_world", &[2, 24, 3, 3], matrices(&y_up)), ("trans_world", &[2, 3], ahead)]),
    ];
    for file in files {
        let clip = crate::clip_in(&file, Format::Npz);
        let bodies: Vec<Points> = clip.points().collect();
        assert!(
            (bodies[1][Hips] - bodies[0][Hips]).abs_diff_eq(Vec3::Z * 2.0, 1e-4)
                && (0.0..0.04).contains(&bodies[0][LeftToes].y)
        );
        assert!((bodies[0][LeftHand] - bodies[0][LeftLowerArm]).normalize().abs_diff_eq(Vec3::Z, 1e-4));
        assert!(clip.skeleton().is_humanoid() && clip.file_space().metres_per_unit == 0.01);
    }
    let short = npz(&[("poses", &[2, 72], vectors(&y_up)), ("trans", &[1, 3], vec![0.0; 3])]);
    assert!(read_bytes(&short, Format::Npz, &Default::default()).unwrap_err().cause().contains("do not fit"));
    assert!(read("take.pkl".as_ref(), &Default::default()).unwrap_err().advice().contains("numpy.savez"));
}

#[test]
fn a_bvh_may_call_its_root_a_joint() {
    let text = crate::bvh_text(&Action::Walk.clip(0.2, 30.0));
    assert_eq!(
        crate::clip_in(text.replacen("ROOT", "JOINT", 1).as_bytes(), Format::Bvh),
        crate::clip_in(text.as_bytes(), Format::Bvh)
    );
}

#[test]
fn a_face_is_read_from_live_link_and_from_blendshapes() {
    let link = "Timecode,BlendShapeCount,JawOpen,HeadYaw\n23:59:59:45.000,61,0.25,0.5\n00:00:00:15.000,61,0.75,0.5\n";
    let shape = |time: u32, score: f32| {
        format!(r#"{{"timestamp_ms":{time},"face_blendshapes":[{{"category_name":"jawOpen","score":{score}}}]}}"#)
    };
    for text in [link.to_owned(), saved_again(link, ','), format!("[{},{}]", shape(0, 0.25), shape(500, 0.75))] {
        let face = read_face(text.as_bytes(), &mut Vec::new()).unwrap();
        assert_eq!((face.times, face.weights), (vec![0.0, 0.5], [("jawOpen".into(), vec![0.25, 0.75])].into()));
    }
}
