//! Autodesk's FBX, in as binary or text and out as binary. ufbx parses it, and nothing outside the file is opened.

mod maths;
mod rig;
mod surface;
mod take;
mod write;

use glam::{DAffine3, DMat3, DVec3};
use posewright_core::{Axis, Clip, FileSpace, Note, Setting, limits};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, Scene, SceneRoot, WarningType};

use crate::gltf::extras;
use crate::options::{UNITS, USUAL_FPS};
use crate::{Character, Format, FormatError, FormatErrorKind, Loaded, ReadOptions, Result, clip_choice, joints};
use rig::Armature;
use take::Stack;
pub use write::write;

/// The parser may always use this many bytes, for its work and again for its result.
const BASE_MEMORY: usize = 64 << 20;
/// It may use this many more for each byte of the file, whose arrays are deflated.
const MEMORY_PER_BYTE: usize = 64;
/// It may never use more than this.
const MOST_MEMORY: usize = 2 << 30;

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let (scene, mut notes) = (parse(bytes)?, Vec::new());
    // Text in a Windows code page is common, and harmless.
    let harmless = [WarningType::EmptyFaceRemoved, WarningType::BadUnicode];
    let mended = scene.metadata.warnings.iter().filter(|warning| !harmless.contains(&warning.type_));
    notes.extend(mended.take(1).map(|warning| Note::warning(format!("the file has a flaw: {}", warning.description))));

    let (file_space, to_ours) = space(&scene, options, &mut notes);
    let rig = Armature::new(&scene, to_ours)?;
    if rig.joint_count() == 0 {
        let remedy = "export it again with the armature selected";
        return Err(FormatError::new(FormatErrorKind::NotMotion, "the file holds no skeleton", remedy));
    }
    let skeleton = rig.skeleton()?;
    if let Some(shin) = joints::unbelievable_shin(&skeleton).filter(|_| options.unit.is_none()) {
        notes
            .push(Note::guess(format!("the file's own unit makes this figure's shin {shin:.3} m long"), Setting::Unit));
    }
    let mut names: Vec<String> = scene.anim_stacks.iter().map(|stack| stack.element.name.to_string()).collect();
    joints::make_unique(&mut names, &|_| false);
    let take = |index: usize| Stack::new(&scene, &scene.anim_stacks[index], &rig);
    let first_moving = (0..names.len()).find(|&index| take(index).moves()).unwrap_or(0);
    let clip = match clip_choice::choose(first_moving, &names, options, &mut notes)? {
        Some(index) => {
            let clip = take(index).sample(&scene, &rig, skeleton.clone(), options, &mut notes)?;
            let own = scene.anim_stacks[index].element.props.find_prop(extras::KEY);
            let own = own.and_then(|own| serde_json::from_str(&own.value_str).ok());
            extras::restore(clip, own.as_ref(), &mut notes)
        }
        None => Clip::new(skeleton.clone(), USUAL_FPS.recip(), skeleton.rest_local())?,
    };
    let character = Character::new(skeleton, surface::read(&scene, &rig, &mut notes));
    let character = character.with_clip_names(names).with_file_space(file_space);
    let clip = clip.with_file_space(file_space).with_character(Some(character))?;
    Ok(Loaded::of_clip(clip, notes, Format::Fbx, options))
}

fn parse(bytes: &[u8]) -> Result<SceneRoot> {
    let memory_limit = bytes.len().saturating_mul(MEMORY_PER_BYTE).saturating_add(BASE_MEMORY).min(MOST_MEMORY);
    let limited = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let settings = LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        load_external_files: false,
        file_format: ufbx::FileFormat::Fbx,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        node_depth_limit: limits::DEPTH as u32,
        ..LoadOpts::default()
    };
    let not_fbx = |cause| FormatError::malformed(cause, "export it as FBX 2011 or later");
    let scene = ufbx::load_memory(bytes, settings).map_err(|error| match error.type_ {
        ErrorType::EmptyFile => not_fbx("the file is empty"),
        ErrorType::UnrecognizedFileFormat => not_fbx("this is not an FBX file"),
        ErrorType::UnsupportedVersion => not_fbx("this version of FBX cannot be read"),
        ErrorType::TruncatedFile => FormatError::cut_short("the file ends inside a record"),
        ErrorType::NodeDepthLimit => FormatError::too_large("nodes one below another", limits::DEPTH),
        ErrorType::OutOfMemory | ErrorType::MemoryLimit | ErrorType::AllocationLimit => {
            FormatError::too_large("bytes of memory once unpacked", memory_limit)
        }
        _ => FormatError::malformed("the file is damaged, cut short or not FBX", "export or copy it again"),
    })?;
    // Text that ends between two sections parses well, as a heap of nodes with no parents.
    if scene.metadata.ascii && scene.metadata.version >= 6000 && scene.nodes.len() > 1 && !is_whole_text(bytes) {
        return Err(FormatError::cut_short("the file ends before its connections do"));
    }
    Ok(scene)
}

/// Whether a text FBX gets to the closing brace of its `Connections`.
fn is_whole_text(bytes: &[u8]) -> bool {
    let lines = || bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let mut from_connections = lines().skip_while(|line| !line.starts_with(b"Connections:"));
    from_connections.any(|line| line.ends_with(b"}"))
}

/// The file's unit and up axis, and the matrix from its world to metres with Y up and its front toward +Z.
fn space(scene: &Scene, options: &ReadOptions, notes: &mut Vec<Note>) -> (FileSpace, DAffine3) {
    let stated_unit = Some(scene.settings.unit_meters as f32).filter(|unit| UNITS.contains(unit));
    let unit = options.unit.or(stated_unit).unwrap_or_else(|| {
        notes.push(Note::guess("the file states no usable unit, so centimetres are assumed", Setting::Unit));
        FileSpace::CENTIMETRES.metres_per_unit
    });
    let direction = |axis: ufbx::CoordinateAxis| {
        let all = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
        all.get(axis as usize).copied().unwrap_or(DVec3::ZERO)
    };
    let axes = &scene.settings.axes;
    let stated = DMat3::from_cols(direction(axes.right), direction(axes.up), direction(axes.front)).transpose();
    let turn = match options.up {
        Some(up) => DMat3::from_quat(up.to_y_up().as_dquat().normalize()),
        None if stated.determinant() != 0.0 => stated,
        None => {
            notes.push(Note::guess("the file states no usable axes, so Y is taken to be up", Setting::Up));
            DMat3::IDENTITY
        }
    };
    (FileSpace::new(unit, Axis::nearest(turn.row(1).as_vec3())), DAffine3::from_mat3(turn * f64::from(unit)))
}
