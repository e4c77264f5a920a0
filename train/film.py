"""Renders avatars and tracks them, to learn how the real tracker errs in each pose."""

import colorsys
from collections.abc import Iterator

import body
import cv2
import moderngl
import numpy as np
from avatar import TEXTURE_SIZE, Avatar
from body import Array, length, pelvis
from motion import Clip, perform, random_build
from tracker import CROP, SIDE, Tracker

# Frames of one shot, and how far apart in the clip: near enough to follow, and far enough to differ.
SHOT, STRIDE = 7, 10
VERTEX = """#version 330
uniform sampler2D bones; uniform mat4 lens; uniform vec3 tints[4];
in vec3 place; in vec3 normal; in vec2 uv; in vec4 joints; in vec4 weights; in float part;
out vec3 n; out vec2 at; out vec3 tint;
void main() {
  mat3x4 m = mat3x4(0);
  for (int k = 0; k < 4; k++) for (int r = 0; r < 3; r++) m[r] += weights[k] * texelFetch(bones, ivec2(r, joints[k]), 0);
  gl_Position = lens * vec4(vec4(place, 1) * m, 1); n = vec4(normal, 0) * m; at = uv; tint = tints[int(part)];
}"""
FRAGMENT = """#version 330
uniform sampler2D skin; uniform vec3 sun; uniform float ambient;
in vec3 n; in vec2 at; in vec3 tint; out vec4 colour;
void main() {
  vec3 c = texture(skin, at).rgb;
  colour = vec4((tint.x < 0 ? c : tint * (0.7 + 0.6 * c)) * (ambient + max(dot(normalize(n), sun), 0)), 1);
}"""
# Joints whose skin may be dyed: a top, sleeves and trousers.
GARMENTS = ("Spine", "Spine1", "Spine2", "Shoulder", "Arm"), ("ForeArm",), ("Hips", "UpLeg", "Leg")


class Stage:
    def __init__(self, avatars: list[Avatar], size: tuple[int, int] = (SIDE, SIDE)) -> None:
        gl = moderngl.create_context(standalone=True, backend="egl")
        gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.front_face = "cw"
        self.program = gl.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
        self.program["bones"] = 1
        self.target = gl.simple_framebuffer(size)
        self.target.use()
        self.bones = gl.texture((3, max(len(avatar.names) for avatar in avatars)), 4, dtype="f4")
        self.bones.use(1)
        self.skins = {}
        for avatar in avatars:
            names = [name.removeprefix("Left").removeprefix("Right") for name in avatar.names]
            parts = np.array([next((n for n, it in enumerate(GARMENTS) if name in it), 3) for name in names])
            part = parts[np.take_along_axis(avatar.joints, avatar.weights.argmax(1)[:, None], 1)]
            used, corners = np.unique(avatar.corners, return_inverse=True)
            table = np.hstack(
                [avatar.vertices, body.unit(avatar.normals), avatar.uv, avatar.joints, avatar.weights, part]
            )
            layout = "3f 3f 2f 4f 4f 1f", "place", "normal", "uv", "joints", "weights", "part"
            vertices, indices = gl.buffer(table[used].astype("f4")), gl.buffer(corners.astype("u4"))
            texture = gl.texture((TEXTURE_SIZE, TEXTURE_SIZE), 3, avatar.texture.tobytes())
            self.skins[avatar] = gl.vertex_array(self.program, [(vertices, *layout)], indices), texture

    def dress(self, rng: np.random.Generator) -> None:
        dyes = [colorsys.hsv_to_rgb(rng.random(), rng.random() ** 2, rng.uniform(0.08, 0.9)) for _ in range(2)]
        own = (-1.0, 0.0, 0.0)
        top, trousers = (dye if rng.random() < 0.6 else own for dye in dyes)
        self.program["tints"] = [top, top if rng.random() < 0.3 else own, trousers, own]
        self.program["sun"] = tuple(body.unit(rng.normal([0, -0.8, -0.6], 0.5)) * rng.uniform(0.3, 0.8))
        self.program["ambient"] = rng.uniform(0.35, 0.8)

    def draw(self, avatar: Avatar, turns: Array, places: Array, to_crop: Array) -> Array:
        """RGBA. The pose is in the camera's axes, and `to_crop` takes tangents to shares of the crop."""
        shifts = places - (turns @ avatar.rest[..., None])[..., 0]
        self.bones.write(np.dstack([turns, shifts]).astype("f4"), (0, 0, 3, len(turns)))
        lens = np.array([[*2 * to_crop[0], 0], [*2 * to_crop[1], 0], [0, 0, 1, -0.2], [0, 0, 1, 0]])
        self.program["lens"] = tuple(lens.T.ravel())
        mesh, texture = self.skins[avatar]
        texture.use(0)
        self.target.clear()
        mesh.render()
        return np.frombuffer(self.target.read(components=4), "u1").reshape(*self.target.size[::-1], 4)


def backdrop(rng: np.random.Generator) -> Array:
    """Blocks and lines of dull colours, as a room has."""
    picture = cv2.resize(rng.uniform(60, 220, (3, 3, 1)) + rng.normal(0, 12, (3, 3, 3)), (SIDE, SIDE))
    for _ in range(rng.integers(3, 25)):
        a, b = rng.integers(-60, SIDE + 60, (2, 2)).tolist()
        colour = (rng.uniform(20, 230) + rng.normal(0, 22, 3)).tolist()
        cv2.rectangle(picture, a, b, colour, int(rng.choice([-1, -1, 1, 3])))
    return np.asarray(picture.clip(0, 255), "u1")


def guide(points: Array) -> Array:
    """About where the tracker puts the hips and the body's extent, as complex tangents."""
    flat = (points[:, 0] + 1j * points[:, 1]) / points[:, 2]
    hips, up = flat[body.HIP].mean(), flat[body.SHOULDER].mean() - flat[body.HIP].mean()
    return np.array([hips, up / abs(up) * 1.05 * np.abs(flat - hips).max()])


def shoot(
    stage: Stage, tracker: Tracker, clip: Clip, middle: int, avatar: Avatar, rng: np.random.Generator
) -> Iterator[Array]:
    """For each tracked frame, a row a point: its true place, whether it was hidden, and all that the tracker gave."""
    frames = np.arange(max(middle - SHOT * STRIDE // 2, 0), len(clip.turns), STRIDE)[:SHOT]
    turns, places = perform(clip, frames, avatar, random_build(avatar, rng))
    points = avatar.points(turns, places)
    x, _, z = points[0, 6] - points[0, 7]
    is_close = rng.random() < 0.2
    yaw = np.pi - np.arctan2(z, x) + rng.normal(0, 0.5 if is_close else rng.choice([0.7, 3]))
    axes = body.camera_axes(yaw, rng.normal(0.08, 0.2), rng.normal(0, 0.03))
    distance = rng.uniform(0.9, 2.2) if is_close else np.exp(rng.uniform(np.log(1.8), np.log(7)))
    # In metres from the pelvis: the picture's left, top, right and bottom.
    edges = np.array([-9, -9, 9, 9.0])
    if is_close:
        edges = rng.uniform([-1.0, -1.2, 0.35, -0.35], [-0.35, -0.8, 1.0, 0.75])
    elif rng.random() < 0.2:
        edges = rng.uniform([-1.5, -1.4, 0.3, 0.6], [-0.3, -0.75, 1.5, 1.3])
    desk = rng.uniform(-0.15, 0.6) if rng.random() < 0.08 else 9
    stage.dress(rng)
    room, blur, grain = backdrop(rng), rng.uniform(0.3, 1.1), rng.uniform(0, 5)
    grid = np.stack(
        [*np.meshgrid(*[(np.arange(SIDE, dtype="f4") + 0.5) / SIDE - 0.5] * 2), np.ones((SIDE, SIDE), "f4")]
    )
    noise = rng.standard_normal((SIDE, SIDE, 3), "f4") * np.float32(grain)
    # Where the tracker's last crop lay from the guide. It carries over, as a crop does from frame to frame.
    shift, change = 0j, 1 + 0j
    for frame in range(len(frames)):
        origin = pelvis(points[frame]) - axes[2] * distance
        truth = (points[frame] - origin) @ axes.T
        if truth[:, 2].min() < 0.3:
            return
        hips, up = guide(truth)
        centre, across = hips + shift * up, 1j * up * change * CROP
        from_crop = np.array(
            [[across.real, -across.imag, centre.real], [across.imag, across.real, centre.imag], [0, 0, 1]]
        )
        drawn = stage.draw(avatar, axes @ turns[frame], (places[frame] - origin) @ axes.T, np.linalg.inv(from_crop))
        x, y = np.tensordot((from_crop[:2] * distance).astype("f4"), grid, 1)
        picture = room.copy()
        cv2.copyTo(cv2.cvtColor(drawn, cv2.COLOR_RGBA2RGB), drawn[..., 3] & (y < desk) * np.uint8(255), picture)
        crop = ((cv2.GaussianBlur(picture, (3, 3), blur) + noise) / 255).clip(0, 1)
        if x.min() < edges[0] or y.min() < edges[1] or x.max() > edges[2] or y.max() > edges[3]:
            # MediaPipe carries a picture's edge on outwards.
            inside = np.stack([x.clip(*edges[::2]), y.clip(*edges[1::2]), grid[2] * distance], -1).astype("f4")
            back = inside @ (np.linalg.inv(from_crop)[:2].T * SIDE / distance).astype("f4") + np.float32(SIDE / 2 - 0.5)
            crop = cv2.remap(crop, back[..., 0], back[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        seen = tracker(crop)
        if seen.presence < 0.5:
            shift, change = 0j, 1 + 0j
            continue
        image = centre + across * (seen.image[:, 0] + 1j * seen.image[:, 1])
        shift, change = (image[33] - hips) / up, (image[34] - image[33]) / up
        world = across / abs(across) * (seen.world[:, 0] + 1j * seen.world[:, 1])
        flat = truth[:, :2] / truth[:, 2:] * distance
        hidden = ((flat < edges[:2]) | (flat > np.minimum(edges[2:], [9, desk]))).any(1)
        parts = [image.real[:33], image.imag[:33], seen.image[:33, 2] * abs(across), world.real, world.imag]
        given = np.stack([*parts, seen.world[:, 2], seen.visibility], 1)[body.MEDIAPIPE]
        # A shot's first crop was not the tracker's own choice, which matters where the hips are out of sight.
        if (frame > 0 or not hidden.any()) and length(given[:, :2] * distance - flat)[~hidden].sum() < 0.4 * len(flat):
            yield np.c_[truth / body.size(truth), hidden, given].astype("f4")
