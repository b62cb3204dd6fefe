"""Records in two multiprocessing workers, started by the method that the argument names."""

import sys
import threading
import time


def late() -> None:
    import lapse

    time.sleep(0.1)
    with lapse.range("late"):
        pass


def work(with_thread: bool) -> None:
    import lapse

    with lapse.range("work"):
        if with_thread:
            threading.Thread(target=late).start()


def main(method: str, importer: str) -> None:
    if importer == "parent":
        import lapse

        lapse.mark("parent")
        assert "multiprocessing" not in sys.modules
    import multiprocessing

    multiprocessing.set_start_method(method)
    workers = [multiprocessing.Process(target=work, args=(flag,)) for flag in (False, True)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
