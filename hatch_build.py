"""Compiles the C core with the system's compiler or, if that fails, with ziglang from PyPI.

Run as a script, it compiles again in place. `CC` chooses the compiler, and `CFLAGS` adds options.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

ROOT = Path(__file__).parent
BUILT = Path("semantic_db", "kernels", "built")
# Fusing a product with a sum would round scores differently from one machine to the next.
FLAGS = ["-std=c11", "-O3", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno"]
# Every x86 processor that numpy runs on can count bits.
FLAGS += ["-mpopcnt"] * (platform.machine().lower() in ("x86_64", "amd64"))
# Without -mcpu, zig tunes for this very processor, and a copied wheel could crash.
ZIG = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-s"]


def compile_core(compiler: list[str], folder: Path) -> None:
    """The header goes beside the library, so that Python reads the one that it was built from."""
    sources = sorted(map(str, (ROOT / "core").glob("*.c")))
    options = [*FLAGS, *shlex.split(os.environ.get("CFLAGS", ""))]
    with TemporaryDirectory() as scratch:
        library = Path(scratch, "core.so")
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), scratch)
        command = [*compiler, *options, *sources, "-o", str(library), "-lm"]
        subprocess.run(command, check=True, env=os.environ | caches)
        # Writing into the old library would crash a console that has it loaded.
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        for made in (library, ROOT / "core" / "core.h"):
            shutil.copy(made, folder)


def system_compiler() -> list[str] | None:
    """It is tried on the real thing: a `cc` may lack its headers, or only offer to install one."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with TemporaryDirectory() as scratch:
        try:
            compile_core(compiler, Path(scratch))
        except (OSError, subprocess.CalledProcessError):
            return None
    return compiler


class CoreHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if system_compiler() else ["ziglang"]

    def initialize(self, version: str, build_data: dict) -> None:
        compile_core(system_compiler() or ZIG, ROOT / BUILT)
        build_data["artifacts"].append(f"{BUILT.as_posix()}/*")
        # The core uses no Python headers, so one wheel serves every version of Python.
        # On a Mac, Python may be for two processors and an old system, which the core is not.
        system = next(platform_tags()) if sys.platform == "darwin" else sysconfig.get_platform()
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{system.replace('-', '_').replace('.', '_')}"


if __name__ == "__main__":
    compile_core(shlex.split(os.environ.get("CC") or "cc"), ROOT / BUILT)
