"""Imports files into Blender, and writes where their joints go. checks/engines.py runs it:

blender --background --factory-startup --python checks/play_in_blender.py -- JOBS.json
"""

import io
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from io_anim_bvh import import_bvh

Joints = dict[str, list[list[float]]]


def load(path: Path, times: list[float], frame_time: float) -> list[float]:
    """Imports the file into an empty scene, and gives the scene's frame for each of `times`."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.armatures, *bpy.data.meshes, *bpy.data.actions])
    render = bpy.context.scene.render
    render.fps, render.fps_base = round(1 / frame_time), 1
    if path.suffix == ".bvh":
        # Blender 3.4 opens the file in the mode "rU", which Debian's Python no longer has.
        import_bvh.open = lambda file, _mode: io.StringIO(Path(file).read_text(encoding="utf-8"))
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01)
        return [1 + round(time / frame_time) for time in times]
    if path.suffix == ".fbx":
        # Blender 3.4 stops at some of 3ds Max's custom properties.
        bpy.ops.import_scene.fbx(filepath=str(path), use_custom_props=False)
        armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
        start = armature.animation_data.action.frame_range[0]
        return [start + time * render.fps / render.fps_base for time in times]
    # Blender 3.4's default shading calls `numpy.bool`, which Debian's NumPy no longer has.
    bpy.ops.import_scene.gltf(filepath=str(path), import_shading="SMOOTH")
    return [time * render.fps for time in times]


def places(frames: list[float]) -> Joints:
    """Each object's and bone's place at each frame, with Y up. A bone hides an object of its name."""
    joints: Joints = {}
    for frame in frames:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        pose = {thing.name: thing.matrix_world.translation for thing in bpy.data.objects if thing.type != "MESH"}
        for armature in (thing for thing in bpy.data.objects if thing.type == "ARMATURE"):
            pose |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        for name, (x, y, z) in pose.items():
            joints.setdefault(name, []).append([x, z, -y])
    return joints


def extent(frame: float) -> list[float]:
    """How far the deformed meshes reach at a frame: the least and then the greatest X, Y and Z, with Y up."""
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    graph, clouds = bpy.context.evaluated_depsgraph_get(), []
    for thing in (thing.evaluated_get(graph) for thing in bpy.data.objects if thing.type == "MESH"):
        points, matrix = np.empty(3 * len(thing.data.vertices)), np.array(thing.matrix_world)
        thing.data.vertices.foreach_get("co", points)
        clouds.append((points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[:, [0, 2, 1]] * [1, 1, -1])
    return [*np.vstack(clouds).min(0), *np.vstack(clouds).max(0)] if clouds else []


def export_fbx(path: str, last_frame: int) -> None:
    """An FBX that Posewright did not write, for it to read."""
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, last_frame
    bpy.ops.export_scene.fbx(
        filepath=path,
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def answer(job: dict[str, Any]) -> dict[str, object]:
    try:
        frames = load(Path(job["file"]), job["times"], job["frame_time"])
        joints = places(frames)
        skin = [extent(frame) for frame in frames[::4]]
        if job["fbx"]:
            export_fbx(job["fbx"], round(frames[-1]))
    except RuntimeError as problem:
        return {"error": str(problem)}
    return {"joints": joints, "skin": skin}


if __name__ == "__main__":
    for job in json.loads(Path(sys.argv[-1]).read_text()):
        Path(job["answer"]).write_text(json.dumps(answer(job)))
