import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.pipeline.unnamed_config import unnamed_config
from support.workflow import CHECKOUT


def test_the_demo_runs_only_where_the_user_has_no_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert unnamed_config().resolve() == (CHECKOUT / "config/config.yaml").resolve()
    (tmp_path / "config.yaml").touch()
    with pytest.raises(GenewinnowError, match=r"--configfile config\.yaml"):
        unnamed_config()
