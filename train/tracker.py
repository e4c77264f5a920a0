"""MediaPipe's full landmark model on a crop, as its own graph reads the outputs."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from body import Array
from scipy.special import expit

SIDE = 256
# The crop's side, over the distance from the hips to the point that the model gives for the body's extent.
CROP = 2.5


@dataclass
class Sighting:
    """In the crop's axes. `image` is in shares of its side from its middle, and ends with the hips and the extent."""

    image: Array
    world: Array
    visibility: Array
    presence: float


def without_segmentation(model: bytes) -> bytes:
    whole = schema.ModelT.InitFromPackedBuf(model, 0)
    graph = whole.subgraphs[0]
    graph.outputs = [tensor for tensor in graph.outputs if graph.tensors[tensor].shape[1] != SIDE]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed & set(operator.outputs):
            needed |= set(operator.inputs)
            kept.append(operator)
    graph.operators, whole.signatureDefs = kept[::-1], None
    builder = flatbuffers.Builder()
    builder.Finish(whole.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Tracker:
    def __init__(self) -> None:
        package = find_spec("mediapipe")
        assert package and package.origin, "install train/requirements.txt"
        model = Path(package.origin).with_name("modules") / "pose_landmark/pose_landmark_full.tflite"
        self.runtime = Interpreter(model_content=without_segmentation(model.read_bytes()), num_threads=1)
        self.runtime.allocate_tensors()
        self.outputs = {int(np.prod(it["shape"])): it["index"] for it in self.runtime.get_output_details()}

    def __call__(self, crop: Array) -> Sighting:
        self.runtime.set_tensor(self.runtime.get_input_details()[0]["index"], crop[None])
        self.runtime.invoke()
        marks, flag, heat, world = (self.runtime.get_tensor(self.outputs[n])[0] for n in (195, 1, 64 * 64 * 39, 117))
        marks = marks.reshape(39, 5)
        image = marks[:35, :3] / SIDE
        for point, (x, y) in enumerate((image[:, :2] * 64).astype(int)):
            if 0 <= x < 64 and 0 <= y < 64:
                rows, columns = np.arange(max(y - 3, 0), min(y + 4, 64)), np.arange(max(x - 3, 0), min(x + 4, 64))
                near = expit(heat[rows[:, None], columns, point])
                if near.max() >= 0.5:
                    image[point, :2] = np.array([near.sum(0) @ columns, near.sum(1) @ rows]) / near.sum() / 64
        return Sighting(image - [0.5, 0.5, 0], world.reshape(39, 3)[:33], expit(marks[:33, 3]), float(flag[0]))
