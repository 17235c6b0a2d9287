"""The stages of a run, how far each has come, and the time left."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple

from genewinnow.pipeline.snakemake_internals import Rule

# A rule is in the stage of its file, unless it is named itself.
# A checkpoint adds jobs to its own stage alone, but those of the first may add to any.
STAGES = {
    "Reading the data": "cohort.smk simulate.smk fetch_gene_table download_external read_external",
    "Preparing the features": "features.smk genes.smk",
    "Searching for a signature": "winnow.smk fit_baselines",
    "Cross-validating": "cross_validation.smk",
    "Permuting the outcomes": "plan_permutations permute",
    "Scanning for triplets": "association.smk",
    "Checking the quality": "quality.smk",
    "Running linear GP": "lgp.smk",
    "Running EDDIE": "eddie.smk",
    "Enumerating tile sets": "tiles.smk",
    "Climbing Fujiyama": "fujiyama.smk",
    "Writing the results": "evaluate.smk external.smk report.smk papers.smk compare_with_truth draw_models "
    "quality_page la_page",
}
FIRST, *_, LAST = STAGES
STAGE_OF = {member: stage for stage, members in STAGES.items() for member in members.split()}

# Guesses, until a rule's first job has been timed: seconds on the demo, beyond those of a small job.
GROWING_WITH_THE_DATA = {"fit_baselines": 0.5, "models": 1.5, "cross_validate": 3.0, "permute": 5.0}
STEADY = {
    "assess_models": 2.0,
    "draw_figures": 2.5,
    "draw_curves": 1.5,
    "write_workbook": 1.0,
    "la_results": 2.0,
}
SMALL_JOB = 0.5
OVERRUN = 0.2  # a job that outlasts its guess is given this share of its time so far


def stage_of(rule: Rule) -> str:
    return STAGE_OF.get(rule.name) or STAGE_OF.get(rule.file, LAST)


class Running(NamedTuple):
    rule: str
    threads: int
    since: float


class Stage(NamedTuple):
    name: str
    finished: int
    running: int
    jobs: int
    may_grow: bool

    @property
    def is_done(self) -> bool:
        return self.finished == self.jobs and not self.may_grow


@dataclass
class Timetable:
    """Times are in seconds, on any one clock."""

    cores: int = 1  # on a cluster, the jobs that may run at once
    rules: dict[str, Rule] = field(default_factory=dict)
    unfinished: Counter[str] = field(default_factory=Counter)
    checkpoints: set[str] = field(default_factory=set)  # whose jobs are not yet in the plan
    running: dict[int, Running] = field(default_factory=dict)
    timed: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    threads: dict[str, int] = field(default_factory=dict)

    def plan(self, unfinished: Mapping[Rule, int]) -> None:
        self.rules |= {rule.name: rule for rule in unfinished}
        self.unfinished = Counter({rule.name: count for rule, count in unfinished.items()})
        self.checkpoints = {rule.name for rule in unfinished if rule.is_checkpoint}

    def start(self, job: int, rule: str, threads: int, now: float) -> None:
        if rule in self.rules:  # a target is no work
            self.running[job], self.threads[rule] = Running(rule, threads, now), threads

    def finish(self, job: int, now: float) -> None:
        if own := self.running.pop(job, None):
            self.unfinished[own.rule] -= 1
            self.timed[own.rule].append(now - own.since)

    def stages(self) -> list[Stage]:
        found = []
        for stage in STAGES:
            rules = self._rules_of(stage)
            finished = sum(len(self.timed[rule]) for rule in rules)
            running = sum(job.rule in rules for job in self.running.values())
            if jobs := finished + sum(self.unfinished[rule] for rule in rules):
                may_grow = bool(self.checkpoints.intersection(rules + self._rules_of(FIRST)))
                found.append(Stage(stage, finished, running, jobs, may_grow))
        return found

    def seconds_left(self, now: float) -> float | None:
        """Of the jobs that are planned. Until the data are read, most are not."""
        if self.checkpoints.intersection(self._rules_of(FIRST)):
            return None
        # A stage's rules mostly wait for each other. The stages share the cores, and the last waits for all.
        work, chains = 0.0, dict.fromkeys(STAGES, 0.0)
        for rule in +self.unfinished:
            usual, threads = self._usual_seconds(rule, now), self.threads.get(rule, 1)
            spent = [now - job.since for job in self.running.values() if job.rule == rule]
            left = [max(usual - own, OVERRUN * own) for own in spent]
            left += [usual] * (self.unfinished[rule] - len(spent))
            stage = stage_of(self.rules[rule])
            chains[stage] += max(*left, sum(left) * threads / self.cores)
            work += sum(left) * threads * (stage != LAST)
        return chains.pop(LAST) + max(work / self.cores, *chains.values())

    @property
    def is_sure(self) -> bool:
        """Whether all jobs are planned, and each kind that may be long has been timed."""
        untimed = [rule for rule in +self.unfinished if not self.timed[rule]]
        return not self.checkpoints and not any(
            self.unfinished[rule] > 1 or rule in GROWING_WITH_THE_DATA for rule in untimed
        )

    def _rules_of(self, stage: str) -> list[str]:
        return [name for name, rule in self.rules.items() if stage_of(rule) == stage]

    def _usual_seconds(self, rule: str, now: float) -> float:
        if self.timed[rule]:
            return fmean(self.timed[rule])
        means = {name: fmean(seconds) for name, seconds in self.timed.items() if seconds}
        smalls = [own for name, own in means.items() if name not in GROWING_WITH_THE_DATA | STEADY]
        small = median(smalls or [SMALL_JOB])  # on a cluster, mostly the wait in the queue
        timed = GROWING_WITH_THE_DATA.keys() & means
        taken = sum(max(means[name] - small, 0) for name in timed)
        pace = taken / sum(GROWING_WITH_THE_DATA[name] for name in timed) if timed else 1
        guess = small + STEADY.get(rule, 0) + pace * GROWING_WITH_THE_DATA.get(rule, 0)
        spent = [now - job.since for job in self.running.values() if job.rule == rule]
        return max(guess, (1 + OVERRUN) * max(spent, default=0))
