import runpy

from support import ROOT


def test_the_api_page_is_current():
    """The script also refuses a public name that it does not list, or that has no docstring."""
    page = runpy.run_path(str(ROOT / "scripts" / "write_api.py"))["page"]()
    assert page == (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), "Run `make docs`."
