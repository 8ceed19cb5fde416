"""How much memory a process holds, apart from the files that it has mapped."""

import ctypes
import sys

import psutil

from ordcorpus.util.paths import ON_WINDOWS

# macOS's rusage_info_v0 is a UUID and ten counters, of which the eighth is ri_phys_footprint.
_RUSAGE_WORDS, _FOOTPRINT = 2 + 10, 2 + 7


def own_memory(process: psutil.Process) -> int:
    if sys.platform == "darwin":
        # There, psutil can tell mapped files apart only for the system's administrator.
        usage = (ctypes.c_uint64 * _RUSAGE_WORDS)()
        if ctypes.CDLL(None).proc_pid_rusage(process.pid, 0, usage) == 0:
            return usage[_FOOTPRINT]
    info = process.memory_info()
    # On Windows, vms is the memory that is committed to this process alone.
    return info.vms if ON_WINDOWS else info.rss - getattr(info, "shared", 0)
