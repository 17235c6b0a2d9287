import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from genewinnow.backends import Cpu
from genewinnow.config.lgp import Lgp
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_tsv
from genewinnow.papers.lgp.engine import Search, evolve, outputs
from genewinnow.papers.lgp.pictures import register_states
from genewinnow.papers.lgp.problems import load_problem, sextic, simulated_examples
from genewinnow.papers.lgp.scores import baselines
from genewinnow.papers.lgp.text import program_text, without_dead_code
from genewinnow.papers.lgp.trials import run_trials
from support import lgp_reference as reference
from support.workflow import run_workflow

ROWS = [(f"id{row}", row / 8, row % 5 - 2, "ab"[row >= 8]) for row in range(12)]
HEADER = ("name", "size", "shift", "kind")


def load(path, name="classification", **changes):
    return load_problem(name, path, Lgp(**changes), 1)


def write(tmp_path, rows, separator=","):
    path = tmp_path / "table.txt"
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def test_ecoli_has_the_papers_251_stratified_training_cases(real_data):
    ecoli = load(real_data / "ecoli" / "ecoli.data")
    assert (ecoli.train.inputs.shape, ecoli.held_out.inputs.shape) == ((7, 251), (7, 85))
    counts = dict(zip(ecoli.class_names, np.bincount(ecoli.train.targets.astype(int)), strict=True))
    assert counts == {"cp": 107, "im": 58, "pp": 39, "imU": 26, "om": 15, "omL": 4, "imL": 1, "imS": 1}
    assert baselines(ecoli)["largest class"]["held_out_hits"] == 143 - 107


def test_sextic_baselines():
    problem = sextic()
    found = baselines(problem)
    brute_force = max(np.sum(np.abs(problem.train.targets - at) <= 0.01) for at in np.linspace(0, 0.15, 3001))
    assert (found["zero"]["hits"], found["best constant"]["hits"]) == (8, brute_force)


@pytest.mark.parametrize(("header", "separator"), [(True, ","), (False, ","), (True, ";"), (False, "   ")])
def test_tables_are_read_with_or_without_a_header(tmp_path, header, separator):
    problem = load(write(tmp_path, [HEADER] * header + ROWS, separator), train_fraction=1)
    assert problem.input_names == (["size", "shift"] if header else ["column 2", "column 3"])
    assert problem.train.inputs.T.tolist() == [list(row[1:3]) for row in ROWS]
    assert problem.train.targets.tolist() == [0] * 8 + [1] * 4


def test_held_out_rows_do_not_shape_the_filling_of_gaps(tmp_path):
    held_out = set(load(write(tmp_path, ROWS)).held_out.inputs[0].tolist())
    gap = next(row for row in ROWS if row[1] not in held_out)
    rows = [(*row[:2], "NA" if row is gap else 1e6 if row[1] in held_out else row[1], row[3]) for row in ROWS]
    sizes, filled = load(write(tmp_path, [HEADER, *rows])).train.inputs
    assert filled[sizes == gap[1]] == np.median(sizes[sizes != gap[1]])


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        ([*ROWS, ("x", "1.O", 1, "a")], {}, "line 14, column 'size'.*not a number"),
        ([*ROWS, ("x", 1e39, 1, "a")], {}, "line 14.*Rescale"),
        (ROWS[:8], {}, r"1 distinct classes.*lgp\.class_column"),
        (ROWS, {"class_column": "size"}, r"12 distinct classes.*lgp\.regression"),
        (ROWS, {"class_column": "colour"}, r"no column 'colour'.*lgp\.class_column"),
        (ROWS, {"ignore_columns": ["size", "shift"]}, "no column of numbers"),
    ],
)
def test_faults_in_a_table_are_named(tmp_path, rows, changes, message):
    with pytest.raises(GenewinnowError, match=message):
        load(write(tmp_path, [HEADER, *rows]), **changes)


def test_a_mistyped_cell_does_not_make_the_first_row_a_header(tmp_path):
    rows = [("about 1", 2, 3, "a"), *((row, row, row, "ab"[row % 2]) for row in range(9))]
    with pytest.raises(GenewinnowError, match=r"line 1.*'about 1' is not a number"):
        load(write(tmp_path, rows))


def test_classes_that_look_alike_are_pointed_out(tmp_path, caplog):
    assert load(write(tmp_path, [*ROWS, ("x", 1, 1, "A")])).class_names == ["A", "a", "b"]
    assert "'A', 'a' look alike" in caplog.text


def run_text(text, inputs):
    scope = {"inputs": inputs, "divide": lambda a, b: np.where(b == 0, np.float32(1), a / b)}
    code = re.sub(r"\[(\d)\]", r"inputs[\1]", text).replace("= 1\n", "= inputs[0] * 0 + 1\n")
    with np.errstate(all="ignore"):
        exec(re.sub(r"(\S+) / (\S+)", r"divide(\1, \2)", code), scope)
    return scope["output"]


def test_the_printed_program_has_no_dead_code_and_gives_the_outputs():
    cases = load(None).train
    programs = evolve(Cpu(), cases, Search(100, generations=2), 1, range(1)).last_population[0]
    for program, expected in zip(programs, outputs(Cpu(), cases.inputs, programs), strict=True):
        np.testing.assert_array_equal(run_text(program_text(program, "0123456", []), cases.inputs), expected)
        live = without_dead_code(program)
        read_later = [
            any(step["target"] in later["source"][later["is_input"] == 0] % 4 for later in live[place + 1 :])
            for place, step in enumerate(live[:-1])
        ]
        assert all(read_later)


def test_the_register_texture_shows_each_register_after_each_instruction():
    cases = load(None).train
    programs = evolve(Cpu(), cases, Search(5, generations=1), 1, range(1)).last_population[0]
    states = register_states(Cpu(), programs, cases.inputs[:, 0])
    for program, found in zip(reference.as_lists(programs), states, strict=True):
        expected = [
            np.ravel(reference.registers_after(program[: n + 1], cases.inputs[:, :1])) for n in range(16)
        ]
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("name", ["sextic", "classification"])
def test_reported_hits_are_the_engines_and_beat_the_baseline(name):
    problem = load(None, name)
    for trial in run_trials(Cpu(), problem, Search(500, generations=20), 1, 3):
        program = reference.as_lists(trial.program[None])[0]
        assert trial.row["hits"] == trial.row["fitness"] == trial.convergence["best_hits"].max()
        assert trial.row["held_out_hits"] == reference.fitness(program, problem.held_out)
        assert trial.row["hits"] > max(scores["hits"] for scores in baselines(problem).values())


def test_a_users_regression_is_solved_with_the_options(tmp_path):
    rows = [("a", "b", "y"), *((a, b, a * b + a) for a in range(2, 9) for b in range(3, 9))]
    problem = load(write(tmp_path, rows), "regression")
    search = Search(500, 30, mutation_rate=0.03, tournament_size=4, elitism=True, closeness=True)
    (trial,) = run_trials(Cpu(), problem, search, 1, 1)
    assert trial.row["held_out_accuracy"] == 1
    assert trial.convergence["best_closeness"].is_monotonic_increasing


@pytest.mark.workflow
def test_the_target_downloads_its_table_and_writes_every_trial(tmp_path):
    inputs, classes = simulated_examples(1)
    inputs.assign(kind=classes).to_csv(tmp_path / "table.data", header=False, index=False, sep=" ")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/table.data"
        small = {
            "classification": address,
            "sextic": False,
            "populations": [10, 50],
            "trials": 2,
            "generations": 5,
        }
        try:
            run_workflow(tmp_path, {"outdir": "out", "lgp": small}, "lgp")
        finally:
            server.shutdown()
    trials = read_tsv(tmp_path / "out/lgp/trials.tsv")[["problem", "population", "trial", "cases"]]
    assert trials.to_numpy().tolist() == [
        ["classification", size, n, 251] for size in (10, 50) for n in (1, 2)
    ]
    ratios = read_tsv(tmp_path / "out/lgp/classification/backends.tsv").query("population == 50")
    assert ratios["ratio"].tolist() == pytest.approx((ratios["seconds"].iloc[0] / ratios["seconds"]).tolist())
    assert ratios["ratio_se"].iloc[0] == 0 < ratios["ratio_se"].iloc[1]
