"""The same as `litfass index`: python scripts/build_index.py FOLDER [OPTIONS]."""

import sys

from litfass.cli import main

if __name__ == "__main__":
    main(["index", *sys.argv[1:]], prog_name="litfass")
