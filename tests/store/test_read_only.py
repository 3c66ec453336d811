import shutil
import subprocess

from helpers import python


def test_a_store_is_served_without_being_written(demo_store, posters, tmp_path):
    """The reader drops root, who could write anywhere."""
    code = (
        "import os, sys, litfass; image = open(sys.argv[2], 'rb').read(); litfass.Collection(sys.argv[1]).search(image, q='rings', facets=True)\n"
        "os.chdir(sys.argv[1]); os.geteuid() or (os.chroot('.'), os.setuid(65534))\n"
        "print(litfass.Collection('.').search(image, q='generated', facets=True).matches[0].path, os.access('.', os.W_OK))"
    )
    replica = shutil.copytree(demo_store, tmp_path / "replica")
    for path in (replica, *replica.rglob("*")):
        path.chmod(0o555)
    assert python(code, replica, posters[4]) == "rings/generated-005.jpg False"
    subprocess.run(["chmod", "-R", "u+w", replica], check=True)
