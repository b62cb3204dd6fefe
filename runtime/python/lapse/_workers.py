"""Finalizes in multiprocessing's forked workers, which leave by os._exit and run no exit handler.

multiprocessing and threading are touched only if the program has imported them.
"""

import os
import sys
from typing import Any

from ._native import finalize


def _other_threads() -> list[Any]:
    threading = sys.modules["threading"]
    own = (threading.main_thread(), threading.current_thread())
    return [thread for thread in threading.enumerate() if not thread.daemon and thread not in own]


def _finalize_after_threads() -> None:
    while threads := _other_threads():
        threads[0].join()
    finalize()


def _end_worker() -> None:
    # The worker joins its threads only after its finalizers, and some end only then.
    if _other_threads():
        sys.modules["threading"].Thread(target=_finalize_after_threads, daemon=False).start()
    else:
        finalize()


def _begin_worker(util: Any) -> None:
    if sys.modules["multiprocessing"].get_start_method(allow_none=True) != "spawn":
        util.Finalize(None, _end_worker, exitpriority=-sys.maxsize)


_is_watching = False


def _watch() -> None:
    """Has each worker that begins from now on, in this process or a child, finalize at its end."""
    global _is_watching
    util = sys.modules.get("multiprocessing.util")
    if util and not _is_watching:
        _is_watching = True
        util.register_after_fork(util, _begin_worker)


def finalize_in_workers() -> None:
    os.register_at_fork(after_in_child=_watch)
    _watch()
    if _is_watching and sys.modules["multiprocessing"].parent_process():
        _begin_worker(sys.modules["multiprocessing.util"])
