"""Reads series with VTK: `pile` must fall, the drum of `ragdolls` turn, and `triaxial` be pressed.

Usage: read_back.py PILE_FOLDER BODIES STEPS RAGDOLLS_FOLDER TRIAXIAL_FOLDER
       read_back.py --ranks HEAP_FOLDER BODIES STEPS
"""

import math
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

GRAVITY = 9.81


def read_series(path: Path) -> list[tuple[float, vtkPolyData]]:
    frames = []
    for entry in ElementTree.parse(path).iter("DataSet"):
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(path.parent / entry.attrib["file"]))
        reader.Update()
        frames.append((float(entry.attrib["timestep"]), reader.GetOutput()))
    return frames


def check_frame(time: float, frame: vtkPolyData, first: vtkPolyData, bodies: int) -> None:
    assert frame.GetNumberOfPoints() == frame.GetNumberOfVerts() == bodies
    arrays = frame.GetPointData()
    assert len({arrays.GetArray("id").GetValue(i) for i in range(bodies)}) == bodies
    for i in range(bodies):
        fallen = first.GetPoint(i)[1] - frame.GetPoint(i)[1]
        assert math.isclose(fallen, GRAVITY * time**2 / 2, abs_tol=0.004)
        assert math.dist(arrays.GetArray("velocity").GetTuple(i), (0, -GRAVITY * time, 0)) < 1e-4
        assert all(0.19 < size < 0.501 for size in arrays.GetArray("size").GetTuple(i))
        # The pile's rotations have their scalar as their largest part, and VTK wants it first.
        turn = arrays.GetArray("orientation").GetTuple(i)
        assert math.isclose(math.hypot(*turn), 1, abs_tol=1e-5)
        assert turn[0] == max(turn)


def check_bodies(folder: Path, bodies: int, steps: int) -> None:
    frames = read_series(folder / "pile.pvd")
    assert [round(time * 60, 3) for time, _ in frames] == list(range(steps + 1))
    for time, frame in frames:
        check_frame(time, frame, frames[0][1], bodies)


def check_drum(folder: Path) -> None:
    frames = read_series(folder / "scenery" / "scenery.pvd")
    first, last = frames[0][1], frames[-1][1]
    assert first.GetNumberOfPoints() == 3 * last.GetNumberOfPolys() > 0
    assert math.dist(first.GetPoint(0), last.GetPoint(0)) > 0.1
    assert math.isclose(math.hypot(*first.GetPoint(0)), math.hypot(*last.GetPoint(0)), rel_tol=1e-4)


def check_stress(folder: Path) -> None:
    frame = read_series(folder / "triaxial.pvd")[-1][1]
    arrays = frame.GetPointData()
    sizes = [arrays.GetArray("size").GetTuple(i) for i in range(frame.GetNumberOfPoints())]
    # The platens are the only bodies that are not round.
    grains = {i: size[0] for i, size in enumerate(sizes) if max(size) < 1.1 * min(size)}
    sides = [max(frame.GetPoint(i)[k] + d / 2 for i, d in grains.items()) for k in range(3)]
    # Smooth platens set the normal stresses. Shear is left to chance, which is 1 / sqrt(N).
    for k, expected in enumerate([-1e5, -1e5, -1e5, 0, 0, 0]):
        stresses = arrays.GetArray("stress")
        virial = sum(stresses.GetTuple(i)[k] * math.pi / 6 * d**3 for i, d in grains.items())
        assert math.isclose(virial / math.prod(sides), expected, abs_tol=3e3 if expected else 1e4)
    # Balls need four contacts each to stand with friction, and six without.
    contacts = sum(arrays.GetArray("coordination").GetValue(i) for i in grains)
    assert 4 < contacts / len(grains) < 6.5


def check_pieces(folder: Path, bodies: int, steps: int) -> None:
    """The ranks' pieces of each frame hold every body once."""
    pieces = read_series(folder / "heap.pvd")
    for step in range(steps + 1):
        arrays = [piece.GetPointData() for time, piece in pieces if round(time * 60) == step]
        columns = [array.GetArray("id") for array in arrays]
        ids = [column.GetValue(i) for column in columns for i in range(column.GetNumberOfValues())]
        assert len(columns) > 1 and sorted(ids) == list(range(bodies))


if __name__ == "__main__" and sys.argv[1] == "--ranks":
    check_pieces(Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
elif __name__ == "__main__":
    check_bodies(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
    check_drum(Path(sys.argv[4]))
    check_stress(Path(sys.argv[5]))
