"""A VALID avatar: its skeleton, a light copy of its skin, and where the lifter's points lie on it."""

import json
import struct
from pathlib import Path
from typing import Any

import cv2
import meshoptimizer
import numpy as np
from body import Array
from scipy.spatial.transform import Rotation

TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# The tracker sees 256 pixels, in which more would not show.
TRIANGLES, TEXTURE_SIZE = 7000, 512
JOINTS = ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "Foot", "ToeBase", "HandIndex1", "HandPinky1"]


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + struct.unpack("<I", data[12:16])[0]
        self.json: dict[str, Any] = json.loads(data[20:end])
        self.binary = data[end + 8 :]

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        packed = view.get("extensions", {}).get("EXT_meshopt_compression")
        data = self.binary[(packed or view)["byteOffset"] :][: (packed or view)["byteLength"]]
        if packed is None:
            return data
        count, stride = packed["count"], packed["byteStride"]
        if packed["mode"] == "TRIANGLES":
            return bytes(meshoptimizer.decode_index_buffer(count, 4, data).astype(f"u{stride}"))
        return bytes(meshoptimizer.decode_vertex_buffer(count, stride, data, np.dtype(f"V{stride}")).tobytes())

    def accessor(self, index: int) -> Array:
        accessor = self.json["accessors"][index]
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", kind.itemsize * width)
        data, start = self.view(accessor["bufferView"]), accessor.get("byteOffset", 0)
        values: Array = np.ndarray((accessor["count"], width), kind, data, start, (stride, kind.itemsize))
        return values / np.iinfo(kind).max if accessor.get("normalized") else values


class Avatar:
    """All at rest, in metres, facing +Z. A pose is one world rotation from rest for each joint."""

    def __init__(self, path: Path) -> None:
        glb = Glb(path)
        nodes = glb.json["nodes"]
        self.names: list[str] = []
        self.parents: list[int] = []
        world: dict[int, Array] = {}

        def walk(index: int, parent: int, above: Array) -> None:
            node, local = nodes[index], np.eye(4)
            local[:3, :3] = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix() * node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
            world[index] = above @ local
            self.names.append(node["name"])
            self.parents.append(parent)
            place = len(self.names) - 1
            for child in node.get("children", []):
                walk(child, place, world[index])

        walk(next(n for n, node in enumerate(nodes) if node["name"] == "Hips"), -1, np.eye(4))
        self.rest = np.array([matrix[:3, 3] for matrix in world.values()])
        self._read_skin(glb, world)
        self._find_points()

    def _read_skin(self, glb: Glb, world: dict[int, Array]) -> None:
        node = next(node for node in glb.json["nodes"] if node["name"] == "H_DDS_HighRes")
        skin, primitive = glb.json["skins"][node["skin"]], glb.json["meshes"][node["mesh"]]["primitives"][0]
        names = "POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"
        positions, uv, joints, weights = (glb.accessor(primitive["attributes"][name]) for name in names)
        unbind = glb.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        bound = np.array([world[joint] for joint in skin["joints"]]) @ unbind
        matrices = (bound[joints] * weights[..., None, None]).sum(1)
        self.vertices = (np.einsum("vij,vj->vi", matrices[:, :3, :3], positions) + matrices[:, :3, 3]).astype("f4")
        self.uv, self.weights = uv, weights
        self.joints = np.array([list(world).index(joint) for joint in skin["joints"]])[joints]

        corners = glb.accessor(primitive["indices"]).astype("u4").reshape(-1, 3)
        a, b, c = self.vertices[corners.T]
        self.normals = np.zeros_like(self.vertices)
        np.add.at(self.normals, corners, np.cross(b - a, c - a)[:, None])
        fewer = np.zeros(corners.size, "u4")
        kept = meshoptimizer.simplify(fewer, corners.ravel(), self.vertices, target_index_count=3 * TRIANGLES)
        self.corners = fewer[:kept]

        texture = glb.json["materials"][primitive["material"]]["pbrMetallicRoughness"]["baseColorTexture"]["index"]
        image = glb.json["images"][glb.json["textures"][texture]["extensions"]["EXT_texture_webp"]["source"]]
        pixels = cv2.imdecode(np.frombuffer(glb.view(image["bufferView"]), "u1"), cv2.IMREAD_COLOR_RGB)
        self.texture = cv2.resize(pixels, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_AREA)

    def _find_points(self) -> None:
        """Each point's joint, and its offset from that joint."""
        self.carriers = [self.names.index(side + name) for name in JOINTS for side in ("Left", "Right")]
        self.carriers += [self.names.index("Head")] * 3
        places = self.rest[self.carriers]
        places[12:14] = places[12:14] * [1, 0.4, 1] - [0, 0, 0.04]
        eyes = (self.at("LeftEye") + self.at("RightEye")) / 2
        places[20:] = eyes + [[0.075, -0.02, -0.08], [-0.075, -0.02, -0.08], [0, -0.035, 0.035]]
        self.offsets = places - self.rest[self.carriers]

    def at(self, name: str) -> Array:
        return self.rest[self.names.index(name)]  # type: ignore[no-any-return]

    def places(self, turns: Array, stretch: Array) -> Array:
        """Every joint about the hips, for (frames, joints, 3, 3) turns, with each bone's length times `stretch`."""
        places = np.zeros(turns.shape[:-1], "f4")
        for joint, parent in list(enumerate(self.parents))[1:]:
            bone = (self.rest[joint] - self.rest[parent]) * stretch[joint]
            places[:, joint] = places[:, parent] + turns[:, parent] @ bone.astype("f4")
        return places

    def points(self, turns: Array, places: Array) -> Array:
        offsets = np.einsum("fjab,jb->fja", turns[:, self.carriers], self.offsets)
        return (places[:, self.carriers] + offsets).astype("f4")  # type: ignore[no-any-return]
