"""Real `moot worker` processes."""

import os
import subprocess
import time

from .doors import MOOT


class Worker:
    def __init__(self, config, log, *arguments, env=None):
        self._log = log
        with log.open("w") as stderr:
            self.process = subprocess.Popen(
                [MOOT, "worker", "--config", config, *map(str, arguments)],
                env={**os.environ, "LOG_LEVEL": "info", **(env or {})},
                stderr=stderr,
            )

    @property
    def said(self):
        return self._log.read_text()

    def wait_to_say(self, words):
        deadline = time.monotonic() + 60
        while words not in self.said:
            assert self.process.poll() is None and time.monotonic() < deadline, self.said
            time.sleep(0.02)
        return self

    def ready(self):
        return self.wait_to_say("Ready")

    def kill(self):
        self.process.kill()
        self.process.wait()
