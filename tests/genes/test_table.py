import socket
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from genewinnow import GenewinnowError
from genewinnow.config.genes import HGNC_VARIABLE
from genewinnow.config.settings import read_settings
from genewinnow.genes.download import fetch_gene_table
from genewinnow.genes.hgnc import GeneTable
from support.genes import write_hgnc

LIST = {"gp": {"candidates": ["TP53"]}}


def fetched(config, cache):
    return fetch_gene_table(read_settings(config).gene_table, cache)


@pytest.fixture
def refusing():
    """The address of a port that is ours, and takes no calls."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/hgnc.txt"


def test_only_a_run_with_names_to_match_wants_the_default_table(monkeypatch):
    assert read_settings(LIST).gene_table.address is None  # as conftest.py has it
    monkeypatch.setenv(HGNC_VARIABLE, "copy.txt")
    assert read_settings(LIST).gene_table.address == "copy.txt"
    for config in ({}, LIST | {"cohort": {"simulate": {}}}, LIST | {"genes": {"table": "none"}}):
        assert read_settings(config).gene_table.address is None


def test_it_is_downloaded_once(tmp_path):
    write_hgnc(tmp_path)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = {"genes": {"table": f"http://127.0.0.1:{server.server_port}/hgnc.txt"}}
        table = fetched(config, tmp_path / "cache")
        server.shutdown()
    assert table.meanings(["KNTC2"]) == ["NDC80"]
    assert fetched(config, tmp_path / "cache") == table


def test_offline_nobody_waits_and_only_a_named_table_is_needed(refusing, monkeypatch, tmp_path):
    monkeypatch.setenv(HGNC_VARIABLE, refusing)
    started = time.monotonic()
    assert not fetched(LIST, tmp_path).entries
    with pytest.raises(GenewinnowError, match=r"genes\.table: .*cannot be reached"):
        fetched({"genes": {"table": refusing}}, tmp_path)
    assert time.monotonic() - started < 20


def test_a_custom_download_and_our_own_copy(tmp_path):
    (path := tmp_path / "custom.txt").write_text(
        "Approved symbol\tPrevious symbols\tAlias symbols\tNCBI Gene ID(supplied by NCBI)\n"
        "NDC80\tKNTC2\tHEC, HEC1\t10403\nA12M1~withdrawn\t\t\t\n"
    )
    table = GeneTable.read(path)
    assert table.entries == {"NDC80": (["KNTC2"], ["HEC", "HEC1"], ["GeneID:10403"])}
    for own in (table, GeneTable()):
        own.save(path)
        assert GeneTable.load(path) == own


@pytest.mark.parametrize("text", ["id,gene\na,TP53\n", "symbol,prev_symbol\n"])
def test_another_table_is_refused(text, tmp_path):
    (path := tmp_path / "genes.csv").write_text(text)
    with pytest.raises(GenewinnowError, match="is not HGNC's table"):
        GeneTable.read(path)
