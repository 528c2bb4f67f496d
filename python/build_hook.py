"""Has hatchling put the Go library and the command into the wheel. It needs Go and a C compiler.

To build for another system, set GOOS, GOARCH and CC, and name the wheel's platform in VKANN_WHEEL_PLATFORM, as tools/wheel.sh does.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class GoBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("Building vkann needs Go (https://go.dev/dl) and a C compiler. A wheel from `make wheel` needs neither.")
        self.staging = tempfile.TemporaryDirectory()
        folder = Path(self.staging.name)
        system, processor, host_system, host_processor = self.go("env", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH").decode().split()
        library = folder / ("libvkann" + {"windows": ".dll", "darwin": ".dylib"}.get(system, ".so"))
        command = folder / ("vkann.exe" if system == "windows" else "vkann")
        licences = folder / "THIRD-PARTY.txt"

        # Both are position-independent, so Go compiles their packages once.
        build = "build", "-trimpath", "-ldflags=-s -w -linkmode=external -extldflags=-s"
        self.go(*build, "-buildmode=c-shared", "-o", str(library), "./cmd/libvkann", CGO_ENABLED="1")
        self.go(*build, "-buildmode=pie", "-o", str(command), "./cmd/vkann", CGO_ENABLED="1")
        on_host = {"GOOS": host_system, "GOARCH": host_processor, "CGO_ENABLED": "0"}
        licences.write_bytes(self.go("run", "./tools/dist", "-licences", f"{system}/{processor}", **on_host))

        if version == "editable":
            shutil.move(library, Path(self.root, "python", "vkann", library.name))
        else:
            build_data["force_include"][str(library)] = f"vkann/{library.name}"
        build_data["shared_scripts"][str(command)] = command.name
        build_data["extra_metadata"][str(licences)] = licences.name
        # This machine's compiler links its own C library, so the wheel can promise no other system.
        own_platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data["tag"], build_data["pure_python"] = "py3-none-" + os.environ.get("VKANN_WHEEL_PLATFORM", own_platform), False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()

    def go(self, *arguments: str, **variables: str) -> bytes:
        return subprocess.run(["go", *arguments], cwd=self.root, env=os.environ | variables, check=True, stdout=subprocess.PIPE).stdout
