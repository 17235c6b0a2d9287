from genewinnow.config.tiles import Tiles
from genewinnow.formats.folder import Folder
from genewinnow.formats.output import write_json, write_text
from genewinnow.report import papers


def test_the_two_ratios_of_failures_are_told_apart(tmp_path):
    exact = {"method": "symmetry", "shapes_fixed": 22, "non_deterministic": 750, "unbound": 100}
    write_json(exact, tmp_path / "tiles/S2_8/summary.json")
    passes = "k\tfalse_passes\tnon_deterministic\tunbound\n1\t9\t1\t1\n8\t2\t440\t200\n"
    write_text(passes, tmp_path / "tiles/S2_8/false_passes.tsv")
    _, theirs, ours = papers.tiles(Folder(tmp_path), Tiles(spaces=["S2_8"]))
    assert (theirs.ours, theirs.difference, "paper's classifier" in theirs.what) == ("2.20", "", True)
    assert (ours.ours, "exact test" in ours.what, "both ways" in ours.difference) == ("7.50", True, True)
