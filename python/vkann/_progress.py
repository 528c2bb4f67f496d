"""One line that shows how far a long fit has come."""

import sys
import time

QUIET_SECONDS = 2


class Progress:
    """It shows at once if it is verbose. Otherwise it shows after a few seconds, and only in a notebook or on a terminal."""

    def __init__(self, title: str, verbose: bool) -> None:
        self.title, self.verbose, self.start, self.shown = title, verbose, time.monotonic(), ""

    def show(self, share: float) -> None:
        seconds = time.monotonic() - self.start
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        line = f"{self.title}: {share:.0%}, {seconds:.0f} s".ljust(len(self.shown))
        if line != self.shown and (self.verbose or (is_watched and seconds >= QUIET_SECONDS)):
            print("\r" + line, end="", file=sys.stderr, flush=True)
            self.shown = line

    def clear(self) -> None:
        if self.shown:
            print("\r" + " " * len(self.shown) + "\r", end="", file=sys.stderr, flush=True)
