from pathlib import Path

from genewinnow.backends import choose_backend
from genewinnow.config.fujiyama import Assembly, Target
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.fujiyama import assembly, plots
from genewinnow.papers.fujiyama.engine import DEVICE_CHECK
from genewinnow.pipeline.job import job


@job
def evolve_tile_sets(
    search: Assembly,
    wanted: Target,
    runs_at_once: int,
    seed: int,
    runs: Path,
    history: Path,
    figure: list[Path],
    device: str,
    threads: int,
) -> None:
    found = assembly.evolve_tile_sets(
        choose_backend(device, threads, DEVICE_CHECK), search, wanted, seed, runs_at_once
    )
    write_tsv(found[0], runs)
    write_tsv(found[1], history)
    save_figure(plots.progress(found[1], search, wanted), *figure)
