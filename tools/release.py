"""Builds the downloads into `dist`: an archive that needs nothing installed, and a Python wheel.

    python tools/release.py [--target x86_64-pc-windows-gnu] [--no-wheel]

Each has the tracker's models and the licences of all that is embedded, and the archive has the studio's page too. It needs
Rust, a C++ compiler and Node.js, and for the wheel `pip install maturin`.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE = re.compile(r"(licen[cs]e|copying|notice|ofl|unlicense)(?!.*\.(rs|py|c|h|js|toml)$)", re.IGNORECASE)
SHIPPED = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"]
CREDITS = """Posewright is under the MIT licence or the Apache License 2.0, at your option. It embeds what follows.

Google's MediaPipe models for the body, the hands and the face are under the Apache License 2.0, whose text is below.
Its own networks were fitted on motion from the CMU Graphics Lab (mocap.cs.cmu.edu, funded by NSF EIA-0196217) and from
ACCAD at The Ohio State University (CC BY 3.0), and on renderings of the VALID avatars (Do et al., MIT licence).
The source of each part is at crates.io or npmjs.com, under its name and version.
"""
Part = tuple[str, str, Path]


def output(*words: str | Path) -> str:
    return subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def crates(package: str, target: str) -> Iterator[Part]:
    """Each crate that is compiled into `package`, with its licence's name and its folder."""
    tree = output(
        "cargo", "tree", "--locked", "-p", package, "--target", target, "-e", "normal,no-proc-macro", "--prefix", "none"
    )
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target))[
        "packages"
    ]:
        if (crate["name"], f"v{crate['version']}") in used:
            yield (
                f"{crate['name']} {crate['version']}",
                crate["license"] or "see its text",
                Path(crate["manifest_path"]).parent,
            )


def page_packages(scratch: Path) -> Iterator[Part]:
    """What the studio's page is made of, without the bundler and its parts."""
    for name in ("package.json", "package-lock.json"):
        shutil.copy(ROOT / "crates/studio/web" / name, scratch)
    subprocess.run(
        [shutil.which("npm") or "npm", "ci", "--omit=dev", "--ignore-scripts", "--silent"], cwd=scratch, check=True
    )

    def manifest(folder: Path) -> Any:
        return json.loads((folder / "package.json").read_text(encoding="utf-8"))

    names = [name for name in manifest(scratch)["dependencies"] if name != "vite"]
    for name in names:
        package = manifest(folder := scratch / "node_modules" / name)
        names += [other for other in package.get("dependencies", {}) if other not in names and "@types/" not in other]
        yield f"{name} {package['version']}", package.get("license", "see its text"), folder


def licences(parts: list[Part]) -> str:
    """Every part with the name of its licence, and each different text once, under the parts that carry it."""
    texts = defaultdict(list, {(ROOT / "LICENSE-APACHE").read_text().strip(): ["MediaPipe's models"]})
    for name, _, folder in parts:
        for file in sorted(path for path in folder.rglob("*") if LICENCE.search(path.name) and path.is_file()):
            texts[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    listing = "".join(f"{name}: {licence}\n" for name, licence, _ in sorted(parts))
    return "\n".join(
        [CREDITS, listing, *(f"{'=' * 80}\n{', '.join(names)}\n\n{text}\n" for text, names in texts.items())]
    )


def main() -> None:
    host = output("rustc", "--print", "host-tuple").strip()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--target", default=host, help="Rust's name for the system [default: this one]")
    parser.add_argument("--no-wheel", action="store_true")
    arguments = parser.parse_args()
    target, dist = arguments.target, ROOT / "dist"
    if not shutil.which("npm") or os.environ.get("POSEWRIGHT_NO_PAGE") or os.environ.get("POSEWRIGHT_MODELS") == "none":
        sys.exit("a release needs its page and its models: install Node.js, and unset what leaves them out")
    cross = [] if target == host else ["--target", target]
    built = output("cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics", *cross)
    messages = [json.loads(line) for line in built.splitlines()]
    absences = [path for it in messages if "out_dir" in it for path in Path(it["out_dir"]).glob("*.absence")]
    if absence := "; ".join(filter(None, map(Path.read_text, absences))):
        sys.exit(f"the build is not whole: {absence}")
    program = next(it for it in messages if it.get("executable") and it["target"]["name"] == "posewright")
    version = program["package_id"].rpartition("@")[2]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / f"posewright-{version}-{target}"
        for file in output("git", "ls-files", "-z", *SHIPPED).split("\0")[:-1]:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, folder / file)
        shutil.copy(program["executable"], folder)
        parts = [*crates("posewright-cli", target), *page_packages(Path(scratch))]
        (folder / "LICENCES.txt").write_text(licences(parts), encoding="utf-8")
        print(
            shutil.make_archive(
                str(dist / folder.name), "zip" if "windows" in target else "gztar", scratch, folder.name
            )
        )
    if not arguments.no_wheel:
        (ROOT / "python/posewright/LICENCES.txt").write_text(
            licences([*crates("posewright-python", target)]), encoding="utf-8"
        )
        subprocess.run(
            [sys.executable, "-m", "maturin", "build", "--release", "--out", dist, *cross],
            cwd=ROOT / "python",
            check=True,
        )


if __name__ == "__main__":
    main()
