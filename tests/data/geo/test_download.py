"""One file from a loopback server that fails in each way that real ones do."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from genewinnow import GenewinnowError
from genewinnow.data.geo import transfer
from genewinnow.data.geo.download import cache_path, fetch
from support.geo_mirror import WEB_PAGE, Server, put

NAME = "a/data.soft.gz"


@pytest.fixture
def content(server):
    return put(server.root / NAME, np.random.default_rng(1).bytes(2000)).read_bytes()


@pytest.fixture
def get(server, content, tmp_path):
    return lambda name=NAME, **keywords: fetch(f"{server.url}/{name}", tmp_path / "cache", **keywords)


def test_nothing_downloads_twice_even_for_jobs_at_once(server, get, content):
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: get(), range(4)))
    assert paths == {get()}
    assert get().read_bytes() == content
    assert server.requests == [(NAME, 0)]


def test_two_sources_do_not_share_a_file(get, content, tmp_path):
    other = Server(tmp_path / "other")
    theirs = put(other.root / NAME, "something else").read_bytes()
    try:
        assert get().read_bytes() == content
        assert fetch(f"{other.url}/{NAME}", tmp_path / "cache").read_bytes() == theirs
    finally:
        other.close()


@pytest.mark.parametrize(("name", "status"), [("absent.gz", 404), (NAME, 403)])
def test_a_lasting_refusal_is_not_tried_again(server, get, name, status):
    server.faults[NAME] = [status]
    with pytest.raises(GenewinnowError, match=f"{name}.*HTTP {status}"):
        get(name)
    assert len(server.requests) == 1


def test_a_busy_server_gets_growing_pauses_and_the_wait_that_it_asks_for(server, get, content, pauses):
    server.faults[NAME] = [503, 429, 500, "hang up", 502]
    assert get().read_bytes() == content
    assert pauses == [1, 7, 9, 18, 36]


def test_a_server_that_never_recovers_is_given_up(server, get, tmp_path):
    server.faults[NAME] = [503] * 50
    with pytest.raises(GenewinnowError, match=r"Could not download .*HTTP 503"):
        get()
    assert len(server.requests) == 7
    assert not list(tmp_path.glob("cache/*/a/*.gz"))


def test_cuts_are_resumed_for_as_long_as_bytes_arrive(server, get, content):
    server.faults[NAME] = ["cut"] * 9 + [503]
    assert get().read_bytes() == content
    assert [start for _, start in server.requests] == [*range(0, 500, 50), 450]


@pytest.mark.parametrize(("fault", "resumed_at"), [("stall", 0), ("freeze", 50)])
def test_a_stall_times_out(server, get, content, monkeypatch, fault, resumed_at):
    monkeypatch.setattr(transfer, "TIMEOUT", 0.5)
    server.faults[NAME] = [fault]
    assert get().read_bytes() == content
    assert server.requests[-1] == (NAME, resumed_at)


@pytest.mark.parametrize("faults", [["cut", "no ranges"], ["web page"], ["short"], ["called encoded"]])
def test_what_is_kept_is_the_servers_file(server, get, content, faults):
    server.faults[NAME] = faults
    assert get().read_bytes() == content


def test_an_error_page_is_refused_in_the_end(server, get, tmp_path):
    server.faults[NAME] = ["web page"] * 50
    with pytest.raises(GenewinnowError, match="web page"):
        get()
    assert not [path for path in tmp_path.glob("cache/*/a/*") if path.stat().st_size]


@pytest.mark.parametrize("damage", [lambda good: good[:1000], lambda good: WEB_PAGE, lambda good: b""])
def test_a_bad_cached_file_is_fetched_again(get, content, damage):
    get().write_bytes(damage(content))
    assert get().read_bytes() == content


@pytest.mark.parametrize("left", [lambda good: good[:700], lambda good: b"x" * 700, lambda good: good * 2])
def test_what_a_killed_job_left_is_resumed_or_replaced(server, get, content, tmp_path, left):
    target = cache_path(f"{server.url}/{NAME}", tmp_path / "cache")
    put(target.with_name(f".{target.name}.part"), left(content))
    assert get().read_bytes() == content
    assert server.requests[0] == (NAME, len(left(content)))


def test_checksums(server, get, content, tmp_path):
    with pytest.raises(GenewinnowError, match="sha256 0000"):
        get(sha256="0" * 64)
    with pytest.raises(GenewinnowError, match="sha256 0000"):
        fetch(server.root / NAME, tmp_path, "0" * 64)
    assert get(sha256=hashlib.sha256(content).hexdigest()).read_bytes() == content


def test_no_address_leaves_the_cache(tmp_path):
    assert (
        cache_path("http://127.0.0.1/../%2e%2e/a%2F..%2F..%2Fb", tmp_path).resolve().is_relative_to(tmp_path)
    )
