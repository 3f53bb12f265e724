"""Builds a configured Ninja tree with its C++ sources merged into a few large units.

Usage: unity_build.py BUILD_DIR TARGET...

Most of Dawn's compile time goes into reading the same headers for each of its files. CMake's own
unity builds fail on it, because many files use the same private names, and they stop at the
borders of its many small targets. This script knows no file or target, so it suits any release.

It rewrites the sources, which must be a scratch copy. One file of a unit includes the text of
all, and the others become empty. A file that the compiler objects to leaves its unit. If that does
not help, everything is put back and built the ordinary way.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

# Larger units would save little more, and would leave cores idle.
UNIT_CHARACTERS = 400_000

# These rely on formatted code, in which only what stands at namespace level starts a line.
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\} +// (?:anonymous )?namespace$", re.M | re.S)
STATIC_LINE = re.compile(r"^static .*", re.M)
DECLARED_NAME = re.compile(
    r"^(?:struct|class|enum class|enum|using(?! namespace)) (\w+)\b(?!::)"
    r"|^\w[^(={\n]*[ *&](\w+)(?:[({\[;]| =)",
    re.M,
)
FIRST_NAMESPACE = re.compile(r"^(?=namespace )", re.M)
MACRO = re.compile(r"^# *define (\w+)", re.M)
INCLUDE = re.compile(r'^#include "(.*)"', re.M)


def include_depth(header: Path, known: dict[Path, int]) -> int:
    """The length of the longest chain of includes, each named from an enclosing folder."""
    if header not in known:
        known[header] = 0  # Ends a cycle.
        names = INCLUDE.findall(header.read_text(encoding="latin-1")) if header.is_file() else []
        found = [path for name in names for top in header.parents if (path := top / name).is_file()]
        known[header] = 1 + max((include_depth(path, known) for path in found), default=0)
    return known[header]


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.part = path.with_name(path.name + ".part")  # Holds its text while it is merged.
        self.text = path.read_text(encoding="latin-1")
        private = UNNAMED_NAMESPACE.findall(self.text) + STATIC_LINE.findall(self.text)
        self.private_names = {a or b for a, b in DECLARED_NAME.findall("\n".join(private))}

    def can_merge(self) -> bool:
        """A macro before an #include may change that header, which a unit reads only once."""
        before_last_include = self.text[: max(self.text.rfind("\n#include"), 0)]
        return bool(FIRST_NAMESPACE.search(self.text)) and not MACRO.search(before_last_include)

    def isolated(self, clashes: set[str], number: int) -> str:
        """The text with its clashing names numbered, and its macros put back at the end."""
        renamed = sorted(self.private_names & clashes)
        renames = "".join(f"#define {name} {name}_{number}\n" for name in renamed)
        text = FIRST_NAMESPACE.sub(renames, self.text, count=1)
        restores = "".join(f'#pragma pop_macro("{name}")\n' for name in MACRO.findall(text))
        return MACRO.sub(r'#pragma push_macro("\1")\n\g<0>', text) + "\n" + restores


def write(path: Path, text: str) -> None:
    """Leaves a file that has this text alone, so that Ninja does not compile it again."""
    if not path.exists() or path.read_text(encoding="latin-1") != text:
        path.write_text(text, encoding="latin-1")


def merge(unit: list[Source]) -> None:
    uses = Counter(name for source in unit for name in source.private_names)
    clashes = {name for name, count in uses.items() if count > 1}
    includes = "".join(f'#include "{source.part.as_posix()}"\n' for source in unit)
    for number, source in enumerate(unit):
        write(source.part, source.isolated(clashes, number))
        write(source.path, includes if number == 0 else "")


def sources_by_flags(build: Path, targets: list[str]) -> list[list[Source]]:
    """What the targets compile, in groups with the same macros, include folders and options."""

    def ninja_tool(*arguments: str) -> str:
        return subprocess.check_output(["ninja", "-t", *arguments], cwd=build, text=True)

    needed = set(ninja_tool("commands", *targets).splitlines())
    steps = [step for step in json.loads(ninja_tool("compdb")) if step["command"] in needed]
    uses = Counter(step["file"] for step in steps)
    groups = defaultdict(list)
    for step in steps:
        path = (build / step["file"]).resolve()
        is_generated = path.is_relative_to(build)
        if path.suffix not in (".cc", ".cpp") or is_generated or uses[step["file"]] > 1:
            continue
        flags = frozenset(re.findall(r" [-/](?:[DUIOfm]|std|isystem )\S*", step["command"]))
        if (source := Source(path)).can_merge():
            groups[flags].append(source)
    return list(groups.values())


def units_of(group: list[Source]) -> Iterator[list[Source]]:
    """Cuts it into even units. Neighbours share most headers, so they stay together.

    In a unit, base classes come first: their explicit specialisations must precede any use.
    """
    total = sum(len(source.text) for source in group)
    share = total / (total // UNIT_CHARACTERS + 1)
    units = defaultdict(list)
    offset = 0
    for source in sorted(group, key=lambda source: (source.path.parent, source.path.name)):
        units[offset // share].append(source)
        offset += len(source.text)
    depths: dict[Path, int] = {}
    for unit in units.values():
        yield sorted(unit, key=lambda source: include_depth(source.path.with_suffix(".h"), depths))


def try_build(command: list[str]) -> str | None:
    """Shows the progress, and returns the compiler's messages if the build fails."""
    messages = []
    with subprocess.Popen(
        [*command, "--", "-k", "0"], stdout=subprocess.PIPE, text=True, errors="replace"
    ) as ninja:
        for line in ninja.stdout or ():
            if re.match(r"\[\d+/\d+\] ", line):
                print(line, end="", flush=True)
            else:
                messages.append(line)
    return "".join(messages).replace("\\", "/") if ninja.returncode != 0 else None


def main(build: Path, targets: list[str]) -> int:
    command = ["cmake", "--build", str(build), "--target", *targets]
    units = [unit for group in sources_by_flags(build, targets) for unit in units_of(group)]
    while any(units):
        for unit in units:
            merge(unit)
        messages = try_build(command)
        if messages is None:
            return 0
        merged = [source for unit in units for source in unit]
        blamed = [source for source in merged if source.part.as_posix() in messages] or merged
        names = ", ".join(source.path.name for source in blamed)
        print(f"Compiling apart what cannot be merged: {names}", flush=True)
        for source in blamed:
            write(source.path, source.text)
        units = [[source for source in unit if source not in blamed] for unit in units]
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
