"""A small series in GEO's folder tree, and a loopback server for it that fails on request."""

import gzip
import io
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from genewinnow.config.settings import read_settings
from genewinnow.simulate.affymetrix import cel_bytes

SERIES = "GSE3494"
SOFT = "series/GSE3nnn/GSE3494/soft/GSE3494_family.soft.gz"
RAW_TAR = "series/GSE3nnn/GSE3494/suppl/GSE3494_RAW.tar"
MATRIX = "series/GSE3nnn/GSE3494/matrix/GSE3494_series_matrix.txt.gz"
WEB_PAGE = b"<!DOCTYPE html>\n<html><body>Service unavailable</body></html>\n"
COLUMNS = {"sample": "INDEX (ID)", "time": "DSS TIME", "event": "DSS EVENT"}


def cohort_with(**keys):
    return read_settings({"cohort": keys}).cohort


def put(path, content):
    content = content.encode() if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return path


def chip(seed, chip_type="TYPE-A", side=6):
    return cel_bytes(chip_type, np.random.default_rng(seed).integers(50, 9000, (side, side)).astype("f4"))


def sample_entry(accession, platform="GPL96", characteristics=(), files=(), title=None):
    return [
        f"^SAMPLE = {accession}",
        f"!Sample_title = {title or accession}",
        *(f"!Sample_characteristics_ch1 = {line}" for line in characteristics),
        f"!Sample_platform_id = {platform}",
        *(f"!Sample_supplementary_file = ftp://old.invalid/pub/geo/DATA/{name}" for name in files),
        *("#ID_REF = ", "!sample_table_begin", "ID_REF\tVALUE", "1007_s_at\t9.5", "!sample_table_end"),
    ]


def family(samples, series_lines=()):
    """The text of a SOFT family file; `samples` maps accessions to the keywords of `sample_entry`."""
    lines = ["^DATABASE = GeoMiame", "!Database_name = GEO", f"^SERIES = {SERIES}", "!Series_title = A test"]
    lines += [*(f"!Series_sample_id = {accession}" for accession in samples), *series_lines]
    lines += [
        "^PLATFORM = GPL96",
        "!platform_table_begin",
        "ID\tGene",
        "1007_s_at\tDDR1",
        "!platform_table_end",
    ]
    for accession, keywords in samples.items():
        lines += sample_entry(accession, **keywords)
    return "\n".join(lines) + "\n"


def paired_series(root, patients=3):
    """Laid out as GSE3494 is. Patient Pn has the chips GSM7910n and GSM7920n. Returns each chip's path."""
    chips = {
        f"GSM79{platform}0{patient}": (f"P{patient}", f"TYPE-{'AB'[platform - 1]}", f"GPL{95 + platform}")
        for platform in (1, 2)
        for patient in range(patients)
    }
    tables = [
        "#GEO Sample Accession # = the sample",
        "!series_table_begin = Chips",
        "GEO Sample Accession #\tPatient ID\tAffy platform",
        *(f"{accession}\t{patient} \t{kind}\t" for accession, (patient, kind, _) in reversed(chips.items())),
        "!series_table_end",
        "#INDEX (ID) = the patient",
        "!series_table_begin = Patients",
        "INDEX (ID)\tER status\tDSS TIME (years)\tDSS EVENT (1=death)",
        *(
            f"P{patient}\tER{'+?-'[patient % 3]}\t{patient + 0.5}\t{patient % 2}\t"
            for patient in range(patients)
        ),
        "!series_table_end",
    ]
    samples = {
        accession: {
            "platform": platform,
            "files": [f"{accession}.{kind}.gz" for kind in ("CHP", "CEL", "EXP")],
        }
        for accession, (_, _, platform) in chips.items()
    }
    put(root / SOFT, family(samples, tables))
    return {
        name: put(root / f"samples/GSM79nnn/{name}/suppl/{name}.CEL.gz", chip(int(name[3:]), kind))
        for name, (_, kind, _) in chips.items()
    }


def put_tar(path, members):
    """`members` maps a name to its bytes, or to (tar type, link target)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (member.type, member.linkname), content = content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


class Server(ThreadingHTTPServer):
    """Serves `root`. `faults[path]` lists what goes wrong with the next requests for that path."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.faults, self.requests = {}, []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.active = self.most_active = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        with server.lock:
            server.requests.append((name, start))
            fault = server.faults[name].pop(0) if server.faults.get(name) else None
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        time.sleep(0.005)  # long enough for requests to overlap
        with server.lock:
            server.active -= 1
        if not (server.root / name).is_file():
            self.answer(404, WEB_PAGE)
        elif isinstance(fault, int):
            self.answer(fault, WEB_PAGE, {"Retry-After": "7"} if fault == 429 else {})
        elif fault == "stall":
            server.closing.wait()
        elif fault != "hang up":
            self.send_file((server.root / name).read_bytes(), 0 if fault == "no ranges" else start, fault)

    def send_file(self, content, start, fault):
        if start >= len(content):
            return self.answer(416, b"")
        body = {"web page": WEB_PAGE, "short": content[:-20]}.get(fault, content[start:])
        headers = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
        headers |= {"Content-Encoding": "gzip"} if fault == "called encoded" else {}
        self.answer(206 if start else 200, body, headers, sent=50 if fault in ("cut", "freeze") else None)
        return fault == "freeze" and self.server.closing.wait()

    def answer(self, status, body, headers=(), sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *arguments):
        pass
