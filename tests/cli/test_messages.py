"""What the keeper is told when a command didn't do what it seems to."""

import subprocess

from helpers import cli, python


def test_the_report_names_the_column_that_was_found_by_trial(library):
    library.scan("17.jpg", "18.jpg")
    library.index()
    table = library.export("Nr;Signatur;Titel\n17;P-1;A\n18;P-2;B\n")
    assert "The pictures are named by: Nr." in library.cli("index", "--metadata", table).stdout


def test_a_takedown_on_a_read_only_store_says_that_it_did_not_happen(library):
    """The child drops root, who could write anywhere."""
    library.scan("a.jpg")
    library.index()
    code = (
        "import os, sys; from litfass import LitfassError, withhold\n"
        "os.chdir(sys.argv[1]); os.geteuid() or (os.chroot('.'), os.setuid(65534))\n"
        "try: withhold('a.jpg', store='.')\nexcept LitfassError as error: print(error)"
    )
    subprocess.run(["chmod", "-R", "a+rX,a-w", library.store], check=True)
    message = python(code, library.store)
    subprocess.run(["chmod", "-R", "u+w", library.store], check=True)
    assert message.endswith("The decision was NOT recorded: nothing was withheld or released")


def test_a_garbled_catalogue_needs_a_backup(library):
    library.scan("a.jpg")
    library.index()
    (library.store / "catalogue.sqlite").write_bytes(b"garbled" * 1000)
    message = library.cli("status").stderr
    assert "restore it from a backup" in message
    assert "litfass verify" not in message


def test_an_import_of_decisions_says_if_there_is_no_store_yet(library):
    library.scan("a.jpg")
    library.index()
    file = library.folder / "decisions.json"
    library.cli("decisions", "--export", file)
    assert "no store" not in library.cli("decisions", "--import", file).stderr
    typo = library.folder / "stroe"
    assert f"no store at {typo} yet" in cli("decisions", "--import", file, "--store", typo).stderr
