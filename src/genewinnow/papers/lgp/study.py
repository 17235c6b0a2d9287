"""The target `lgp`: one problem's trials, tables and pictures."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.backends import Backend, choose_backend
from genewinnow.config.lgp import Lgp
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_text, write_tsv
from genewinnow.papers.lgp.engine import DEVICE_CHECK, Search, check_memory, evolve
from genewinnow.papers.lgp.pictures import convergence_figure, textures, textures_figure
from genewinnow.papers.lgp.problems import Problem, load_problem
from genewinnow.papers.lgp.scores import baselines
from genewinnow.papers.lgp.text import program_text
from genewinnow.papers.lgp.trials import Trial, run_trials, search_from, trial_key
from genewinnow.progress import progress

SUMMARISED = ["hits", "accuracy", "error", "held_out_accuracy", "held_out_error"]


def study_problem(
    name: str,
    file: Path | None,
    settings: Lgp,
    seed: int,
    device: str,
    threads: int,
    folder: Path,
) -> None:
    problem = load_problem(name, file, settings, seed)
    backend = choose_backend(device, threads, DEVICE_CHECK)
    searches = {size: search_from(settings, size, problem) for size in settings.populations}
    for search in searches.values():
        check_memory(backend, problem.train, search, 1)
    work = (run_trials(backend, problem, search, seed, settings.trials) for search in searches.values())
    total = len(searches) * settings.trials
    trials = list(progress((trial for some in work for trial in some), f"Linear GP, {name}", "trials", total))

    constants = baselines(problem)
    baseline_name, baseline = next(iter(constants.items()))
    beside = {f"baseline_{key}": baseline[key] for key in ("hits", "held_out_accuracy")}
    table = pd.DataFrame(trial.row | beside for trial in trials)
    convergence = pd.concat(trial.convergence for trial in trials)
    tables = {"trials": table, "summary": _summary(table, constants), "convergence": convergence}
    for stem, content in tables.items():
        write_tsv(content.assign(simulated=int(problem.simulated)), folder / f"{stem}.tsv")

    best = max(trials, key=lambda trial: (trial.row["fitness"], -trial.row["live_instructions"]))
    write_text(_listing(problem, best), folder / "best_program.txt")
    title, level = f"Linear GP, {name}", (baseline_name, baseline["hits"])
    figures = {
        "convergence": convergence_figure(convergence, level, len(problem.train.targets), title),
        "textures": _textures(backend, problem, searches[best.row["population"]], seed, best.row["trial"]),
    }
    for stem, figure in figures.items():
        save_figure(figure, folder / f"{stem}.png", folder / f"{stem}.svg", simulated=problem.simulated)


def _summary(trials: pd.DataFrame, constants: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """Means over the trials at each size, then the baselines."""
    sizes = trials.groupby("population", sort=False)
    means = sizes[SUMMARISED].mean().join(sizes[SUMMARISED].sem(), rsuffix="_se")
    means = means.assign(fewest_hits=sizes["hits"].min(), most_hits=sizes["hits"].max())
    means = means.join(sizes["last_generation_hits"].mean()).reset_index()
    rows = [{"method": "linear GP", **row} for row in means.to_dict("records")]
    for name, scores in constants.items():
        rows.append({"method": name} | {key: scores[key] for key in (*SUMMARISED, "constant")})
    table = pd.DataFrame({"problem": trials["problem"].iloc[0], **row} for row in rows)
    return table.astype(dict.fromkeys(["population", "fewest_hits", "most_hits"], "Int64"))


def _listing(problem: Problem, best: Trial) -> str:
    heading = (
        "# The best program in training: population {population}, trial {trial}, generation {generation}.\n"
        "# Hits: {hits} of {cases} training cases, {held_out_hits} of {held_out_cases} held out.\n"
        "# Dead instructions are left out. Arithmetic is float32, and x / 0 is 1.\n"
    ).format(**best.row)
    text = program_text(best.program, problem.input_names, problem.class_names)
    return "# Simulated data\n" * problem.simulated + heading + text


def _textures(backend: Backend, problem: Problem, search: Search, seed: int, trial: int) -> Figure:
    """Replays one trial, which costs less than keeping the populations of all."""
    pictures = {}
    for generations in (1, search.generations):
        shortened = replace(search, generations=generations)
        found = evolve(backend, problem.train, shortened, trial_key(seed, search), range(trial - 1, trial))
        pictures[generations - 1] = textures(backend, found.last_population[0], problem.train)
    title = f"Linear GP, {problem.name}: the best trial ({trial}, at a population of {search.population:,})"
    return textures_figure(pictures, title)
