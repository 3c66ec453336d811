import pytest

from litfass.demo import write_demo


@pytest.fixture(scope="package")
def classes(tmp_path_factory):
    """Eight class folders of twelve posters."""
    folder = tmp_path_factory.mktemp("classes")
    write_demo(folder, 96)
    return folder


@pytest.fixture(scope="package")
def small():
    """A network that trains quickly."""
    return "efficientnet-b0:side=64"
