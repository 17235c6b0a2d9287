"""The memory that this process may use, and a short refusal where it does not suffice."""

import errno
import os
import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from genewinnow.errors import GenewinnowError

GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# How Python, Arrow, C++ and the loader meet a `ulimit`. Without one, these have other causes.
SYMPTOMS = re.compile(
    "can't start new thread|Failed to launch worker thread|bad_alloc|failed to map segment"
    "|cannot map zero-fill pages|cannot allocate memory",
    re.IGNORECASE,
)


class OutOfMemoryError(GenewinnowError):
    """No setting mends it."""


class Limit(NamedTuple):
    name: str
    total: int
    used: int
    remedy: str
    is_per_process: bool = False

    @property
    def free(self) -> int:
        return max(self.total - self.used, 0)

    @property
    def whole(self) -> "Limit":
        """For work that starts later, when what is in use now may be free."""
        return self._replace(used=0)


def limits() -> list[Limit]:
    """The machine's own, a scheduler's or container's, and the shell's."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    available = _amount_in(Path("/proc/meminfo"), "MemAvailable:", 1024) or total
    machine = Limit("this machine", total, total - available, "Use a machine with more")
    return [machine, *_control_groups(), *shell_limits()]


def shell_limits() -> Iterator[Limit]:
    for kind, option, field in ((resource.RLIMIT_AS, "v", "VmSize:"), (resource.RLIMIT_DATA, "d", "VmData:")):
        if (total := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            used = _amount_in(Path("/proc/self/status"), field, 1024)
            yield Limit(f"`ulimit -{option}`", total, used, "Raise that limit", is_per_process=True)


def tightest() -> Limit:
    return min(limits(), key=lambda limit: limit.free)


def require_room(needed: float, what: str, remedy: str = "", limit: Limit | None = None) -> None:
    """Refuse work that cannot fit, before it starts. `remedy` is another way than more memory."""
    if needed > (limit := limit or tightest()).free:
        left = f"has only {amount(limit.free)} of its {amount(limit.total)} free"
        raise OutOfMemoryError(
            f"{what} needs about {amount(needed)} of memory, and {limit.name} "
            f"{left if limit.used else f'allows {amount(limit.total)}'}. "
            f"{limit.remedy}{remedy and f', or {remedy}'}."
        )


@contextmanager
def plain_memory_errors() -> Iterator[None]:
    """Whatever a lack of memory caused says so, even if a reader took it for damage in its file."""
    try:
        yield
    except Exception as error:
        if (lack := _lack_behind(error)) is None:
            raise
        if type(lack).__module__.startswith("cupy"):
            raise OutOfMemoryError("The GPU is out of memory. Free it, or set `device: cpu`.") from None
        limit = tightest()
        raise OutOfMemoryError(
            f"Out of memory: {limit.name} allows {amount(limit.total)}. {limit.remedy}, or use fewer "
            "features or cores. `genewinnow check` estimates what a study needs."
        ) from None


def spare_address_space() -> None:
    """`ulimit -v` counts what is only reserved: a gigabyte by Arrow, and 150 MB for each core."""
    if any(shell_limits()):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # at first; a job adds those that it is given
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")


def amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def _lack_behind(error: BaseException | None) -> BaseException | None:
    if error is None or isinstance(error, OutOfMemoryError):
        return None
    is_lack = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    if is_lack or (SYMPTOMS.search(str(error)) and any(shell_limits())):
        return error
    return _lack_behind(error.__cause__ or error.__context__)


def _control_groups() -> Iterator[Limit]:
    """Of Linux's two versions. Cached files do not count as used, since the kernel drops them."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, place = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        file, field = ("memory.limit_in_bytes", "total_rss") if controllers else ("memory.max", "anon")
        group = Path(place.lstrip("/"))
        for folder in (GROUPS / controllers / level for level in (group, *group.parents)):
            if (total := _text(folder / file).strip()).isdigit():
                used = _amount_in(folder / "memory.stat", field)
                yield Limit("this job or container", int(total), used, "Ask for more (mem_mb, on a cluster)")


def _amount_in(file: Path, field: str, unit: int = 1) -> int:
    found = re.search(rf"^{field}\s+(\d+)", _text(file), re.MULTILINE)
    return int(found[1]) * unit if found else 0


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text()
    return ""
