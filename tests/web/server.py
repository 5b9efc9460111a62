"""Real `sarcover` processes on loopback, which never use a real base map."""

import json
import signal
import subprocess
import sys
import tempfile


class Process:
    """A verb that runs until it is stopped. `said` is the JSON that it printed once it was ready."""

    def __init__(self, *arguments, **options):
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        line = [sys.executable, "-m", "sarcover", *map(str, arguments), "--json"]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=self._log, text=True, **options)
        ready = self.process.stdout.readline()
        assert ready, f"{arguments[0]} ended with {self.process.wait()}: {self.log}"
        self.said = json.loads(ready)

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def kill(self):
        """As a power cut would."""
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self.process.stdout.close()
        sys.stderr.write(self.log)
        self._log.close()


class Server(Process):
    """`link` is the one-time link that it printed, if any."""

    def __init__(self, folder, *arguments, verb="serve", **options):
        self.folder = folder
        place = ("-o", folder) if verb == "demo" else ("--workspace", folder)
        super().__init__(verb, *place, "--port", 0, "--base-map", "none", *arguments, **options)
        self.url, self.link = self.said["url"], self.said["link"]
