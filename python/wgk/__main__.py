"""The `wgk` command: but for `chat`, it hands over to the program that the package carries."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from wgk import _chat


def main() -> NoReturn:
    if sys.argv[1:2] == ["chat"]:
        sys.exit(_chat.main(sys.argv[2:]))
    program = Path(__file__).with_name("wgk")
    if sys.platform == "win32":  # Its exec would return to the shell at once.
        sys.exit(subprocess.call([program.with_suffix(".exe"), *sys.argv[1:]]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execv(program, ["wgk", *sys.argv[1:]])


if __name__ == "__main__":
    main()
