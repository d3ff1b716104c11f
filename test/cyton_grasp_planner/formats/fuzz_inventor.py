"""Fuzzes the Inventor and VRML parser: `python fuzz_inventor.py [CORPUS] -max_total_time=60`.

It needs `pip install atheris`. Any exception but `InputError` is a finding, and so is an error
that gives no line, or a shape that is not finite.
"""

import logging
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
with atheris.instrument_imports(include=["cyton_grasp_planner"]):
    from support.inventor import SAMPLES, check_parse


def main():
    logging.disable(logging.WARNING)
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as seeds:
        for index, text in enumerate(SAMPLES):
            Path(seeds, str(index)).write_text(text)
        atheris.Setup([*sys.argv, seeds, "-timeout=5", "-max_len=2048"], check_parse)
        with np.errstate(under="ignore"):
            atheris.Fuzz()


if __name__ == "__main__":
    main()
