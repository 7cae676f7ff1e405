"""An HTTP server on loopback that uses no processor time while it waits, and stops at once."""

import socket
import threading
from http.server import ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    """`serve_forever` would wake every so often to see whether it should stop."""

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def start(self):
        self._thread.start()

    def stop(self):
        if self._stopping:
            return
        self._stopping = True
        socket.create_connection(self.server_address).close()  # This ends its wait.
        self._thread.join()
        self.server_close()

    def _serve(self):
        while not self._stopping:
            self.handle_request()

    def verify_request(self, request, client_address):
        return not self._stopping
