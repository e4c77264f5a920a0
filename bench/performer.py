"""Measure the face and the fingers against known truth: film an avatar that acts, track that, and compare the two.

    python bench/performer.py face-arkit.glb

The avatar needs ARKit's morphs and Mixamo's joints, as the TalkingHead project's have. Needs train/requirements.txt.
"""

import argparse
import json
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np
from measure import build
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

Array = NDArray[Any]
WIDTH, HEIGHT, RATE, FRAMES = 1280, 720, 30, 450
# The focal length over the width, and where the camera stands, in metres.
FOCAL, EYE = 0.85, (0.0, 1.5, 1.15)
FINGERS = "Index", "Middle", "Ring", "Pinky"
# A fist, from the knuckle outwards, in radians.
FIST = 1.2, 1.6, 0.9
TYPES = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
VERTEX = """#version 330
in vec3 place; in vec3 normal; in vec2 uv; out vec3 n; out vec2 at; uniform vec2 focal;
void main() { gl_Position = vec4(place.xy * focal, -place.z - 0.2, -place.z); n = normal; at = uv; }"""
FRAGMENT = """#version 330
uniform sampler2D skin; in vec3 n; in vec2 at; out vec4 colour;
void main() { colour = vec4(texture(skin, at).rgb * (0.5 + 0.6 * max(dot(normalize(n), vec3(0.4, 0.45, 0.8)), 0)), 1); }"""


class Avatar:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.json, self.binary = json.loads(data[20:end]), data[end + 8 :]
        self.nodes = self.json["nodes"]
        self.index = {node["name"]: at for at, node in enumerate(self.nodes)}
        self.parents = {child: at for at, node in enumerate(self.nodes) for child in node.get("children", [])}

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        return self.binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Array:
        entry = self.json["accessors"][index]
        kind, shape = np.dtype(TYPES[entry["componentType"]]), (entry["count"], WIDTHS[entry["type"]])
        values = np.zeros(shape, kind)
        if "bufferView" in entry:
            stride = self.json["bufferViews"][entry["bufferView"]].get("byteStride", kind.itemsize * shape[1])
            data, start = self.view(entry["bufferView"]), entry.get("byteOffset", 0)
            values[:] = np.ndarray(shape, kind, data, start, (stride, kind.itemsize))
        if sparse := entry.get("sparse"):
            count, where, what = sparse["count"], sparse["indices"], sparse["values"]
            rows = np.frombuffer(
                self.view(where["bufferView"]), TYPES[where["componentType"]], count, where.get("byteOffset", 0)
            )
            found = np.frombuffer(self.view(what["bufferView"]), kind, count * shape[1], what.get("byteOffset", 0))
            values[rows] = found.reshape(count, -1)
        return values

    def rest(self) -> dict[int, Rotation]:
        return {at: Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])) for at, node in enumerate(self.nodes)}

    def world(self, pose: dict[int, Rotation], node: int) -> Array:
        local = np.eye(4)
        local[:3, :3], local[:3, 3] = pose[node].as_matrix(), self.nodes[node].get("translation", 0)
        return self.world(pose, self.parents[node]) @ local if node in self.parents else local

    def place(self, pose: dict[int, Rotation], name: str) -> Array:
        return self.world(pose, self.index[name])[:3, 3]

    def turn(self, pose: dict[int, Rotation], name: str, by: Rotation) -> None:
        """`by` is in the world's axes."""
        own = Rotation.from_matrix(self.world(pose, self.index[name])[:3, :3])
        pose[self.index[name]] = pose[self.index[name]] * own.inv() * by * own

    def bends(self, pose: dict[int, Rotation]) -> Array:
        """Of each finger's three joints, in degrees."""
        chains = [
            [side + "Hand", *(f"{side}Hand{it}{n}" for n in range(1, 5))]
            for side in ("Left", "Right")
            for it in FINGERS
        ]
        bones = np.diff([[self.place(pose, name) for name in chain] for chain in chains], axis=1)
        bones /= np.linalg.norm(bones, axis=2, keepdims=True)
        return np.array(np.degrees(np.arccos((bones[:, 1:] * bones[:, :-1]).sum(2).clip(-1, 1))))

    def played(self) -> tuple[list[dict[int, Rotation]], dict[str, Array]]:
        """The poses and the morphs' weights of its first clip."""
        clip, poses, weights = self.json["animations"][0], [self.rest() for _ in range(FRAMES)], dict[str, Any]()
        for channel in clip["channels"]:
            node, values = channel["target"]["node"], self.accessor(clip["samplers"][channel["sampler"]]["output"])
            if channel["target"]["path"] == "rotation":
                for pose, value in zip(poses, np.resize(values, (FRAMES, 4)), strict=True):
                    pose[node] = Rotation.from_quat(value)
            elif channel["target"]["path"] == "weights":
                names = self.json["meshes"][self.nodes[node]["mesh"]]["extras"]["targetNames"]
                weights |= dict(zip(names, values.reshape(-1, len(names)).T, strict=True))
        return poses, weights


def act(avatar: Avatar, rng: np.random.Generator) -> tuple[list[dict[int, Rotation]], dict[str, Array], Array]:
    """Poses, weights and the frames of the blinks: it talks, smiles, looks about and works its raised hands."""

    def wander(seconds: float) -> Array:
        noise = gaussian_filter1d(rng.normal(size=FRAMES), seconds * RATE, mode="wrap")
        return np.array((noise - noise.mean()) / noise.std())

    blinks = np.arange(10, FRAMES - 10, 20) + rng.integers(0, 8, (FRAMES - 1) // 20)
    blink = np.sum([np.interp(np.arange(FRAMES) - at, [-2, 0, int(rng.integers(2, 5))], [0, 1, 0]) for at in blinks], 0)
    smile, brow, gaze = (0.5 * wander(0.5)).clip(0, 1), (0.5 * wander(0.4)).clip(0, 1), (0.35 * wander(0.4)).clip(-1, 1)
    weights = {"jawOpen": (0.35 * wander(0.12) + 0.1).clip(0, 1), "browInnerUp": brow}
    weights |= {
        name + side: it for side in ("Left", "Right") for name, it in (("eyeBlink", blink), ("mouthSmile", smile))
    }
    weights |= {
        name: (sign * gaze).clip(0)
        for sign, names in ((1, "OutLeft InRight"), (-1, "InLeft OutRight"))
        for name in ("eyeLook" + it for it in names.split())
    }
    head, poses = np.stack([0.25 * wander(0.7), 0.1 * wander(0.7), 0.07 * wander(0.7)], 1), []
    arms = {side: [wander(0.6) for _ in range(3)] for side in ("Left", "Right")}
    curls = {
        side: [(0.35 + 0.3 * grip + 0.25 * wander(0.3)).clip(0, 1) for _ in FINGERS]
        for side in arms
        for grip in [wander(0.4)]
    }
    for frame in range(FRAMES):
        pose = avatar.rest()
        avatar.turn(pose, "Head", Rotation.from_euler("YXZ", head[frame]))
        for side, x in ("Left", 1), ("Right", -1):
            sway, lean, twist = (it[frame] for it in arms[side])
            for joint, child, way in (
                ("Arm", "ForeArm", [0.35 * x, -0.75, 0.55]),
                ("ForeArm", "Hand", [0.1 * sway, 1, 0.3 + 0.1 * lean]),
            ):
                bone = avatar.place(pose, side + child) - avatar.place(pose, side + joint)
                avatar.turn(pose, side + joint, Rotation.align_vectors([way], [bone])[0])
            along = avatar.place(pose, side + "Hand") - avatar.place(pose, side + "ForeArm")
            across = avatar.place(pose, side + "HandIndex1") - avatar.place(pose, side + "HandPinky1")
            wanted = [-x * np.cos(0.45 * twist), 0, np.sin(0.45 * twist)]
            avatar.turn(
                pose, side + "ForeArm", Rotation.align_vectors([along, wanted], [along, across], [np.inf, 1])[0]
            )
            for finger, curl in zip(FINGERS, curls[side], strict=True):
                for number, full in enumerate(FIST, 1):
                    pose[avatar.index[f"{side}Hand{finger}{number}"]] *= Rotation.from_euler("x", full * curl[frame])
        poses.append(pose)
    return poses, weights, blinks


def film(avatar: Avatar, poses: list[dict[int, Rotation]], weights: dict[str, Array], video: Path) -> None:
    gl = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type, unused-ignore]
    gl.enable(moderngl.DEPTH_TEST)
    program, target, parts = (
        gl.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT),
        gl.simple_framebuffer((WIDTH, HEIGHT)),
        [],
    )
    program["focal"] = 2 * FOCAL, -2 * FOCAL * WIDTH / HEIGHT
    target.use()
    for node in (node for node in avatar.nodes if "mesh" in node):
        mesh, skin = avatar.json["meshes"][node["mesh"]], avatar.json["skins"][node["skin"]]
        primitive = mesh["primitives"][0]
        surface = avatar.json["materials"][primitive["material"]]["pbrMetallicRoughness"]
        image = avatar.json["images"][avatar.json["textures"][surface["baseColorTexture"]["index"]]["source"]]
        pixels = cv2.imdecode(np.frombuffer(avatar.view(image["bufferView"]), "u1"), cv2.IMREAD_COLOR_RGB)
        assert pixels is not None
        texture = gl.texture(pixels.shape[1::-1], 3, pixels.tobytes())
        texture.build_mipmaps()
        own = {name: avatar.accessor(index) for name, index in primitive["attributes"].items()}
        targets = zip(mesh.get("extras", {}).get("targetNames", []), primitive.get("targets", []), strict=True)
        morphs = [(weights[name], avatar.accessor(it["POSITION"])) for name, it in targets if name in weights]
        vertices, corners = (
            gl.buffer(reserve=32 * len(own["POSITION"])),
            gl.buffer(avatar.accessor(primitive["indices"]).astype("u4")),
        )
        array = gl.vertex_array(program, [(vertices, "3f 3f 2f", "place", "normal", "uv")], corners)
        unbind = avatar.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        parts.append((own, morphs, skin["joints"], unbind, texture, vertices, array))
    words = f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i - -preset veryfast -pix_fmt yuv420p"
    with subprocess.Popen([*words.split(), video], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for frame, pose in enumerate(poses):
            target.clear(0.62, 0.66, 0.7)
            world = np.array([avatar.world(pose, node) for node in range(len(avatar.nodes))], "f4")
            for own, morphs, joints, unbind, texture, vertices, array in parts:
                matrices = np.einsum("vk,vkij->vij", own["WEIGHTS_0"], (world[joints] @ unbind)[own["JOINTS_0"], :3])
                rest = own["POSITION"] + sum(weight[frame] * offsets for weight, offsets in morphs)
                places, normals = (np.einsum("vij,vj->vi", matrices[..., :3], it) for it in (rest, own["NORMAL"]))
                vertices.write(np.hstack([places + matrices[..., 3] - EYE, normals, own["TEXCOORD_0"]]).astype("f4"))
                texture.use()
                array.render()
            ffmpeg.stdin.write(target.read())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avatar", type=Path)
    parser.add_argument("--bin", type=Path, help="the program, if it is built already")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--video", type=Path, help="where to keep the video, which is then not filmed again")
    arguments = parser.parse_args()
    avatar, program = Avatar(arguments.avatar), arguments.bin or build(["posewright"])["posewright"]
    poses, weights, blinks = act(avatar, np.random.default_rng(arguments.seed))
    with tempfile.TemporaryDirectory() as folder:
        video, result = arguments.video or Path(folder) / "video.mp4", Path(folder) / "result.glb"
        if not video.exists():
            film(avatar, poses, weights, video)
        subprocess.run([program, "repair", "-q", video, "--to", arguments.avatar, "-o", result], check=True)
        found_poses, found = Avatar(result).played()

    closed = np.minimum(found["eyeBlinkLeft"], found["eyeBlinkRight"]) > 0.5
    near = np.abs(np.arange(FRAMES) - blinks[:, None]) <= 2
    print(
        f"Blinks found: {(near & closed).any(1).sum()} of {len(blinks)}; frames wrongly shut: {(closed & ~near.any(0)).sum()}"
    )
    for name in "jawOpen", "mouthSmileLeft", "browInnerUp", "eyeLookOutLeft":
        print(
            f"{name}: correlation {np.corrcoef(weights[name], found[name])[0, 1]:.2f}, slope {np.polyfit(weights[name], found[name], 1)[0]:.2f}"
        )
    pairs = list(zip(poses, found_poses, strict=True))[::3]
    misses = np.array([avatar.bends(ours) - avatar.bends(true) for true, ours in pairs])
    print(
        f"Finger bends: {np.abs(misses).mean():.1f} degrees off; by joint {np.abs(misses).mean((0, 1)).round(1)}, of which bias {misses.mean((0, 1)).round(1)}"
    )
    for name in "Head", "LeftHand", "RightHand":
        turns = [
            [Rotation.from_matrix(avatar.world(pose, avatar.index[name])[:3, :3]) for pose in pair] for pair in pairs
        ]
        print(
            f"{name}: {np.degrees(np.mean([(true.inv() * ours).magnitude() for true, ours in turns])):.1f} degrees off"
        )


if __name__ == "__main__":
    main()
