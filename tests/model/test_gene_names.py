"""The right scores are always those of the same values under the training names."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError, load_model
from genewinnow.cli.predict import main
from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.genes.hgnc import GeneTable
from genewinnow.model.gene_names import with_genes
from genewinnow.model.signature import Signature
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work
from support.genes import write_hgnc

GENES = ["NDC80", "HLA-DRA", *map("GENE{}".format, range(78))]
RANDOM = np.random.default_rng(1)
VALUES = RANDOM.normal(RANDOM.uniform(6, 12, 80), 0.7, (70, 80)).round(3)
OWN, NEW = (pd.DataFrame(part, columns=GENES).rename(index="s{}".format) for part in np.split(VALUES, [60]))


def saved(folder, formula="[NDC80] - [HLA-DRA]", own=OWN, genes=None, table=None, kind=MatrixPreparer):
    data = FeatureMatrix(own.to_numpy(np.float32).T, own.columns, own.index)
    preparer = kind.fit(data, list(own.index), Chips(), Work(folder))
    model = replace(Signature.from_formula("m", formula), preparer=preparer)
    annotation = pd.DataFrame((genes or {}).items(), columns=["feature", "gene"])
    with_genes({"m": model}, data.features, annotation, table or GeneTable())["m"].save(folder / "m.json")
    return load_model(folder / "m.json")


def assert_same(found, expected):
    assert expected["score"].notna().all()
    assert found["score"].to_dict() == pytest.approx(expected["score"].to_dict(), abs=1e-4)


@pytest.mark.parametrize("name", ["KNTC2", "10403", "ENSG00000080986.9", "NDC80|10403", "NDC80 /// X"])
def test_a_model_remembers_its_genes_other_names(name, tmp_path):
    model = saved(tmp_path, table=GeneTable.read(write_hgnc(tmp_path)))
    assert_same(model.predict(NEW.rename(columns={"NDC80": name, "HLA-DRA": "HLA.DRA"})), model.predict(NEW))
    stored = json.loads((tmp_path / "m.json").read_text())["genes"]
    assert stored["NDC80"]["synonyms"] == "NDC80|KNTC2|HEC|HEC1|GeneID:10403|ENSG00000080986"


def test_a_model_without_them_asks_for_the_table(tmp_path, capsys):
    model, old, table = saved(tmp_path), NEW.rename(columns={"NDC80": "KNTC2"}), write_hgnc(tmp_path)
    with pytest.raises(GenewinnowError, match="--genes"):
        model.predict(old)
    assert_same(model.predict(old, genes=table), model.predict(NEW))
    old.T.to_csv(tmp_path / "old.csv")
    assert main([str(tmp_path / "m.json"), str(tmp_path / "old.csv"), "--genes", str(table)]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 11
    with pytest.raises(GenewinnowError, match="'NDC80' could be any of 'HEC1', 'KNTC2'"):
        model.predict(old.assign(HEC1=8.0), genes=table)


def test_a_model_of_probe_sets_understands_symbols(tmp_path):
    probes = {gene: f"{number}_at" for number, gene in enumerate(GENES)}
    own, genes = OWN.rename(columns=probes), {probe: gene for gene, probe in probes.items()}
    model = saved(tmp_path, "[0_at] - [1_at]", own, genes)
    NEW.to_csv(tmp_path / "samples_in_rows.csv")
    for data in (NEW, tmp_path / "samples_in_rows.csv"):
        assert_same(model.predict(data), model.predict(NEW.rename(columns=probes)))
    with pytest.raises(GenewinnowError, match="measure one gene at different levels"):
        saved(tmp_path, "[0_at] - [1_at]", own, genes | {"1_at": "NDC80"}).predict(NEW)


def test_salmons_transcripts_are_summed(tmp_path):
    own, new = (np.rint(2**table) for table in (OWN, NEW))
    model = saved(tmp_path, own=own, kind=CountsPreparer)
    names = [f"ENST{number:011}.2" for number in range(160)]
    pd.DataFrame({"TXNAME": [name[:-2] for name in names], "GENEID": GENES * 2}).to_csv(
        tmp_path / "map.csv", index=False
    )
    for sample, counts in new.iterrows():
        first = counts.to_numpy() * np.random.default_rng(2).uniform(size=80)
        (folder := tmp_path / "salmon" / sample).mkdir(parents=True)
        reads = {
            "Name": names,
            "Length": 900,
            "EffectiveLength": 700,
            "TPM": 1,
            "NumReads": [*first, *counts - first],
        }
        pd.DataFrame(reads).to_csv(folder / "quant.sf", sep="\t", index=False)
    assert_same(model.predict(tmp_path / "salmon", annotation=tmp_path / "map.csv"), model.predict(new))
