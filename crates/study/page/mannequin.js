// Draws the wooden mannequin and its shadow with WebGL 2.

import { DISTANCE, ELEVATION, FILL, VERTEX } from "./drawing.js";

/** @typedef {import("./drawing.js").Drawing} Drawing */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 bones;
layout(location = 4) in vec4 weights;
// A row for each bone: its place at rest, its place, its turn.
uniform highp sampler2D pose;
uniform float view;
uniform bool isShadow;
out vec3 facing;
out vec2 grain;

vec3 turned(vec4 turn, vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
vec4 cell(int column, float bone) { return texelFetch(pose, ivec2(column, int(bone)), 0); }

void main() {
  vec3 at = vec3(0.0);
  facing = vec3(0.0);
  for (int i = 0; i < 4; i++) {
    vec4 turn = cell(2, bones[i]);
    at += weights[i] * (turned(turn, position - cell(0, bones[i]).xyz) + cell(1, bones[i]).xyz);
    facing += weights[i] * turned(turn, normal);
  }
  if (isShadow) at = vec3(at.x + 0.25 * at.y, 0.0, at.z - 0.45 * at.y);
  at.y -= view / 2.0;
  float up = at.y * cos(${ELEVATION}) - at.z * sin(${ELEVATION});
  float far = 1.0 - (at.y * sin(${ELEVATION}) + at.z * cos(${ELEVATION})) / float(${DISTANCE});
  gl_Position = vec4(vec2(at.x, up) * 2.0 * ${FILL} / view, far - 0.8, far);
  grain = uv;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D wood;
uniform vec3 colour;
uniform bool isShadow;
in vec3 facing;
in vec2 grain;
out vec4 pixel;

void main() {
  vec3 normal = normalize(facing);
  float light = 0.24 + 0.1 * normal.y + 0.8 * max(dot(normal, normalize(vec3(-0.4, 0.6, 0.7))), 0.0);
  vec3 lit = pow(texture(wood, grain).rgb, vec3(2.2)) * colour * light;
  pixel = vec4(isShadow ? vec3(0.13, 0.14, 0.16) : pow(lit, vec3(1.0 / 2.2)), 1.0);
}`;

/** The sizes of a vertex's attributes, in the order of their locations. */
const ATTRIBUTES = [3, 3, 2, 4, 4];

/** @param {WebGL2RenderingContext} gl */
function link(gl) {
  const program = gl.createProgram();
  for (const kind of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
    const shader = gl.createShader(kind);
    if (!shader) break;
    gl.shaderSource(shader, kind === gl.VERTEX_SHADER ? VERTEX_SHADER : FRAGMENT_SHADER);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`This browser cannot draw the figure. Try another. ${gl.getProgramInfoLog(program)}`);
  }
  gl.useProgram(program);
  return program;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {import("./drawing.js").Mesh} mesh
 */
function upload(gl, mesh) {
  const [shape, texture] = [gl.createVertexArray(), gl.createTexture()];
  const buffers = [gl.createBuffer(), gl.createBuffer()];
  gl.bindVertexArray(shape);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffers[0]);
  gl.bufferData(gl.ARRAY_BUFFER, mesh.vertices, gl.STATIC_DRAW);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffers[1]);
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, mesh.triangles, gl.STATIC_DRAW);
  let offset = 0;
  ATTRIBUTES.forEach((size, location) => {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, VERTEX * 4, offset);
    offset += size * 4;
  });
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, mesh.width, mesh.height, 0, gl.RGBA, gl.UNSIGNED_BYTE, mesh.pixels);
  gl.generateMipmap(gl.TEXTURE_2D);
  return {
    /** @param {WebGLUniformLocation | null} colour */
    draw(colour) {
      gl.bindVertexArray(shape);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.uniform3fv(colour, mesh.colour);
      gl.drawElements(gl.TRIANGLES, mesh.triangles.length, gl.UNSIGNED_INT, 0);
    },
    free() {
      gl.deleteVertexArray(shape);
      gl.deleteTexture(texture);
      buffers.forEach((buffer) => gl.deleteBuffer(buffer));
    },
  };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Drawing} drawing
 * @param {Float32Array} pose
 */
function uploadPose(gl, { bones, rest }, pose) {
  const rows = new Float32Array(bones * 12);
  for (let bone = 0; bone < bones; bone++) {
    rows.set(rest.subarray(bone * 3, bone * 3 + 3), bone * 12);
    rows.set(pose.subarray(bone * 7, bone * 7 + 3), bone * 12 + 4);
    rows.set(pose.subarray(bone * 7 + 3, bone * 7 + 7), bone * 12 + 8);
  }
  gl.activeTexture(gl.TEXTURE1);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 3, bones, 0, gl.RGBA, gl.FLOAT, rows);
  gl.activeTexture(gl.TEXTURE0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} view
 * @returns {import("./stage.js").Painter}
 */
export function mannequinPainter(canvas, view) {
  const gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) throw new Error("This study needs WebGL 2, which this browser does not offer. Try another.");
  // Nobody must answer about an empty picture. A reload comes back to the same trial.
  canvas.addEventListener("webglcontextlost", () => location.reload());
  const program = link(gl);
  const uniform = (/** @type {string} */ name) => gl.getUniformLocation(program, name);
  const [colour, isShadow] = [uniform("colour"), uniform("isShadow")];
  gl.uniform1f(uniform("view"), view);
  gl.uniform1i(uniform("pose"), 1);
  gl.activeTexture(gl.TEXTURE1);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.activeTexture(gl.TEXTURE0);
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(0.21, 0.225, 0.255, 1);

  /** @type {Drawing | null} */
  let loaded = null;
  /** @type {ReturnType<typeof upload>[]} */
  let parts = [];
  return (drawing, pose) => {
    gl.viewport(0, 0, canvas.width, canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (!drawing) return;
    if (drawing !== loaded) {
      parts.forEach((part) => part.free());
      [loaded, parts] = [drawing, drawing.meshes.map((mesh) => upload(gl, mesh))];
    }
    uploadPose(gl, drawing, pose);
    for (const pass of [1, 0]) {
      gl.clear(gl.DEPTH_BUFFER_BIT);
      gl.uniform1i(isShadow, pass);
      parts.forEach((part) => part.draw(colour));
    }
  };
}
