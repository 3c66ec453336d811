import re
from pathlib import Path

import pytest

import litfass
from litfass.cli import main
from litfass.web.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
TEXT = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")


@pytest.mark.parametrize(
    "command", ["index", "withhold", "release", "decisions", "status", "compact", "verify"]
)
def test_every_option_that_changes_or_guards_a_store_is_documented(command):
    for option in main.commands[command].params:
        names = [name for name in (*option.opts, *option.secondary_opts) if name.startswith("--")]
        assert not names or any(name in TEXT for name in names), names


def test_every_setting_and_user_command_is_documented():
    names = [f"LITFASS_{name.upper()}" for name in Settings.model_fields if name != "source"]
    names += [
        option
        for command in main.commands["user"].commands.values()
        for one in command.params
        for option in one.opts
    ]
    assert [name for name in names if name not in TEXT] == []


def test_every_command_and_python_name_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    assert [name for name in main.commands if f"`litfass {name}`" not in reference] == []
    assert [name for name in litfass.__all__ if name not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
