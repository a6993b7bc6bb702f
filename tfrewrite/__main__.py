import sys

# Python has put the working directory first, where a checked repository's click.py would be imported.
if not sys.flags.safe_path:
    del sys.path[0]

from tfrewrite.cli.main import main

main()
