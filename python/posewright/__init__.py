"""Turns cheap motion capture into finished character animation.

    posewright.repair(posewright.load("take.csv")).save("take.bvh")

Lengths are in metres, times in seconds and angles in degrees. Space is right-handed with Y up, and a body at rest faces
+Z. Quaternions are x, y, z, w. Only the names in `__all__` are public.
"""

from . import _native
from ._angles import Angles, Gait, angles
from ._blend import Blended, BlendOptions, Candidate, Cycle, Outcome, Registration, Transition, blend, cycle, transition
from ._check import Fault, Findings, check
from ._errors import (
    InputError,
    MissingFileError,
    MotionError,
    MotionWarning,
    NoBodyError,
    Note,
    OutputError,
    PosewrightError,
    UsageError,
)
from ._face import face
from ._files import layouts, load, load_character, load_clip, load_people, load_take, preview, track
from ._frequency import Curve, Spectrum, filter, spectrum
from ._hand import Features, HandOptions, HandTracks, load_hand
from ._library import Hit, Library, Prior, build_library, fit_prior, load_library, load_prior
from ._live import LivePose, LiveRepairer
from ._motion import Clip, Motion, Take
from ._options import ReadOptions, RepairOptions, Selection, SolveOptions
from ._picture import Picture
from ._project import Project, load_project
from ._puppet import LivePuppet, Performance, Puppet, PuppetPose, load_puppet
from ._repair import Repaired, Report, Run, View, repair, repair_together, solve, solve_together
from ._scale import Scaled, retarget, scale, scaling_laws
from ._shot import ClipSet, Join, JoinOptions, Shot, layer, pack, sequence, steer
from ._skeleton import Character, Skeleton
from ._study import Study, StudyAnalysis, analyze_study, new_study
from ._warp import Amplify, Offset, Pose, Reach, Release, Residual, Retime, Warped, warp

__version__: str = _native.VERSION
__all__ = [
    "Amplify",
    "Angles",
    "BlendOptions",
    "Blended",
    "Candidate",
    "Character",
    "Clip",
    "ClipSet",
    "Curve",
    "Cycle",
    "Fault",
    "Features",
    "Findings",
    "Gait",
    "HandOptions",
    "HandTracks",
    "Hit",
    "InputError",
    "Join",
    "JoinOptions",
    "Library",
    "LivePose",
    "LivePuppet",
    "LiveRepairer",
    "MissingFileError",
    "Motion",
    "MotionError",
    "MotionWarning",
    "NoBodyError",
    "Note",
    "Offset",
    "Outcome",
    "OutputError",
    "Performance",
    "Picture",
    "Pose",
    "PosewrightError",
    "Prior",
    "Project",
    "Puppet",
    "PuppetPose",
    "Reach",
    "ReadOptions",
    "Registration",
    "Release",
    "RepairOptions",
    "Repaired",
    "Report",
    "Residual",
    "Retime",
    "Run",
    "Scaled",
    "Selection",
    "Shot",
    "Skeleton",
    "SolveOptions",
    "Spectrum",
    "Study",
    "StudyAnalysis",
    "Take",
    "Transition",
    "UsageError",
    "View",
    "Warped",
    "analyze_study",
    "angles",
    "blend",
    "build_library",
    "check",
    "cycle",
    "face",
    "filter",
    "fit_prior",
    "layer",
    "layouts",
    "load",
    "load_character",
    "load_clip",
    "load_hand",
    "load_library",
    "load_people",
    "load_prior",
    "load_project",
    "load_puppet",
    "load_take",
    "new_study",
    "pack",
    "preview",
    "repair",
    "repair_together",
    "retarget",
    "scale",
    "scaling_laws",
    "sequence",
    "solve",
    "solve_together",
    "spectrum",
    "steer",
    "track",
    "transition",
    "warp",
]

# Pickles and tracebacks then name the package, and not a private module that may move.
for _name in __all__:
    globals()[_name].__module__ = __name__
