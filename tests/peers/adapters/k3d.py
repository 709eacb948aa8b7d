"""k3d, through the k3d-bench program and the command line, as `cargo build --release` makes them."""

import os
from pathlib import Path

import numpy as np

import scene
from harness import Job, Measured, case, self_timed, whole_process

TARGET = Path(os.environ.get("CARGO_TARGET_DIR") or Path(__file__).parents[3] / "target")
PROGRAMS = TARGET / "release"


def arrays(job: Job, index: int = 0) -> Path:
    """The input as bare arrays, in the layout that k3d-bench reads."""
    mesh, path = job.mesh(index), job.out / ("input.second" if index else "input.arrays")
    counts = np.array([len(mesh.points), len(mesh.sizes)])
    parts = [counts.astype("u4"), mesh.points.astype("f4"), mesh.sizes.astype("u4"), mesh.corners.astype("u4")]
    path.write_bytes(b"".join(part.tobytes() for part in parts))
    return path


@case("load-obj")
@case("load-ply")
@case("load-stl")
@case("save-obj")
@case("subdivide")
@case("subdivide-edit")
@case("deform")
@case("normals")
@case("triangulate")
@case("extrude")
@case("weld")
@case("boolean")
@case("decimate")
@case("frame-dense")
@case("frame-dense", "two-sided")
@case("frame-dense", "interactive")
@case("frame-wire")
@case("frame-wire", "two-sided")
@case("frame-wire", "interactive")
@case("frame-objects")
@case("frame-objects", "two-sided")
@case("frame-objects", "interactive")
@case("frame-edit")
@case("frame-points")
@case("frame-points", "interactive")
@case("pick-face")
@case("pick-box")
def bench(job: Job) -> Measured:
    source = job.files[0] if job.row.startswith("load") else arrays(job)
    if job.row == "boolean":
        arrays(job, 1)
    result = self_timed(PROGRAMS / "k3d-bench", job.row, job.variant, source, job.out)
    if job.row.startswith("frame"):
        result.check |= scene.image_check(job.out / "frame.png")
    elif job.row == "save-obj":
        result.check |= scene.obj_check(job.out / "saved.obj")
    elif job.row == "decimate":
        facets = np.fromfile(job.out / "decimated.stl", np.dtype("(3,)f4, (3,3)f4, u2"), offset=84)["f1"]
        result.check |= scene.decimate_check(facets.reshape(-1, 3), np.arange(3 * len(facets)).reshape(-1, 3), job.seed)
    return result


@case("first-image")
def first_image(job: Job) -> Measured:
    png, eye = job.out / "frame.png", ",".join(map(str, scene.eye(job.row, 0)))
    view = ["--eye", eye, "--target", "0,0,0", "--samples", 1, "--background", "0,0,0", "--painter", "FacePainter"]
    return whole_process(lambda: scene.image_check(png), PROGRAMS / "k3d", "render", job.files[0], "-o", png, *view)
