"""Build the plugin from source, and install it in OmegaT or store it in the Python package."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from segscore_cli.omegat import PACKAGED_JAR, get_plugin_path

SOURCE_DIRECTORY = Path(__file__).parent / "src"
DEBIAN_JAR = Path("/usr/share/omegat/OmegaT.jar")
MANIFEST = """\
Manifest-Version: 1.0
OmegaT-Plugins: segscore.omegat.Plugin
Plugin-Name: Segscore
Plugin-Description: Quality scores and highlights while you translate
"""


class BuildError(Exception):
    pass


def compute_source_digest(source_directory: Path, manifest: str) -> bytes:
    """Return the digest that a jar's comment holds, by which a test detects a stale jar."""
    files = sorted(source_directory.rglob("*.java"), key=Path.as_posix)
    text = "".join([manifest, *(file.read_text("utf-8") for file in files)])
    return hashlib.sha256(text.encode()).hexdigest().encode()


def build_jar(omegat_jar: Path, source_directory: Path, manifest: str, output_jar: Path) -> None:
    if not omegat_jar.is_file():
        raise BuildError(f"{omegat_jar} is not a file: name your OmegaT.jar with --omegat")
    if not (javac := shutil.which("javac")):
        raise BuildError("javac is not on the PATH: install a JDK, version 9 or later")
    with tempfile.TemporaryDirectory() as class_directory:
        options = ["--release", "8", "-encoding", "UTF-8", "-proc:none", "-Xlint:-options"]
        options += ["-cp", str(omegat_jar), "-d", class_directory]
        if subprocess.run([javac, *options, *sorted(source_directory.rglob("*.java"))]).returncode:
            raise BuildError(f"the plugin does not compile against {omegat_jar}")
        members = {"META-INF/MANIFEST.MF": manifest.encode()} | {
            path.relative_to(class_directory).as_posix(): path.read_bytes()
            for path in sorted(Path(class_directory).rglob("*.class"))
        }
    output_jar.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output_jar, "w") as archive:
        archive.comment = compute_source_digest(source_directory, manifest)
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so equal sources give an equal jar.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--omegat", type=Path, default=DEBIAN_JAR, help="your OmegaT.jar")
    parser.add_argument("--config-dir", type=Path, help="OmegaT's settings directory")
    parser.add_argument(
        "--package", action="store_true", help="update the jar of `segscore omegat install`"
    )
    arguments = parser.parse_args()
    jar = PACKAGED_JAR if arguments.package else get_plugin_path(arguments.config_dir)
    try:
        build_jar(arguments.omegat, SOURCE_DIRECTORY, MANIFEST, jar)
    except (BuildError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {jar}. Restart OmegaT to load a new version.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
