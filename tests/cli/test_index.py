from pathlib import Path

from helpers import python


def test_the_script_is_the_index_command(source, store):
    script = Path(__file__).parents[2] / "scripts" / "build_index.py"
    output = python(
        f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')", source, "--store", store
    )
    assert output.startswith("8 added")
