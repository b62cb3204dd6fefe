"""Lapse's recipe, for Spack 1.0 and later."""

from pathlib import Path

from spack.package import (  # type: ignore[import]
    EnvironmentModifications,
    depends_on,
    license,
    requires,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage  # type: ignore[import]


class Lapse(CMakePackage):  # type: ignore[misc]
    """Profiling sections for HPC codes, with Kokkos's plugin interface."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("cuda", default=False, description="Build the CUPTI and NVTX tools")
    variant("python", default=True, description="Build the Python package")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("cjson@1.7.13:")
    depends_on("cuda@12:", when="+cuda")
    depends_on("python@3.10:", when="+python", type=("build", "link", "run"))

    def cmake_args(self) -> list[str]:
        # What a variant leaves out must not be found on the machine instead.
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_Python3", self.spec.satisfies("~python")),
        ]
        if self.spec.satisfies("+cuda"):
            return [*arguments, self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix)]
        return arguments + [
            self.define(path, False) for path in ("CUPTI_LIBRARY", "NVTX_INCLUDE_DIR")
        ]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+python"):
            env.prepend_path("PYTHONPATH", self.prefix.lib.python)
