"""Where the benchmarks find the program."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def dissolve() -> Path:
    """The binary that DISSOLVE names, or else a fresh release build."""
    if "DISSOLVE" in os.environ:
        return Path(os.environ["DISSOLVE"])
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target/release/dissolve"
