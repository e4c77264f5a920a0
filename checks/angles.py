"""Compares `posewright angles` with OpenSim's inverse kinematics on the same markers.

    python checks/angles.py --bin target/release/posewright MARKERS.trc|MARKERS.c3d|CMU.bvh ...

The markers are OpenCap's, or Plug-in Gait's with inner knee markers. A clip of the CMU database has markers put on
its bones. OpenSim gets a model of a pelvis and two legs, with
a ball at each hip, a hinge at each knee and two at each ankle, sized from the markers by the ISB's definitions. It also
reads our `.mot` and `.trc`. It exits with 1 if a flexion differs by more than the tolerance, once its mean is taken out.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import opensim as osim
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
TOLERANCE_DEGREES = 5.0
CMU_METRES = 0.056444
# Each marker's names, with # for its side.
NAMES = {
    "front": "#.ASIS_study #ASI #FWT",
    "back": "#.PSIS_study #PSI #BWT",
    "knee": "#_knee_study #KNE",
    "inner_knee": "#_mknee_study #KNM #KNEIN",
    "ankle": "#_ankle_study #ANK",
    "heel": "#_calc_study #HEE",
    "toe": "#_toe_study #TOE",
}
COMPARED = {
    "hip_flexion": "Hip.flexion",
    "hip_adduction": "Hip.adduction",
    "knee_angle": "Knee.flexion",
    "ankle_angle": "Ankle.dorsiflexion",
}


def columns(path: Path) -> dict[str, list[str]]:
    with path.open() as file:
        return {column[0]: column[1:] for column in map(list, zip(*csv.reader(file), strict=True))}


def read_markers(table: dict[str, list[str]]) -> dict[str, Array]:
    """In metres with Y up, under our own short names."""
    lower, markers = {name.lower().split(":")[-1]: cells for name, cells in table.items()}, {}
    for side in "lr":
        for ours, names in NAMES.items():
            name = next(name for name in names.lower().replace("#", side).split() if f"{name}.x" in lower)
            markers[f"{ours}_{side}"] = np.array([[float(it or "nan") for it in lower[f"{name}.{a}"]] for a in "xyz"]).T
    is_z_up = np.nanmean(np.abs(markers["front_l"] - markers["heel_l"]), 0).argmax() == 2
    return {name: place[:, [1, 2, 0]] if is_z_up else place for name, place in markers.items()}


def marked(clip: Path, table: Path) -> Path:
    """Writes a table of Plug-in Gait's markers, fixed to the bones of a CMU clip. Its first frame is no part of it."""
    head, motion = (part.split() for part in clip.read_text().split("MOTION"))
    frame_time, channels = float(motion[4]), iter(np.array(motion[5:], float).reshape(int(motion[1]), -1)[1:].T)
    bones: dict[str, tuple[Array, Rotation, Array]] = {"": (np.zeros(3), Rotation.identity(), np.zeros(3))}
    chain = [""]
    for index, word in enumerate(head):
        if word == "{":
            chain.append(head[index - 1])
        elif word == "}":
            chain.pop()
        elif word == "CHANNELS":
            offset, names = np.array(head[index - 3 : index], float), head[index + 2 :][: int(head[index + 1])]
            values, (place, turn, _) = np.stack([next(channels) for _ in names], 1), bones[chain[-2]]
            own = Rotation.from_euler("".join(name[0] for name in names[-3:]), values[:, -3:], degrees=True)
            shift = values[:, :3] if len(names) == 6 else offset
            bones[chain[-1]] = place + turn.apply(shift * CMU_METRES), turn * own, offset

    def on(bone: str, offset: list[float], splay: float = 0) -> Array:
        return np.array(bones[bone][0] + (bones[bone][1] * Rotation.from_euler("z", splay)).apply(offset))

    markers, between = dict[str, Array](), (bones["LeftUpLeg"][0] + bones["RightUpLeg"][0]) / 2 - bones["Hips"][0]
    for side, x in (("Left", 1), ("Right", -1)):
        # The legs rest apart.
        splay = np.arctan2(bones[side + "Leg"][2][0], -bones[side + "Leg"][2][1])
        own_markers = {
            "ASI": on("Hips", [0.12 * x, 0.072, 0.046]) + between,
            "PSI": on("Hips", [0.05 * x, 0.072, -0.134]) + between,
            "KNE": on(side + "Leg", [0.055 * x, 0, 0], splay),
            "KNM": on(side + "Leg", [-0.055 * x, 0, 0], splay),
            "ANK": bones[side + "Foot"][0] + on(side + "Leg", [0.04 * x, 0, 0], splay) - bones[side + "Leg"][0],
            "HEE": on(side + "Foot", [0, -0.03, -0.06], splay),
            "TOE": on(side + "Foot", [0, -0.03, 0.13], splay),
            "SHO": on(side + "Arm", [0, 0, 0]) + [0, 0.03, 0],
        }
        markers |= {side[0] + name: place for name, place in own_markers.items()}
    heading = ",".join(["time", *(f"{name}.{axis}" for name in markers for axis in "xyz")])
    rows = np.column_stack([np.arange(len(between)) * frame_time, *markers.values()])
    np.savetxt(table, rows, "%.6f", ",", header=heading, comments="")
    return table


def axes(up: Array, right: Array) -> Array:
    """For each frame, the columns forward, up and right."""
    forward = np.cross(up, right)
    return np.stack([it / np.linalg.norm(it, axis=1)[:, None] for it in (forward, up, np.cross(forward, up))], 2)


def build(at: dict[str, Array]) -> Any:
    """Each segment's frame is found in every frame, and what it carries is placed at its median there."""
    model, front = osim.Model(), (at["front_l"] + at["front_r"]) / 2
    right = at["front_r"] - at["front_l"]
    pelvis = axes(np.cross(right, front - (at["back_l"] + at["back_r"]) / 2), right)
    frames: dict[str, tuple[Array, Array]] = {"pelvis": (front, pelvis)}
    bodies: dict[str, Any] = {"ground": model.getGround()}

    def local(segment: str, points: Array) -> Any:
        origin, turn = frames[segment]
        return osim.Vec3(*np.nanmedian(np.einsum("fji,fj->fi", turn, points - origin), 0))

    def join(parent: str, child: str, motions: list[tuple[str, list[int]]], carries: list[str]) -> None:
        bodies[child] = osim.Body(child, 1.0, osim.Vec3(0), osim.Inertia(1))
        model.addBody(bodies[child])
        transform, spare = osim.SpatialTransform(), iter([[1, 0, 0], [0, 1, 0]][len(motions) - 1 :])
        for index in range(max(3, len(motions))):
            axis = transform.updTransformAxis(index)
            axis.setAxis(osim.Vec3(*(motions[index][1] if index < len(motions) else next(spare))))
            if index < len(motions):
                axis.append_coordinates(motions[index][0])
                axis.set_function(osim.LinearFunction())
        zero = osim.Vec3(0)
        place = zero if parent == "ground" else local(parent, frames[child][0])
        model.addJoint(
            osim.CustomJoint(f"to_{child}", bodies[parent], place, zero, bodies[child], zero, zero, transform)
        )
        for name in carries:
            model.addMarker(osim.Marker(name, bodies[child], local(child, at[name])))

    free = [
        ("yaw", [0, 1, 0]),
        ("list", [1, 0, 0]),
        ("tilt", [0, 0, 1]),
        ("x", [1, 0, 0]),
        ("y", [0, 1, 0]),
        ("z", [0, 0, 1]),
    ]
    join("ground", "pelvis", free, ["front_l", "front_r", "back_l", "back_r"])
    for side, out in (("l", -1), ("r", 1)):
        own = {name: at[f"{name}_{side}"] for name in NAMES}
        # Bell and Brand's hip, and an ankle 4 cm inside its marker.
        hip = front + pelvis @ np.array([-0.19, -0.3, 0.36 * out]) * np.nanmedian(np.linalg.norm(right, axis=1))
        knee, across = (own["knee"] + own["inner_knee"]) / 2, out * (own["knee"] - own["inner_knee"])
        ankle = own["ankle"] - out * 0.04 * across / np.linalg.norm(across, axis=1)[:, None]
        thigh, shank, foot = (f"{name}_{side}" for name in ("thigh", "shank", "foot"))
        frames[thigh], frames[shank] = (hip, axes(hip - knee, across)), (knee, axes(knee - ankle, across))
        frames[foot] = ankle, axes(np.cross(across, own["toe"] - own["heel"]), across)
        ball = [("hip_flexion", [0, 0, 1]), ("hip_adduction", [out, 0, 0]), ("hip_rotation", [0, out, 0])]
        joints = [
            ("pelvis", thigh, ball, ["knee", "inner_knee"]),
            (thigh, shank, [("knee_angle", [0, 0, -1])], ["ankle"]),
            (shank, foot, [("ankle_angle", [0, 0, 1]), ("subtalar_angle", [out, 0, 0])], ["heel", "toe"]),
        ]
        for parent, child, motions, carries in joints:
            join(
                parent, child, [(f"{name}_{side}", axis) for name, axis in motions], [f"{it}_{side}" for it in carries]
            )
    model.finalizeConnections()
    model.getCoordinateSet().get("yaw").setDefaultValue(Rotation.from_matrix(pelvis[0]).as_euler("YXZ")[0])
    for name, value in zip("xyz", front[0], strict=True):
        model.getCoordinateSet().get(name).setDefaultValue(value)
    return model


def solve(markers: dict[str, Array], times: Array, folder: Path) -> Any:
    rate, count = 1 / np.median(np.diff(times)), len(times)
    with (folder / "markers.trc").open("w") as file:
        file.write("PathFileType\t4\t(X/Y/Z)\tmarkers.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\t")
        file.write(
            f"OrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n{rate}\t{rate}\t{count}\t{len(markers)}\tm\t{rate}\t1\t{count}\n"
        )
        file.write("Frame#\tTime\t" + "\t\t\t".join(markers) + "\n\t\t")
        file.write("\t".join(f"{axis}{n + 1}" for n in range(len(markers)) for axis in "XYZ") + "\n\n")
        np.savetxt(
            file,
            np.column_stack([np.arange(count) + 1, times, *markers.values()]),
            ["%d"] + ["%.6f"] * (1 + 3 * len(markers)),
            "\t",
        )
    model, tool = build(markers), osim.InverseKinematicsTool()
    model.initSystem()
    tool.setModel(model)
    tool.setMarkerDataFileName(str(folder / "markers.trc"))
    tool.setOutputMotionFileName(str(folder / "theirs.mot"))
    tool.set_report_errors(False)
    tool.run()
    return osim.TimeSeriesTable(str(folder / "theirs.mot"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("markers", type=Path, nargs="+")
    arguments, worst = parser.parse_args(), 0.0
    osim.Logger.removeFileSink()
    osim.Logger.setLevelString("error")
    print("| File | Angle | Its range | Ours less its, on average | RMS about that |\n|---|---|--:|--:|--:|")
    for source in arguments.markers:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            file = marked(source, folder / "markers.csv") if source.suffix == ".bvh" else source.resolve()
            jobs = ["convert --layout none -o points.csv", "convert --layout none -o ours.trc", "angles -o ours.mot"]
            for job in jobs:
                subprocess.run([arguments.bin.resolve(), "-q", *job.split(), file], cwd=folder, check=True)
            table, ours = columns(folder / "points.csv"), osim.TimeSeriesTable(str(folder / "ours.mot"))
            times = np.array(table["time"], float)
            assert osim.TimeSeriesTableVec3(str(folder / "ours.trc")).getNumRows() == len(times)
            theirs = solve(read_markers(table), times - times[0], folder)
        for coordinate, angle in COMPARED.items():
            its = np.array([theirs.getDependentColumn(f"{coordinate}_{side}").to_numpy() for side in "lr"])
            own = [ours.getDependentColumn(side + angle).to_numpy() for side in ("Left", "Right")]
            apart = [np.interp(theirs.getIndependentColumn(), ours.getIndependentColumn(), it) for it in own] - its
            spread = float(np.sqrt(apart.var(1).mean()))
            print(f"| {source.name} | {angle} | {np.ptp(its):.0f} | {apart.mean():+.1f} | {spread:.1f} |")
            worst = max(worst, spread if angle.endswith(".flexion") else 0)
    return int(not worst < TOLERANCE_DEGREES)


if __name__ == "__main__":
    sys.exit(main())
