"""All that we need of Snakemake and that it has no public way to give.

tests/pipeline/test_snakemake_internals.py fails when a release of Snakemake changes any of it.
"""

import io
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

STATE = Path(".snakemake")
USUAL_RATE = (100, 1)  # jobs, and seconds


class PlannedJob(NamedTuple):
    rule: str
    threads: int
    resources: Mapping[str, Any]
    is_local: bool  # whether it stays on a cluster's submit node


class Rule(NamedTuple):
    name: str
    file: str  # without its folder
    is_checkpoint: bool


@dataclass(frozen=True)
class Invocation:
    """How Snakemake was started. `workflow` is the Snakefile's object of that name."""

    workflow: Any
    latest: ClassVar["Invocation"]  # for a logger plugin, which is told nothing of the workflow

    def __post_init__(self) -> None:
        Invocation.latest = self

    @property
    def outdir(self) -> str:
        return str(self.workflow.config["outdir"])

    @property
    def is_main(self) -> bool:
        """Not one that the main process started, such as on a cluster's node."""
        return bool(self.workflow.is_main_process)

    @property
    def is_on_node(self) -> bool:
        return bool(self.workflow.remote_exec)

    @property
    def names_config(self) -> bool:
        return bool(self.workflow.overwrite_configfiles)

    @property
    def submits(self) -> bool:
        return bool(self.workflow.non_local_exec)

    @property
    def runs_nothing_here(self) -> bool:
        return bool(self.workflow.non_local_exec_or_dryrun)

    @property
    def was_given_gpus(self) -> bool:
        resources = self.workflow.global_resources
        return "gpu" in resources and bool(resources["gpu"].value)

    def lift_usual_rate_limit(self) -> None:
        """Under it, each job leaves a timer that wakes the scheduler every second. A user's limit stays."""
        limiter = self.workflow.scheduler.job_rate_limiter
        if limiter and (limiter.max_jobs, limiter.timespan) == USUAL_RATE:
            self.workflow.scheduler.job_rate_limiter = None

    def rules_to_run(self) -> dict[str, set[str]]:
        """With the resources that each names. Rules behind an unfinished checkpoint are not yet known."""
        return {job.name: set(job.rule.resources) for job in self.workflow.dag.needrun_jobs()}

    def unfinished(self) -> dict[Rule, int]:
        """The number of each rule's jobs that wait or run. Targets, which write nothing, are left out."""
        counts = Counter(job.rule for job in self.workflow.dag.needrun_jobs() if job.output)
        return {
            Rule(rule.name, Path(rule.snakefile).name, rule.is_checkpoint): count
            for rule, count in counts.items()
        }

    def outputs(self) -> set[str]:
        """All that the targets need, whether it was written now or before."""
        return {str(file) for job in self.workflow.dag.jobs for file in job.output}


class Plan:
    """A run from scratch that is only planned."""

    def __init__(self, api: Any, targets: Sequence[str]) -> None:
        from snakemake.settings.types import DAGSettings

        self._dag, self._workflow = (
            api.dag(DAGSettings(targets=frozenset(targets), forceall=True)),
            api._workflow,
        )

    def outputs(self, rule: str, **wildcards: str) -> Any:
        return self._workflow.get_rule(rule).expand_output(wildcards)[0]

    def pass_checkpoint(self, rule: str, **wildcards: str) -> Any:
        """Returns its outputs. Once the caller has written them, the jobs behind it are planned too."""
        self._workflow.checkpoints.created_output.update(outputs := self.outputs(rule, **wildcards))
        return outputs

    def jobs(self) -> list[PlannedJob]:
        with redirect_stdout(io.StringIO()):
            self._dag.printd3dag()  # no call only plans
        return [
            PlannedJob(
                job.name, job.threads, dict(job.resources.items()), job.name in self._workflow._localrules
            )
            for level in self._workflow.dag.toposorted()
            for job in level
            if job.output
        ]


def lock_files(state: Path) -> Iterator[Path]:
    """Only a second Snakemake, with the same arguments and `--unlock`, would remove them."""
    return state.glob("locks/*")


def cancel_timers() -> None:
    """Python would wait up to a second for the scheduler's last one."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
