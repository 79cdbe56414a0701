"""vehsim against real cars, and the page that reports it."""

import sys

import pytest
from support import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
import validate

ENERGY, SINGLE_GEAR, GEARED = validate.STUDIES


@pytest.mark.parametrize(
    ("study", "count", "limit"),
    [(ENERGY, 14, 0.08), (SINGLE_GEAR, 8, 0.07), (GEARED, 9, 0.07)],
    ids=["energy", "single gear", "geared"],
)
def test_real_cars_are_matched_as_the_docs_say(study, count, limit):
    comparisons = study.compare(validate.TABLES)
    judged = [comparison for comparison in comparisons if comparison.group != "quicker"]
    assert len(judged) == count
    assert validate.mean_error(judged) <= limit
    page = (ROOT / "docs" / "validation.md").read_text(encoding="utf-8")
    assert validate.markdown(study, comparisons) in page
