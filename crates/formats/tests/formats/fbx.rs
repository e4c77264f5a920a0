//! FBX, on a small text file: an arm of three bones, a square of skin, an empty take and a real one.

use glam::Vec3;
use posewright_core::{Axis, Clip};
use posewright_formats::{Format, FormatError, FormatErrorKind, Loaded, Motion, ReadOptions, read, read_bytes};

use super::clip_in;

/// In `Swing` the upper arm turns 90 degrees about Z in one second, which is 46186158000 ticks.
const ARM: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",1
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",2
    P: "FrontAxisSign", "int", "Integer", "",1
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",1
    P: "TimeMode", "enum", "", "",6
  }
}
Objects: {
  NodeAttribute: 1, "NodeAttribute::", "LimbNode" {
  }
  Model: 10, "Model::Upper", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,100,0
      ;upper
    }
  }
  Model: 11, "Model::Lower", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",30,0,0
      ;lower
    }
  }
  Model: 12, "Model::Tip", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",20,0,0
    }
  }
  Model: 13, "Model::Sleeve", "Mesh" {
  }
  Geometry: 20, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,100,0,30,100,0,30,110,0,0,110,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Material: 21, "Material::Wool", "" {
    ShadingModel: "lambert"
    Properties70: {
      P: "DiffuseColor", "Color", "", "A",0.5,0.25,0
    }
  }
  Deformer: 22, "Deformer::", "Skin" {
  }
  Deformer: 23, "SubDeformer::", "Cluster" {
    Indexes: *4 { a: 0,1,2,3 }
    Weights: *4 { a: 1,0.2,0.2,1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,-100,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,100,0,1 }
  }
  Deformer: 24, "SubDeformer::", "Cluster" {
    Indexes: *2 { a: 1,2 }
    Weights: *2 { a: 0.6,0.6 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,-30,-100,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,30,100,0,1 }
  }
  AnimationStack: 30, "AnimStack::Take 001", "" {
  }
  AnimationStack: 31, "AnimStack::Swing", "" {
  }
  AnimationLayer: 32, "AnimLayer::Base", "" {
  }
  AnimationCurveNode: 33, "AnimCurveNode::R", "" {
  }
  AnimationCurve: 34, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,90 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
  ;objects
}
Connections: {
  C: "OO",10,0
  C: "OO",11,10
  C: "OO",12,11
  C: "OO",1,12
  C: "OO",13,0
  C: "OO",20,13
  C: "OO",21,13
  C: "OO",22,20
  C: "OO",23,22
  C: "OO",24,22
  C: "OO",10,23
  C: "OO",11,24
  C: "OO",32,31
  C: "OO",33,32
  C: "OP",33,10, "Lcl Rotation"
  C: "OP",34,33, "d|Z"
  ;connections
}"#;

fn load(text: &str, clip: Option<&str>) -> Result<Loaded, FormatError> {
    let mut options = ReadOptions::default();
    options.clip = clip.map(String::from);
    read_bytes(text.as_bytes(), Format::Fbx, &options)
}

fn clip_of(loaded: Loaded) -> Clip {
    let Motion::Clip(clip) = loaded.motion else { panic!() };
    clip
}

fn swing(text: &str) -> Clip {
    clip_of(load(text, None).unwrap())
}

/// `text` with a property added at a bone's `mark`.
fn with(text: &str, mark: &str, name: &str, value: &str) -> String {
    let kind = if value.contains(',') { "Vector3D" } else { "enum" };
    text.replace(mark, &format!("P: \"{name}\", \"{kind}\", \"\", \"\",{value}\n{mark}"))
}

#[track_caller]
fn assert_tip(clip: &Clip, frame: usize, expected: [f32; 3]) {
    let found = clip.world_pose(frame)[clip.skeleton().find("Tip").unwrap()].translation;
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found}");
}

#[test]
fn the_first_take_that_moves_is_read_in_metres() {
    let clip = swing(ARM);
    assert_eq!((clip.skeleton().joint_count(), clip.frame_count(), clip.frame_time()), (3, 31, 1.0 / 30.0));
    assert_tip(&clip, 0, [0.5, 1.0, 0.0]);
    assert_tip(&clip, 10, [0.75_f32.sqrt() * 0.5, 1.25, 0.0]);
    assert_tip(&clip, 30, [0.0, 1.5, 0.0]);
}

#[test]
fn a_take_is_chosen_by_name_or_number_and_a_slip_gets_a_suggestion() {
    assert_eq!(load(ARM, None).unwrap().character.unwrap().clip_names(), ["Take 001", "Swing"]);
    let frames = |name| clip_of(load(ARM, Some(name)).unwrap()).frame_count();
    assert_eq!([frames("Swing"), frames("2"), frames("Take 001")], [31, 31, 1]);
    let error = load(ARM, Some("Swnig")).unwrap_err();
    assert!(error.kind() == FormatErrorKind::Options && error.advice().contains("Swing"), "{error}");
    assert!(load(ARM, Some("3")).is_err());
}

#[test]
fn keys_sampled_faster_than_the_scene_keep_their_rate() {
    let list = |step: u64| (0..=10).map(|key| (key * step).to_string()).collect::<Vec<_>>().join(",");
    let text = ARM.replace("*2 { a: 0,46186158000 }", &format!("*11 {{ a: {} }}", list(46_186_158_000 / 120)));
    let text = text.replace("*2 { a: 0,90 }", &format!("*11 {{ a: {} }}", list(9))).replace("{ a: 2 }", "{ a: 11 }");
    let clip = swing(&text);
    assert!(clip.frame_count() == 11 && (clip.frame_time() * 120.0 - 1.0).abs() < 1e-9);
    assert_tip(&clip, 10, [0.0, 1.5, 0.0]);
}

#[test]
fn the_files_unit_and_axes_are_converted_and_kept() {
    let text = ARM.replace(r#""UpAxis", "int", "Integer", "",1"#, r#""UpAxis", "int", "Integer", "",2"#);
    let text = text.replace(r#""FrontAxis", "int", "Integer", "",2"#, r#""FrontAxis", "int", "Integer", "",1"#);
    let text =
        text.replace(r#""FrontAxisSign", "int", "Integer", "",1"#, r#""FrontAxisSign", "int", "Integer", "",-1"#);
    let clip = swing(&text.replace(r#""Number", "",1"#, r#""Number", "",2.54"#));
    assert_tip(&clip, 0, [1.27, 0.0, -2.54]);
    assert_eq!((clip.file_space().metres_per_unit, clip.file_space().up), (0.0254, Axis::Z));
}

#[test]
fn pre_and_post_rotations_and_pivots_count() {
    // The order is pre-rotation, rotation, then the inverse of the post-rotation.
    assert_tip(&swing(&with(ARM, ";upper", "PreRotation", "90,0,0")), 30, [0.0, 1.0, 0.5]);
    assert_tip(&swing(&with(ARM, ";upper", "PostRotation", "0,90,0")), 30, [0.0, 1.0, 0.5]);
    assert_tip(&swing(&with(ARM, ";upper", "RotationPivot", "10,0,0")), 30, [0.1, 1.4, 0.0]);
}

#[test]
fn scale_is_baked_however_it_is_inherited() {
    let doubled = with(ARM, ";upper", "Lcl Scaling", "2,2,2");
    assert_tip(&swing(&doubled), 30, [0.0, 2.0, 0.0]);
    // Maya's segment scale compensation.
    assert_tip(&swing(&with(&doubled, ";lower", "InheritType", "2")), 30, [0.0, 1.8, 0.0]);
    assert_tip(&swing(&with(ARM, ";upper", "Lcl Scaling", "-1,1,1")), 30, [0.0, 0.5, 0.0]);
    assert_tip(&swing(&with(ARM, ";lower", "Lcl Scaling", "0,0,0")), 30, [0.0, 1.3, 0.0]);
    let bent = with(&with(ARM, ";upper", "Lcl Scaling", "1,3,1"), ";lower", "Lcl Rotation", "0,0,90");
    assert_tip(&swing(&with(&bent, ";lower", "InheritType", "1")), 0, [0.3, 1.6, 0.0]);
    assert_tip(&swing(&with(&bent, ";lower", "InheritType", "0")), 0, [0.3, 1.2, 0.0]);
}

#[test]
fn the_rest_is_the_bind_pose_and_the_skin_lies_on_it() {
    let posed = with(ARM, ";lower", "Lcl Rotation", "0,0,90");
    assert_tip(&swing(&posed), 0, [0.3, 1.2, 0.0]);
    let character = load(&posed, None).unwrap().character.unwrap();
    assert!(character.skeleton().rest_world()[2].translation.abs_diff_eq(Vec3::new(0.5, 1.0, 0.0), 1e-6));
    let [mesh] = character.meshes() else { panic!() };
    assert_eq!((mesh.triangles.len(), mesh.positions.len(), mesh.material.colour), (2, 4, [0.5, 0.25, 0.0]));
    let elbow = mesh.positions.iter().position(|at| at.abs_diff_eq(Vec3::new(0.3, 1.1, 0.0), 1e-6)).unwrap();
    assert_eq!((mesh.joints[elbow], mesh.weights[elbow]), ([1, 0, 0, 0], [0.75, 0.25, 0.0, 0.0]));
    assert!(mesh.normals[elbow].abs_diff_eq(Vec3::Z, 1e-6));
}

#[test]
fn a_rig_that_was_resized_after_binding_rests_at_its_new_size() {
    let character = load(&with(ARM, ";upper", "Lcl Scaling", "2,2,2"), None).unwrap().character.unwrap();
    assert!(character.skeleton().rest_world()[2].translation.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-6));
    assert!(character.meshes()[0].positions.iter().any(|at| at.abs_diff_eq(Vec3::new(0.6, 1.2, 0.0), 1e-6)));
}

#[test]
fn an_embedded_texture_is_read_and_a_file_beside_it_is_not() {
    let textured = |file: &str, content: &str| {
        let name = format!("FileName: \"{file}\"\nRelativeFilename: \"{file}\"");
        let video = format!("Video: 41, \"Video::\", \"Clip\" {{\n{name}\n{content}\n}}");
        let text = ARM.replace(";objects", &format!("Texture: 40, \"Texture::\", \"\" {{\n{name}\n}}\n{video}"));
        let text = text.replace(";connections", "C: \"OP\",40,21, \"DiffuseColor\"\nC: \"OO\",41,40");
        load(&text, None).unwrap().character.unwrap().meshes()[0].material.clone()
    };
    let red = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
    let material = textured("red.png", &format!("Content: , \"{red}\""));
    assert_eq!((material.colour, material.texture.unwrap().pixels), ([1.0; 3], vec![[255, 0, 0]]));

    let beside = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    png::Encoder::new(beside.as_file(), 1, 1).write_header().unwrap().write_image_data(&[0]).unwrap();
    assert_eq!(textured(beside.path().to_str().unwrap(), "").texture, None);
}

#[test]
fn damage_is_refused() {
    for end in 0..ARM.len() {
        assert!(load(&ARM[..end], None).is_err(), "cut at {end}");
    }
    let kind = |text: &str| load(text, None).unwrap_err().kind();
    assert_eq!(kind(&ARM.replace("0,46186158000", "0,4618615800000000000")), FormatErrorKind::TooLarge);
    assert_eq!(kind(&ARM.replace("\"A\",20,0,0", "\"A\",1e300,0,0")), FormatErrorKind::Malformed);
    assert_eq!(kind(""), FormatErrorKind::Malformed);
    assert!(load("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", None).is_err());
}

#[test]
#[ignore = "needs the shared data"]
fn real_files_are_read_whole_and_refused_when_cut() {
    let folder = std::path::PathBuf::from(std::env::var_os("POSEWRIGHT_DATA").unwrap()).join("characters/fbx");
    let open = |name: &str| clip_of(read(&folder.join(name), &ReadOptions::default()).unwrap());
    assert!(super::furthest(&open("sausage-7500-ascii.fbx"), &open("sausage-7500-binary.fbx")) < 1e-6);
    assert_eq!(open("walk-binary.fbx").skeleton().humanoid().missing(), []);
    let bytes = std::fs::read(folder.join("walk-binary.fbx")).unwrap();
    for end in (0..bytes.len() * 9 / 10).step_by(9973) {
        assert!(read_bytes(&bytes[..end], Format::Fbx, &ReadOptions::default()).is_err(), "cut at {end}");
    }
}

#[test]
fn blend_shapes_and_scales_become_curves() {
    let curve = |id: u32, values: &str| {
        format!(
            "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{\nKeyTime: *2 {{ a: 0,46186158000 }}\nKeyValueFloat: *2 {{ a: {values} }}\n\
             KeyAttrFlags: *1 {{ a: 4 }}\nKeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\nKeyAttrRefCount: *1 {{ a: 2 }}\n}}\n"
        )
    };
    let objects = r#"Deformer: 40, "Deformer::", "BlendShape" {
      }
      Deformer: 41, "SubDeformer::face.Puff", "BlendShapeChannel" {
        FullWeights: *1 { a: 100 }
      }
      Geometry: 42, "Geometry::Puff", "Shape" {
        Indexes: *1 { a: 3 }
        Vertices: *3 { a: 0,0,5 }
      }
      AnimationCurveNode: 43, "AnimCurveNode::DeformPercent", "" {
      }
      AnimationCurveNode: 45, "AnimCurveNode::S", "" {
        Properties70: {
          P: "d|X", "Number", "", "A",1
          P: "d|Y", "Number", "", "A",1
          P: "d|Z", "Number", "", "A",1
        }
      }
    "#;
    let connections = r#"C: "OO",40,20
      C: "OO",41,40
      C: "OO",42,41
      C: "OO",43,32
      C: "OP",43,41, "DeformPercent"
      C: "OP",44,43, "d|DeformPercent"
      C: "OO",45,32
      C: "OP",45,11, "Lcl Scaling"
      C: "OP",46,45, "d|X"
    "#;
    let objects = [objects, &curve(44, "0,50"), &curve(46, "1,2")].concat();
    let clip = clip_in(ARM.replace(";objects", &objects).replace(";connections", connections).as_bytes(), Format::Fbx);
    let (last, weights) = (clip.frame_count() - 1, clip.weights().collect::<Vec<_>>());
    assert_eq!((weights.len(), weights[0].0, weights[0].1[last]), (1, "Puff", 0.5));
    assert!(clip.scales().keys().eq([&1]) && clip.scales()[&1][last].abs_diff_eq(Vec3::new(2.0, 1.0, 1.0), 1e-5));
    let mesh = &clip.character().unwrap().meshes()[0];
    let [(vertex, offset)] = mesh.morphs[0].offsets[..] else { panic!("{:?}", mesh.morphs) };
    assert!(
        mesh.positions[vertex as usize].abs_diff_eq(Vec3::new(0.0, 1.1, 0.0), 1e-5)
            && offset.abs_diff_eq(Vec3::Z * 0.05, 1e-6)
    );
}
