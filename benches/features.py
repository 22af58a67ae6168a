#!/usr/bin/env python3
"""Whole commands, from start to exit, on small and large inputs that it makes: time and peak memory.

Each is the median of three runs. Needs `pip install -r benches/requirements.txt`, and a display for
the window: `xvfb-run -s "-screen 0 2560x1440x24" benches/features.py` gives it one.
"""
import json
import os
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from program import ROOT, dissolve


def sphere(path: Path, rings: int) -> None:
    """A bumpy sphere of 2 × rings² triangles, as GLB."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, rings + 1), np.linspace(0, np.pi, rings + 1))
    radius = 1 + 0.05 * np.sin(9 * u) * np.sin(9 * v)
    points = (np.stack([np.sin(v) * np.cos(u), np.cos(v), np.sin(v) * np.sin(u)], -1) * radius[..., None]).astype("<f4")
    corner = (np.arange(rings)[:, None] * (rings + 1) + np.arange(rings)).reshape(-1, 1)
    indices = (corner + np.array([0, 1, rings + 1, 1, rings + 2, rings + 1])).astype("<u4")
    bounds = {"min": points.min((0, 1)).tolist(), "max": points.max((0, 1)).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": points.nbytes + indices.nbytes}],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": indices.nbytes},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": points.size // 3, **bounds},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.size},
        ],
    }
    text = json.dumps(document).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", points.tobytes() + indices.tobytes())]
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)


def measure_once(command: list[str | Path], folder: Path) -> tuple[float, float]:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(program: Path, options: str, folder: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    seconds, megabytes = zip(*(measure_once([program, *options.split()], folder) for _ in range(3)), strict=True)
    return statistics.median(seconds), statistics.median(megabytes)


def make_inputs(folder: Path) -> None:
    sphere(folder / "100k-triangles.glb", 224)
    sphere(folder / "1m-triangles.glb", 708)
    for side in (256, 2590, 8192):
        Image.open(ROOT / "assets/shield.png").resize((side, side)).save(folder / f"{side}.png", compress_level=1)


def main() -> None:
    program = dissolve()
    stills = ["", "--glow 0", "--msaa 1", "--look whiteout", "--look rim", "256.png", "2590.png", "8192.png"]
    stills += ["256.png --noise 8192.png --noise-channel a", "100k-triangles.glb", "1m-triangles.glb"]
    animations = ["-o a.gif", "-o a.apng", "-o frames/%03d.png", "--sheet 8 -o a.png", "--duration 20 -o a.gif"]
    animations += ["--technique discard -o a.gif", "2590.png -o a.gif", "1m-triangles.glb -o a.gif"]
    windows = ["", "--no-panel", "--technique auto", "--glow 0", "--msaa 1", "--look whiteout", "--look rim"]
    windows += ["--size 1920x1080", "256.png", "8192.png", "100k-triangles.glb", "1m-triangles.glb --technique auto"]
    print("| `dissolve render` | seconds | peak MB |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, since a child's peak memory starts from its parent's.
        if os.fork() == 0:
            make_inputs(Path(scratch))
            os._exit(0)
        os.wait()
        for options in [f"{still} -o a.png".strip() for still in stills] + animations:
            seconds, megabytes = measure(program, f"render {options}", Path(scratch))
            print(f"| `{options}` | {seconds:.2f} | {megabytes:.0f} |", flush=True)
        print("\n| `dissolve` | one frame, s | each further frame, ms |\n| --- | --- | --- |")
        for options in windows:
            one, many = (measure(program, f"{options} --frames {count}", Path(scratch))[0] for count in (1, 101))
            print(f"| {f'`{options}`' if options else 'no options'} | {one:.2f} | {10 * (many - one):.0f} |", flush=True)


if __name__ == "__main__":
    main()
