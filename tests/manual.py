"""Follows the manual as a reader would, in a scratch copy of the checkout. See `make test-docs`.

Each page starts in the folder of simulated studies, and keeps its folder and its Python names from block to
block. A block that names a file of the checkout starts there. Nothing can reach the network.
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import pandas as pd
import yaml

from genewinnow.config.settings import read_settings
from support.geo_mirror import paired_series

CHECKOUT = Path(__file__).resolve().parents[1]
MOST_WORDS = 23_000
LONGEST_BLOCK = 600  # seconds
STUDIES = "results/tutorial"
BLOCK = re.compile(r"^( *)```(.*?)\n(.*?)^\1```", re.M | re.S)
OF_THE_CHECKOUT = re.compile(r"\b(docs|benchmarks|envs|tests)/|\bconfig/(?!config\.yaml)")

# The commands that cannot run here as written, and what runs in their place. All others run as written.
STAND_INS = {
    # CI runs setup, docs, lint and each test target. `make test` runs the demo.
    r"make (.*)": r'make --dry-run --directory "$CHECKOUT" \1 >/dev/null',
    r"source \.venv/bin/activate": "command -v genewinnow",
    # `make test-install` installs in these ways, and `make setup` installs CuPy.
    r"pip (install|wheel) .*": r"python -m pip \1 --help >/dev/null",
    r"micromamba create --file (\S+)": r"test -s \1",
    # `make test-cluster` submits to a real SLURM.
    r"genewinnow run .*--profile (slurm|pbs|sge).*": r"\g<0> --dry-run",
    # These need GEO, or minutes. `make test` runs each at a small size.
    r"genewinnow run .*(uppsala|stockholm|full_size|who)\.yaml": r"\g<0> --dry-run",
    r"genewinnow run (.* )?(studies|lgp|eddie|tiles|fujiyama)( .*)?": r"\g<0> --dry-run",
    r"genewinnow init .*GSE3494": r'\g<0> --mirror "$MIRROR"',
    r"pytest (.*)": r'(cd "$CHECKOUT" && pytest --collect-only --quiet \1)',
    # Benchmarks take up to hours, so `check_benchmark` stops each once it has read its arguments.
    r"\S*python benchmarks/.*": "true",
}


def pages():
    """In the order of the site."""
    listed = re.findall(r"[\w/]+\.md", (CHECKOUT / "mkdocs.yml").read_text().partition("\nnav:")[2])
    manual = {"README.md", "config/README.md", *(f"docs/{page.name}" for page in CHECKOUT.glob("docs/*.md"))}
    assert manual <= set(listed), f"mkdocs.yml lacks {manual - set(listed)}"
    return {page: (CHECKOUT / page).read_text(encoding="utf-8") for page in listed if page in manual}


def lay_out(clone):
    """Simulated files stand in for the reader's own."""
    for name in ("config", "docs", "envs"):
        shutil.copytree(CHECKOUT / name, clone / name)
    subprocess.run([sys.executable, "docs/simulate_studies.py", STUDIES], cwd=clone, check=True)
    shutil.copy(clone / STUDIES / "a.tsv.gz", clone / STUDIES / "expression.tsv.gz")
    shutil.copy(clone / STUDIES / "a.csv", clone / STUDIES / "patients.csv")
    paired_series(clone / "mirror")

    ages = runpy.run_path(str(CHECKOUT / "config/who_tables.py"))["AGES"]
    tables = [f"LIFE_00000000{table}.AGE{age}" for table in (29, 32) for age in ages]
    columns = ["WHS7_113", *(f"{table}.{sex}" for table in tables for sex in ("FMLE", "MLE"))]
    indicators = pd.DataFrame(np.random.default_rng(1).random((30, len(columns))), columns=columns)
    (clone / "resources/who").mkdir(parents=True)
    indicators.rename(index="SIMULATED-{}".format).to_csv(
        clone / "resources/who/who_gho_2012.tsv.gz", sep="\t"
    )


def check_benchmark(command):
    """Imports the script, and has it read its arguments if it has a parser."""
    if not (found := re.fullmatch(r"\S*python (benchmarks/.*)", command)):
        return
    script, *arguments = shlex.split(found[1])
    path, parse = CHECKOUT / script, argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        parse(parser, arguments)
        raise StopIteration

    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        mock.patch.object(sys, "path", [str(path.parent), *sys.path]),
        suppress(StopIteration),
    ):
        try:
            runpy.run_path(str(path), run_name="__main__" if ".parse_args()" in path.read_text() else None)
        except ModuleNotFoundError as error:  # CI installs no peers
            if f"\n{error.name}==" not in (CHECKOUT / "envs/requirements-peers.txt").read_text():
                raise


def stand_in(command):
    for pattern, replacement in STAND_INS.items():
        if found := re.fullmatch(pattern, command):
            return found.expand(replacement)
    return command


def run_shell(block, folder):
    """Returns the folder in which the block ends."""
    commands = [re.sub(r"\s+# .*", "", line).strip() for line in block.replace("\\\n", "").splitlines()]
    for command in commands:
        check_benchmark(command)
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", "\n".join([*map(stand_in, commands), "set +x; echo; pwd"])],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        timeout=LONGEST_BLOCK,
    )
    assert not done.returncode, f"{done.stdout}\nThe last command above that starts with + failed."
    return Path(done.stdout.splitlines()[-1])


def check_yaml(block):
    """One that starts with its file's name is saved, and the command that takes it is its check."""
    if named := re.match(r"# (\S+\.yaml)\n", block):
        Path(named[1]).write_text(block, encoding="utf-8")
    else:
        read_settings(yaml.safe_load(block))


@cache
def help_of(command):
    options = ["--help", *["--snakemake-help"] * (command == "run")]
    return "".join(subprocess.check_output(["genewinnow", command, option], text=True) for option in options)


def check_mentions(prose):
    """A command within a sentence may be incomplete, but what it names must exist."""
    for mention in re.findall(r"`([^`]+)`", prose):
        check_benchmark(mention)
        if mention.startswith("make "):
            subprocess.run(stand_in(mention), shell=True, check=True)
        if found := re.match(r"genewinnow (\w+)", mention):
            unknown = set(re.findall(r"--[\w-]+", mention)) - set(re.findall(r"--[\w-]+", help_of(found[1])))
            assert not unknown, f"`{mention}` has no option {unknown}"


def follow(text, clone):
    folder, names = clone / STUDIES, {}
    check_mentions(BLOCK.sub("", text))
    for _, language, block in BLOCK.findall(text):
        assert language in ("sh", "python", "yaml", "text"), f"No check for ```{language}\n{block}"
        with chdir(folder):
            if language == "sh":
                folder = run_shell(block, clone if OF_THE_CHECKOUT.search(block) else folder)
            elif language == "python":
                exec(block, names)
            elif language == "yaml":
                check_yaml(block)


def go_offline(closed):
    """`closed` is a socket of ours that refuses every connection."""
    closed.bind(("127.0.0.1", 0))
    proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
    os.environ.update(dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], proxy))
    os.environ.update(no_proxy="", NO_PROXY="", GENEWINNOW_HGNC="none")


if __name__ == "__main__":
    manual = pages()
    words = sum(len(text.split()) for text in manual.values())
    with TemporaryDirectory() as scratch, socket.socket() as closed:
        go_offline(closed)
        os.environ.update(CHECKOUT=str(CHECKOUT), MIRROR=f"{scratch}/mirror")
        lay_out(Path(scratch))
        start = time.monotonic()
        for page, text in manual.items():
            print(f"== {page} (at {time.monotonic() - start:.0f} s)", flush=True)
            follow(text, Path(scratch))
    assert words <= MOST_WORDS, f"The manual has {words:,} words, and may have {MOST_WORDS:,}."
    print(f"Every example works, and the manual has {words:,} words.")
