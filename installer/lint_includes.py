"""Fails on an include that points up a layer, from one feature of the window to another, or round a cycle of folders.

It takes the checkout's folder, and reads every C++ file of the product. docs/architecture.md describes the layers.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

FEATURES = "ui/<feature>"

# From the bottom up. A file may include its own layer and those before it.
LAYERS = (
    "model",
    "runtime/platform",
    "runtime/values",
    "runtime/query",
    "runtime/connectors",
    "runtime/languages",
    "runtime/load",
    "ui/kit",
    "ui/document",
    FEATURES,
    "ui/shell",
    "app",
    "tests",
)

PROJECT_FOLDERS = sorted({layer.partition("/")[0] for layer in LAYERS})
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<((?:' + "|".join(PROJECT_FOLDERS) + r")/[^>]+)>)")
GENERATED = re.compile(r"[\w.]+\.moc|moc_\w+\.cpp")


@dataclass(frozen=True)
class Include:
    source: PurePosixPath
    line: int
    header: PurePosixPath

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def layer_of(file: PurePosixPath) -> str | None:
    for layer in LAYERS:
        if file.is_relative_to(layer):
            return layer
    return FEATURES if file.parts[0] == "ui" and len(file.parts) > 2 else None


def includes_in(root: Path, source: PurePosixPath) -> Iterator[Include]:
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        if (match := INCLUDE.match(line)) and not GENERATED.fullmatch(header := match[1] or match[2]):
            yield Include(source, number, PurePosixPath(header))


def fault_of(include: Include) -> str | None:
    own, other = layer_of(include.source), layer_of(include.header)
    if own is None:
        return None  # The file itself is reported.
    if other is None or ".." in include.header.parts:
        return "which is not a path from the top of the checkout into a layer"
    if LAYERS.index(other) > LAYERS.index(own):
        return f"but {other} is above {own}"
    if own == other == FEATURES and include.source.parts[1] != include.header.parts[1]:
        return "but features meet only through ui/document and ui/kit"
    return None


def branches_of(include: Include) -> tuple[PurePosixPath, PurePosixPath]:
    """The two folders at which the paths part. A folder so stands for all beneath it, except towards those."""
    own, other = include.source.parent.parts, include.header.parent.parts
    shared = 0
    while shared < min(len(own), len(other)) and own[shared] == other[shared]:
        shared += 1
    return PurePosixPath(*own[: shared + 1]), PurePosixPath(*other[: shared + 1])


def cycles_in(includes: list[Include]) -> Iterator[str]:
    """Gives one cycle after another, each time without the step of the last that has the fewest includes."""
    steps: dict[tuple[PurePosixPath, PurePosixPath], list[Include]] = defaultdict(list)
    for include in includes:
        own, other = branches_of(include)
        if own != other:
            steps[own, other].append(include)
    while True:
        graph: graphlib.TopologicalSorter[PurePosixPath] = graphlib.TopologicalSorter()
        for own, other in steps:
            graph.add(other, own)
        try:
            graph.prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
        else:
            return
        thinnest = min(zip(cycle, cycle[1:], strict=False), key=lambda step: len(steps[step]))
        for include in steps.pop(thinnest):
            yield f"{include}, which closes the cycle {' -> '.join(map(str, cycle))}"


def faults_in(root: Path) -> Iterator[str]:
    allowed = []
    for path in sorted(path for folder in PROJECT_FOLDERS for path in (root / folder).rglob("*")):
        if path.suffix not in (".cpp", ".h"):
            continue
        source = PurePosixPath(path.relative_to(root))
        if layer_of(source) is None:
            yield f"{source}: is in no layer"
        for include in includes_in(root, source):
            if fault := fault_of(include):
                yield f"{include}, {fault}"
            else:
                allowed.append(include)
    yield from cycles_in(allowed)


def main() -> int:
    faults = list(faults_in(Path(sys.argv[1])))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
