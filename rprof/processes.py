"""What differs between Windows and the rest, for the processes that rprof starts."""

import os
import sys
import time
from typing import Any

# For Popen, so that Ctrl-C reaches only the caller, which handles it.
APART: dict[str, Any]

if sys.platform == "win32":
    import ctypes
    import subprocess

    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

    def wait_for_parent(parent: int) -> None:
        """There getppid does not change when the parent dies."""
        synchronize, for_ever = 0x00100000, -1
        kernel = ctypes.windll.kernel32
        kernel.WaitForSingleObject(kernel.OpenProcess(synchronize, False, parent), for_ever)

else:
    APART = {"start_new_session": True}

    def wait_for_parent(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
