import re
import tarfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from genewinnow.cli import main
from genewinnow.cli.project.estimate import estimate
from genewinnow.cli.project.inputs import Size, check_cohort
from genewinnow.config.cohort import Simulation
from genewinnow.config.settings import read_settings
from genewinnow.errors import GenewinnowError
from genewinnow.memory import Limit
from genewinnow.simulate import ACCESSION, CHIP_TYPES, COLUMNS
from genewinnow.simulate.cohort import simulate_cohort
from support.chip_files import text_cdf, write_chips
from support.geo_mirror import Server

NOISE = np.random.default_rng(0).integers(50, 5000, (4, 24, 24))
THREE_SETS = {f"set{row}": [(0, 2 * row), (1, 2 * row)] for row in range(3)}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulation, layouts = Simulation(patients=40, side=24, probes=3, flawed_chips=0), map(Path, CHIP_TYPES)
    simulate_cohort(simulation, 1, tmp_path / "geo", list(layouts), tmp_path / "truth.json")
    return {"cohort": {"geo": ACCESSION, "mirror": "geo", "columns": dict(COLUMNS)}}


def check(config, tmp_path, *arguments):
    (tmp_path / "my.yaml").write_text(config if isinstance(config, str) else yaml.safe_dump(config))
    return main(["check", "my.yaml", *arguments])


def test_a_series_is_sized_from_one_chip_of_each_platform(config, tmp_path):
    size = check_cohort(read_settings(config), 1)
    assert (size.samples, size.chips, size.features) == (40, 80, 2 * 24 * 24)
    total = sum(file.stat().st_size for file in (tmp_path / "geo").rglob("*.CEL.gz"))
    assert size.download_bytes == pytest.approx(total, rel=0.1)
    assert len([file for file in (tmp_path / "resources").rglob("*.CEL.gz") if file.stat().st_size]) == 2


@pytest.mark.parametrize("is_series", [True, False])
def test_probe_sets_are_counted_and_need_their_layouts(config, tmp_path, is_series):
    config["chips"] = {"features": "probe_sets"}
    if not is_series:
        write_chips(tmp_path / "chips", {f"p{seed}": chip for seed, chip in enumerate(NOISE)}, CHIP_TYPES[0])
        config["cohort"] = {"chips": "chips"}
    with pytest.raises(GenewinnowError, match=f"needs the layout of the {CHIP_TYPES[0]} chips"):
        check_cohort(read_settings(config), 1)
    (tmp_path / "three.cdf").write_bytes(text_cdf(THREE_SETS, 24, 24))
    config["cohort"]["layouts"] = dict.fromkeys(CHIP_TYPES, "three.cdf")
    assert check_cohort(read_settings(config), 1).inputs == (6 if is_series else 3)


def test_a_listed_chip_that_gets_a_404_is_asked_for_again(config, tmp_path, monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(Server(tmp_path / "geo")) as server:
        server.faults = {str(file.relative_to(server.root)): [404] for file in server.root.rglob("*.CEL.gz")}
        config["cohort"]["mirror"] = server.url
        assert check_cohort(read_settings(config), 1).features == 2 * 24 * 24


def test_a_raw_tar_is_sized_and_not_fetched(config, tmp_path):
    tar = tmp_path / f"geo/series/GSE90000nnn/{ACCESSION}/suppl/{ACCESSION}_RAW.tar"
    tar.parent.mkdir()
    with tarfile.open(tar, "w") as archive:
        for file in list((tmp_path / "geo/samples").rglob("*.CEL.gz")):
            archive.add(file, file.name)
            file.unlink()
    assert check_cohort(read_settings(config), 1).download_bytes == tar.stat().st_size
    assert not list((tmp_path / "resources").rglob("*.tar"))


def test_the_papers_size_is_estimated():
    settings = read_settings({"design": "split", "cohort": {"columns": COLUMNS}})
    cost = estimate(settings, Size(251, 502, 1_013_888, training=91), 1)
    assert "11,592,007,680 GP programs" in cost.seconds  # 201 runs × 2560 × 2048 × 11
    assert "LA, at most 10,666,666,666 triplets" in cost.seconds  # 4,000³ / 3!
    assert 1.1e9 < cost.job_bytes < 2.5e9


def test_more_work_is_never_estimated_to_cost_less(monkeypatch):
    monkeypatch.setattr("genewinnow.cli.project.estimate.probe_seconds", lambda: 0.01)
    columns = {"time": "time", "event": "event", "treatment": "arm"}

    def cost(patients=200, features=20_000, cores=2, **config):
        settings = read_settings({"cohort": {"columns": columns}, **config})
        return estimate(settings, Size(patients, 0, features, training=patients, folds=5), cores)

    usual, larger = cost(), [cost(patients=2000), cost(features=200_000)]
    for own in (*larger, cost(cores=1), cost(models={"benefit": True})):
        assert own.most_seconds > sum(own.seconds.values()) > sum(usual.seconds.values())
    assert all(own.memory_bytes > own.job_bytes > usual.job_bytes for own in larger)
    assert cost(cores=8).memory_bytes > usual.memory_bytes
    fixed = cost(evaluate={"permutations": 100})
    assert fixed.most_seconds == sum(fixed.seconds.values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sed": 2}, "did you mean 'seed'"),
        ({"split": {"balance": ["weight"]}}, "no column 'weight'"),
        ({"design": "split", "outcome": {"event_free_for": 40}}, "Too few patients"),
        ({"cohort": {"matrix": "absent.tsv"}}, "absent.tsv does not exist"),
        ({"cohort": {}}, "gives no cohort"),
    ],
)
def test_mistakes_are_named(change, message, config, tmp_path, capsys):
    assert check(config | change, tmp_path) == 1
    assert message in capsys.readouterr().err


def test_broken_yaml_is_placed(config, tmp_path, capsys):
    assert check("seed: 1\ngp: [\n", tmp_path) == 1
    assert re.search("my.yaml is not valid YAML.*line 3", capsys.readouterr().err)


@pytest.mark.workflow
def test_a_population_beyond_memory_is_estimated_and_refused(config, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("genewinnow.cli.check.limits", lambda: [Limit("this machine", 10**10, 0, "")])
    assert check(config | {"gp": {"grid": [40_000, 40_000]}}, tmp_path) == 1
    shown = capsys.readouterr()
    assert "Cohort: 40 samples, 80 chips, 1,152 features." in shown.out
    needed = float(re.search(r"and ([\d.]+) GB in the largest job.*\nTime: about", shown.out)[1])
    assert (
        1.6 * 128 < needed < 1.6 * 160
    )  # two generations of 1.6 billion programs, of 64 bytes and a fitness
    assert "a smaller gp.grid" in shown.err
