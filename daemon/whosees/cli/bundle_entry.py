"""The entry point of the bundle, whose one executable is the command, the native host and the workers."""

import multiprocessing
import os
import runpy
import sys


def run_bundle() -> None:
    """Run the module that follows `-m` in `sys.argv`, as Python would, or else the `whosees` command."""
    # tqdm's lock makes multiprocessing start its resource tracker with this executable.
    multiprocessing.freeze_support()
    _restore_environment()
    if len(sys.argv) > 2 and sys.argv[1] == "-m" and sys.argv[2].partition(".")[0] == "whosees":
        module_name = sys.argv[2]
        del sys.argv[1:3]
        runpy.run_module(module_name, run_name="__main__")
    else:
        from whosees.cli.main import main

        main()


def _restore_environment() -> None:
    """Undo the changes of PyInstaller's bootloader to the environment that child processes inherit."""
    if sys.platform == "linux":
        # Otherwise systemctl and browsers would load the bundle's libraries in place of the system's.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if library_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = library_path
    # A child process of the same executable must then set its library path again.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
