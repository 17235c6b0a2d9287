"""One HTTP request, with its failures sorted into those worth another try and the rest."""

import math
import re
from pathlib import Path

import requests
import urllib3

from genewinnow import __version__
from genewinnow.errors import GenewinnowError

TIMEOUT = 30.0  # seconds without a byte
LONGEST_WAIT = 120.0  # seconds, whatever the server asks for
PATIENCE = 60.0  # seconds of pauses, which makes seven tries
HEADERS = {"User-Agent": f"genewinnow/{__version__}", "Accept-Encoding": "identity"}


class NotFoundError(GenewinnowError):
    """The server or folder has no such file. Where it is listed, it gets four tries."""

    wait, patience = 0.0, 7.0


class PassingError(Exception):
    """A failure that may be over after `wait` seconds, and is worth `patience` seconds of pauses."""

    def __init__(self, url: str, cause: str, wait: float = 0.0, patience: float = PATIENCE) -> None:
        super().__init__(f"Could not download {url}: {cause}.")
        self.wait, self.patience = wait, patience


def append_rest(url: str, partial: Path) -> None:
    """Complete `partial`, or start it again if the server cannot resume."""
    have = partial.stat().st_size if partial.exists() else 0
    headers = HEADERS | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            resumed = response.status_code == 206
            in_place = re.match(rf"bytes {have}-", response.headers.get("Content-Range", ""))
            if response.status_code == 416 or (resumed and not in_place):
                partial.unlink(missing_ok=True)
                raise PassingError(url, "the server could not resume")
            _require_success(url, response)
            with partial.open("ab" if resumed else "wb") as file:
                # Undecoded, as servers call a .gz file gzip-encoded; read1 keeps what came before a cut.
                while block := response.raw.read1(1 << 20, decode_content=False):
                    file.write(block)
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise _interruption(url, f"the server sent nothing for {TIMEOUT:g} s", have, partial) from None
    except requests.exceptions.SSLError as error:
        raise PassingError(url, f"no secure connection could be made ({error})") from None
    except requests.ConnectionError:
        raise PassingError(url, "the server could not be reached, or hung up") from None
    except urllib3.exceptions.HTTPError:
        raise _interruption(url, "the connection was cut", have, partial) from None
    except requests.RequestException as error:
        raise GenewinnowError(f"Cannot download {url} ({error}). Give an https address or a path.") from None


def _interruption(url: str, cause: str, had: int, partial: Path) -> PassingError:
    """A download goes on for as long as it gets further."""
    further = partial.exists() and partial.stat().st_size > had
    return PassingError(url, cause, patience=math.inf if further else PATIENCE)


def _require_success(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in (404, 410):
        raise NotFoundError(f"{url} does not exist (HTTP {status}). Check the address.")
    if status in (408, 429) or status >= 500:
        asked = response.headers.get("Retry-After", "")
        wait = min(float(asked), LONGEST_WAIT) if asked.isdecimal() else 0.0
        raise PassingError(url, f"the server answered HTTP {status}", wait, max(PATIENCE, 5 * wait))
    if status not in (200, 206):
        raise GenewinnowError(f"{url} was refused (HTTP {status}). Check that the file is public.")
