"""Checks `posewright stream` against python-osc, on loopback ports that the system picks.

    python checks/vmc.py --bin target/release/posewright [AVATAR.vrm ...]

A performer raises the left arm and nods. The receiver here poses an avatar as Unity would, and must see that motion
on a VRM 0 avatar, a VRM 1 avatar with bone axes of its own, and any that are named. Some senders have the habits of
XR Animator, SlimeVR and VirtualMotionCapture. It exits with 1 on a mismatch.
"""

import argparse
import json
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

Vector = NDArray[np.float64]
# For each bone, its local position and quaternion in Unity's axes.
Pose = dict[str, list[float]]

BONE, ROOT, STATUS = "/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos", "/VMC/Ext/OK"
FPS, FRAMES = 30, 60
RAISE_DEGREES, NOD_DEGREES, GLANCE_DEGREES = 60.0, 25.0, 10.0
# Retargeting bends an arm a little to suit another body's proportions.
TOLERANCE_DEGREES = 5.0
MTU_BYTES = 1472
PATIENCE_SECONDS = 10.0
THUMB_DEGREES = [10.0, 40.0, 25.0]
IDENTITY = [0.0, 0.0, 0.0, 1.0]
# Parent and offset in a T-pose, in Unity's axes: facing +Z, with the left at -X.
BODY: dict[str, tuple[str, list[float]]] = {
    "Hips": ("", [0, 0.93, 0]),
    "Spine": ("Hips", [0, 0.1, 0]),
    "Chest": ("Spine", [0, 0.17, 0]),
    "Neck": ("Chest", [0, 0.25, 0]),
    "Head": ("Neck", [0, 0.1, 0]),
}
for side, x in (("Left", -1), ("Right", 1)):
    BODY |= {
        f"{side}Eye": ("Head", [0.03 * x, 0.07, 0.07]),
        f"{side}Shoulder": ("Chest", [0.03 * x, 0.2, 0]),
        f"{side}UpperArm": (f"{side}Shoulder", [0.14 * x, 0, 0]),
        f"{side}LowerArm": (f"{side}UpperArm", [0.28 * x, 0, 0]),
        f"{side}Hand": (f"{side}LowerArm", [0.25 * x, 0, 0]),
        f"{side}UpperLeg": ("Hips", [0.09 * x, -0.04, 0]),
        f"{side}LowerLeg": (f"{side}UpperLeg", [0, -0.41, 0]),
        f"{side}Foot": (f"{side}LowerLeg", [0, -0.4, 0]),
        f"{side}Toes": (f"{side}Foot", [0, -0.06, 0.13]),
    }


def reflect(local: list[float], version: int) -> list[float]:
    """Between glTF and Unity. UniVRM reverses Z for VRM 0 and X for VRM 1."""
    signs = [1, 1, -1, -1, -1, 1, 1] if version == 0 else [-1, 1, 1, 1, -1, -1, 1]
    return [float(sign * value) for sign, value in zip(signs, local, strict=True)]


def performance(frame: int) -> Pose:
    """The performer's normalised pose."""
    share = (1 - np.cos(np.pi * min(frame / (0.6 * FRAMES), 1))) / 2
    pose = {bone: [*map(float, offset), *IDENTITY] for bone, (_, offset) in BODY.items()}
    turns = (("LeftUpperArm", "z", -RAISE_DEGREES), ("Head", "x", NOD_DEGREES), ("LeftEye", "y", GLANCE_DEGREES))
    for bone, axis, degrees in turns:
        pose[bone][3:] = Rotation.from_euler(axis, share * degrees, degrees=True).as_quat().tolist()
    return pose


def in_bone_axes(pose: Pose) -> Pose:
    """The same pose on a rig each of whose bones rests in axes of its own."""
    axes = {bone: Rotation.from_rotvec([np.sin(at), np.cos(2 * at), 0.7]) for at, bone in enumerate(BODY)}
    raw = {}
    for bone, local in pose.items():
        back = axes.get(BODY[bone][0], Rotation.identity()).inv()
        turn = back * Rotation.from_quat(local[3:]) * axes[bone]
        raw[bone] = [*back.apply(local[:3]).tolist(), *turn.as_quat().tolist()]
    return raw


def write_avatar(path: Path, version: int, rest: Pose, scale: float = 1) -> Path:
    names = list(BODY)
    nodes: list[dict[str, Any]] = []
    for at, bone in enumerate(names):
        local = reflect(rest[bone], version)
        children = [names.index(child) for child in names if BODY[child][0] == bone]
        node = {"name": f"node{at}", "translation": [value / scale for value in local[:3]], "rotation": local[3:]}
        nodes.append(node | ({"children": children} if children else {}))
    nodes.append({"name": "Armature", "scale": [scale] * 3, "children": [0]})
    table = {bone[0].lower() + bone[1:]: {"node": at} for at, bone in enumerate(names)}
    listed = [{"bone": bone, **entry} for bone, entry in table.items()]
    name, bones = ("VRM", listed) if version == 0 else ("VRMC_vrm", table)
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [len(names)]}], "nodes": nodes}
    document |= {"extensionsUsed": [name], "extensions": {name: {"humanoid": {"humanBones": bones}}}}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text)
    return path


class Receiver:
    """An avatar as Unity holds it."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
        version, nodes = int("VRMC_vrm" in document["extensions"]), document["nodes"]
        table = document["extensions"]["VRMC_vrm" if version else "VRM"]["humanoid"]["humanBones"]
        entries = table.items() if version else [(entry["bone"], entry) for entry in table]
        self.nodes = {bone[0].upper() + bone[1:]: entry["node"] for bone, entry in entries}
        self.parents = {child: at for at, node in enumerate(nodes) for child in node.get("children", [])}
        self.rest = [reflect(n.get("translation", [0, 0, 0]) + n.get("rotation", IDENTITY), version) for n in nodes]

    def world(self, pose: Pose, bone: str) -> tuple[Vector, Any]:
        posed = {self.nodes[name]: local for name, local in pose.items() if name in self.nodes}
        place, turn, node = np.zeros(3), Rotation.identity(), self.nodes[bone]
        while node is not None:
            local = posed.get(node, self.rest[node])
            own = Rotation.from_quat(local[3:])
            place, turn, node = own.apply(place) + local[:3], own * turn, self.parents.get(node)
        return place, turn

    def miss_degrees(self, pose: Pose) -> float:
        """How far the arms, the face and the eye point from where the performer's do at the end."""

        def limb(side: str) -> Vector:
            return self.world(pose, f"{side}Hand")[0] - self.world(pose, f"{side}UpperArm")[0]

        def gaze(bone: str) -> Any:
            return (self.world(pose, bone)[1] * self.world({}, bone)[1].inv()).apply([0, 0, 1])

        up, down = np.radians([RAISE_DEGREES, NOD_DEGREES])
        pairs = [(limb("Left"), [-np.cos(up), np.sin(up), 0]), (limb("Right"), [1, 0, 0])]
        pairs.append((gaze("Head"), [0, -np.sin(down), np.cos(down)]))
        if "LeftEye" in self.nodes:
            glance = Rotation.from_euler("XY", [NOD_DEGREES, GLANCE_DEGREES], degrees=True)
            pairs.append((gaze("LeftEye"), glance.apply([0, 0, 1])))
        cosines = [np.dot(seen, wanted) / np.linalg.norm(seen) for seen, wanted in pairs]
        return float(np.degrees(np.arccos(np.clip(np.min(cosines), -1, 1))))


def message(address: str, *arguments: str | float | bytes) -> OscMessage:
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def bundle(messages: Iterable[OscMessage]) -> bytes:
    builder = OscBundleBuilder(IMMEDIATELY)
    for one in messages:
        builder.add_content(one)  # type: ignore[arg-type, unused-ignore]
    return builder.build().dgram


Sender = Callable[[int], tuple[Pose, list[OscMessage]]]


def plain(frame: int) -> tuple[Pose, list[OscMessage]]:
    return performance(frame), []


def raw(frame: int) -> tuple[Pose, list[OscMessage]]:
    return in_bone_axes(performance(frame)), []


def xr_animator(frame: int) -> tuple[Pose, list[OscMessage]]:
    """Normalised bones whatever the avatar, under a root that hides it far below the floor and then leaps and turns."""
    root = [0.0, -999.0, 0.0, *IDENTITY] if frame < FRAMES - 5 else [2.0, 0.0, 0.0, 0.0, 0.5**0.5, 0.0, 0.5**0.5]
    return performance(frame), [message(ROOT, "root", *root)]


def slime(frame: int) -> tuple[Pose, list[OscMessage]]:
    """SlimeVR takes a VRM 1's offsets as if they were a VRM 0's, which turns them round, and normalised rotations."""
    return {bone: [-x, y, -z, *turn] for bone, (x, y, z, *turn) in performance(frame).items()}, []


def motion_capture(frame: int) -> tuple[Pose, list[OscMessage]]:
    """VirtualMotionCapture names its avatar and its calibration. This one starts in a crouch, in raw VRM 1 bones."""
    pose, depth = performance(frame), max(0, 1 - frame / (0.4 * FRAMES))
    for bone, degrees in {"Spine": 50, "Neck": -50, "UpperLeg": -70, "LowerLeg": 100, "Foot": -30}.items():
        for name in (name for name in pose if name.endswith(bone)):
            pose[name][3:] = Rotation.from_euler("x", depth * degrees, degrees=True).as_quat().tolist()
    return in_bone_axes(pose), [message("/VMC/Ext/VRM", "C:/mine.vrm", "Mine"), message(STATUS, 1, 3, 2, 1)]


def thumbs(frame: int) -> tuple[Pose, list[OscMessage]]:
    """VRM 1's names for the three bones of a thumb."""
    bends = zip(("Metacarpal", "Proximal", "Distal"), THUMB_DEGREES, strict=True)
    turns = {name: Rotation.from_euler("y", degrees, degrees=True).as_quat().tolist() for name, degrees in bends}
    return performance(frame) | {f"LeftThumb{name}": [-0.02, 0.0, 0.02, *turn] for name, turn in turns.items()}, []


def datagrams(frame: int, pose: Pose, extras: list[OscMessage], style: str) -> list[bytes]:
    """A frame as one bundle, as loose messages with no time, or as a bundle among bad packets."""
    bones = [message(BONE, bone, *local) for bone, local in pose.items()]
    if style == "loose":
        return [bone.dgram for bone in bones]
    whole = bundle([message(STATUS, 1), message("/VMC/Ext/T", 100 + frame / FPS), *extras, *bones])
    if style != "rough":
        return [whole]
    late = bundle([message("/VMC/Ext/T", 99.9 + frame / FPS), message(BONE, "Head", 0.0, 0.1, 0.0, 1.0, 0.0, 0.0, 0.0)])
    bad = [message(BONE, "Head", 1.0), message(BONE, "Head", *[float("nan")] * 7)]
    return [whole, *[one.dgram for one in bad], whole, late, whole[:101], b"", b"\xff" * 64]


@dataclass
class Heard:
    """What came out of a stream."""

    pose: Pose = field(default_factory=dict)
    others: list[bytes] = field(default_factory=list)
    largest_datagram: int = 0
    heads: int = 0
    latest: dict[str, list[Any]] = field(default_factory=dict)

    def listen(self, peer: socket.socket) -> None:
        data = peer.recv(65536)
        self.largest_datagram = max(self.largest_datagram, len(data))
        for one in (timed.message for timed in OscPacket(data).messages):
            if one.address == BONE:
                self.pose[one.params[0]] = list(one.params[1:])
                self.heads += one.params[0] == "Head"
            elif one.address in (STATUS, ROOT, "/VMC/Ext/T"):
                self.latest[one.address] = one.params
            else:
                self.others.append(one.dgram)


PASSED_ON = [
    message("/VMC/Ext/Blend/Val", "笑い", 0.75),
    message("/VMC/Ext/Blend/Apply"),
    message("/Some/Other/Thing", 7, "text", b"\x01\x02\x03"),
]


def relay(binary: Path, flags: list[str | Path], style: str = "bundled", sender: Sender = plain) -> Heard:
    """Sends the performance through a stream, a frame at a time, and ends it with Ctrl-C."""
    heard = Heard()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        peer.settimeout(PATIENCE_SECONDS)
        words = [str(binary), "stream", "--listen", "0", "--send", str(peer.getsockname()[1]), "--input-fps", str(FPS)]
        with subprocess.Popen([*words, *flags], stderr=subprocess.PIPE, text=True) as stream:
            try:
                assert stream.stderr is not None
                greeting = stream.stderr.readline()
                if not greeting.startswith("listening for VMC on 127.0.0.1:"):
                    raise RuntimeError(greeting)
                address = ("127.0.0.1", int(greeting.rsplit(":", 1)[1]))
                frames = [frame for frame in range(FRAMES) if style != "rough" or frame % 7 != 2]
                for frame in frames:
                    heads = heard.heads
                    for data in datagrams(frame, *sender(frame), style):
                        peer.sendto(data, address)
                    while heard.heads == heads:
                        heard.listen(peer)
                    if style == "loose":
                        # With no time in them, frames count by their arrival.
                        drain(heard, peer, 1 / FPS)
                peer.sendto(bundle(PASSED_ON), address)
                while len(heard.others) < len(PASSED_ON):
                    heard.listen(peer)
            finally:
                stream.send_signal(signal.SIGINT)
            if stream.wait(PATIENCE_SECONDS) != 0:
                raise RuntimeError(stream.stderr.read())
        drain(heard, peer, 0.01)
    return heard


def drain(heard: Heard, peer: socket.socket, seconds: float) -> None:
    peer.settimeout(seconds)
    try:
        while True:
            heard.listen(peer)
    except TimeoutError:
        peer.settimeout(PATIENCE_SECONDS)


def replay(binary: Path, recording: Path) -> Heard:
    heard = Heard(others=[one.dgram for one in PASSED_ON])
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        with subprocess.Popen([binary, "stream", "-q", recording, "--send", str(peer.getsockname()[1])]) as stream:
            while stream.poll() is None:
                drain(heard, peer, 0.1)
        drain(heard, peer, 0.01)
    return heard


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(fault)


def cases(binary: Path, folder: Path, avatars: list[Path]) -> Iterator[tuple[str, Path, Heard]]:
    """Each case's name, the receiver's avatar and what it heard."""
    rest = performance(0)
    small = {bone: [0.8 * value for value in local[:3]] + IDENTITY for bone, local in rest.items()}
    vrm0 = write_avatar(folder / "vrm0.vrm", 0, small)
    vrm1 = write_avatar(folder / "vrm1.vrm", 1, in_bone_axes(rest))
    recording = folder / "take.bvh"
    yield "passed through", vrm0, relay(binary, ["-o", recording])
    yield "its recording, played", vrm0, replay(binary, recording)
    yield "loose messages with no time", vrm0, relay(binary, [], "loose")
    yield "late, repeated, missing and malformed", vrm0, relay(binary, [], "rough")
    for avatar in (vrm0, vrm1, *avatars):
        yield f"onto {avatar.name}", avatar, relay(binary, ["--to", avatar])
    yield "onto VRM 1, normalised", vrm0, relay(binary, ["--to", vrm1, "--bones", "normalised"])
    yield "from raw VRM 1, passed through", vrm1, relay(binary, [], sender=raw)
    yield "from raw VRM 1 onto VRM 0", vrm0, relay(binary, ["--from-avatar", vrm1, "--to", vrm0], sender=raw)
    yield "from VRM 0 onto VRM 1", vrm1, relay(binary, ["--from-avatar", vrm0, "--to", vrm1])

    heard = relay(binary, ["--from-avatar", vrm1, "--to", vrm0], sender=xr_animator)
    require(heard.latest[ROOT][1] == 2, "the sender's root is not passed on")
    yield "as XR Animator sends", vrm0, heard
    yield "as SlimeVR sends", vrm0, relay(binary, ["--to", vrm0], sender=slime)
    heard = relay(binary, ["--to", vrm0], sender=motion_capture)
    require(heard.latest[STATUS] == [1, 3, 2, 1], "the sender's calibration is not passed on")
    yield "as VirtualMotionCapture sends", vrm0, heard
    scaled = write_avatar(folder / "scaled.vrm", 1, rest, 0.01)
    heard = relay(binary, ["--to", scaled])
    require(abs(heard.pose["Hips"][1] - 93) < 3, f"the hips are sent at {heard.pose['Hips'][1]} cm")
    yield "onto a scaled armature", scaled, heard
    heard = relay(binary, [], sender=thumbs)
    sent = [Rotation.from_quat(heard.pose[f"LeftThumb{name}"][3:]) for name in ("Proximal", "Intermediate", "Distal")]
    require(np.allclose([np.degrees(it.magnitude()) for it in sent], THUMB_DEGREES, atol=1), "a thumb is mixed up")
    yield "with VRM 1's thumbs", vrm0, heard


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("avatars", type=Path, nargs="*")
    arguments = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, avatar, heard in cases(arguments.bin.resolve(), Path(folder), arguments.avatars):
            miss = Receiver(avatar).miss_degrees(heard.pose)
            faults = {
                "another motion": not miss < TOLERANCE_DEGREES,
                "a face or an unknown message changed": heard.others != [one.dgram for one in PASSED_ON],
                "a datagram over the MTU": heard.largest_datagram > MTU_BYTES,
            }
            verdict = ", ".join(fault for fault, is_found in faults.items() if is_found)
            print(f"{name:42} {miss:5.1f} degrees off  {verdict or 'ok'}")
            failed |= bool(verdict)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
