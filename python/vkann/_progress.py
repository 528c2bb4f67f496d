"""One line that shows how far a long fit has come."""

import sys
import time

QUIET_SECONDS = 2


class Progress:
    """It shows at once if it is verbose. Otherwise it shows after a few seconds, and only in a notebook or on a terminal."""

    def __init__(self, title: str, verbose: bool) -> None:
        self.title, self.verbose, self.start, self.width = title, verbose, time.monotonic(), 0

    def show(self, share: float) -> None:
        seconds = time.monotonic() - self.start
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if self.verbose or (is_watched and seconds >= QUIET_SECONDS):
            line = f"{self.title}: {share:.0%}, {seconds:.0f} s"
            print("\r" + line.ljust(self.width), end="", file=sys.stderr, flush=True)
            self.width = len(line)

    def clear(self) -> None:
        if self.width:
            print("\r" + " " * self.width + "\r", end="", file=sys.stderr, flush=True)
