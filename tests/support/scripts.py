"""A rule's script, for a test that calls its function."""

import runpy

from support.workflow import CHECKOUT


def script(name):
    return runpy.run_path(str(CHECKOUT / "scripts" / f"{name}.py"))[name]
