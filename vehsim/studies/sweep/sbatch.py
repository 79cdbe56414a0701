"""Slurm's sbatch: its options, its scripts and its answers."""

import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError

_PATH_OPTION = re.compile(r"(-[oe]|--(?:output|error|out|err)(?=[= ]))[= ]* *(.+)")
_JOB_NUMBER = re.compile(r"^(?:Submitted batch job )?(\d+)(?:;\S+| on cluster \S+)?\s*$", re.M)


def log_path(folder: Path, pattern: str) -> str:
    """Slurm expands % in the whole of a log's path, its working folder included."""
    literal = str(folder)
    # A backslash turns all expansion off.
    literal = literal.replace("\\", "\\\\") if "\\" in literal else literal.replace("%", "%%")
    return str(Path(literal, pattern))


def _anchored(flag: str, pattern: str) -> str:
    folder = Path(pattern).parent
    if "%" not in str(folder) and not folder.is_dir():
        raise InputError(f"--sbatch: there is no folder {folder} for the logs. Make it first.")
    name = "--output" if flag.lstrip("-").startswith("o") else "--error"
    return f"{name}={log_path(Path.cwd(), pattern)}"


def users_option(option: str) -> list[str]:
    """Its words: `-p short` is two, and `--comment=a b` is one."""
    if not re.match(r"--?\w", option) or not option.isprintable() or re.search(r"\s--?\D", option):
        raise InputError(
            f"--sbatch={option!r}: must be one sbatch option. Give each its own --sbatch, as in "
            "--sbatch=--time=30 --sbatch=--mem=4G."
        )
    if re.match(r"-a|--ar", option):
        raise InputError("--slurm TASKS sets the array. Leave --array out of --sbatch.")
    if match := _PATH_OPTION.fullmatch(option):
        return [_anchored(*match.groups())]
    spaced = re.fullmatch(r"(-[-\w]+) +(.*)", option)
    return list(spaced.groups()) if spaced else [option]


def script(options: Sequence[Sequence[str]], command: str) -> str:
    """Of two options that clash, the later holds."""
    # sbatch takes a backslash as an escape, even between quotes.
    directives = [f"#SBATCH {shlex.join(words)}".replace("\\", "\\\\") for words in options]
    for directive in directives:
        if directive.splitlines() != [directive]:
            raise InputError(f"Slurm takes no line break in a folder's name: {directive!r}")
    return "\n".join(["#!/bin/sh", *directives, command, ""])


def submit(text: str, *options: str) -> str | None:
    """The job's number, among whatever else a site's sbatch prints; or None if it gives none."""
    try:
        done = subprocess.run(
            ["sbatch", "--parsable", *options],
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise InputError(
            "sbatch is not on the PATH. Run this on a Slurm login node, or add --dry-run."
        ) from None
    if done.returncode:
        raise InputError(f"sbatch refused the job: {done.stderr.strip()}")
    numbers: list[str] = _JOB_NUMBER.findall(done.stdout)
    return numbers[-1] if numbers else None
