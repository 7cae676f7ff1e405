"""The part of GitHub's REST API that moot uses, on loopback, as GitHub's docs describe it.

It serves pull request 7 of octo/shop from a real repository. Lists come in small pages, and a
review is refused whole if one of its comments is on a line outside the diff.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

GITHUB_TOKEN = "ghs_madeUp0123456789"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PAGE = 2
_REPO = "/repos/octo/shop"


class GitHub:
    def __init__(self, project):
        self.project, self.user = project, BOT
        self.description = "Averages the prices."
        self.thread, self.inline, self.requests = [], [], []
        self.faults = []
        """(method, the end of a path, status, headers, message), each answered once."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "GITHUB_API_URL": self.url,
            "GITHUB_REPOSITORY": "octo/shop",
            "GITHUB_TOKEN": GITHUB_TOKEN,
        }
        self.push()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def push(self):
        self.base, self.head = self.project.git("rev-parse", "main", "topic").split()

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def answer(self, method, target, headers, body):
        path = urlsplit(target).path
        self.requests.append((method, path))
        for fault in self.faults:
            if fault[0] == method and path.endswith(fault[1]):
                self.faults.remove(fault)
                return fault[2], fault[3], {"message": fault[4]}
        if headers["Authorization"] != f"Bearer {GITHUB_TOKEN}" or not headers["User-Agent"]:
            return 401, {}, {"message": "Bad credentials"}
        if len(body.get("body", "")) > 65_536:
            return 422, {}, {"message": "Body is too long (maximum is 65536 characters)"}
        match method, *path.removeprefix(_REPO).strip("/").split("/"):
            case "GET", "user" if self.user == BOT:
                return 403, {}, {"message": "Resource not accessible by integration"}
            case "GET", "user":
                return 200, {}, self.user
            case "GET", "pulls", "7":
                sides = {"base": {"sha": self.base}, "head": {"sha": self.head}}
                return 200, {}, {"title": "Add a mean", "body": self.description, **sides}
            case "GET", "pulls", "7", "files":
                return self._page(target, self._files())
            case "GET", "pulls", "7", "comments":
                return self._page(target, self.inline)
            case "GET", "issues", "7", "comments":
                return self._page(target, self.thread)
            case "POST", "issues", "7", "comments":
                self.thread.append({"id": len(self.thread), "user": self.user, **body})
                return 201, {}, self.thread[-1]
            case "PATCH", "issues", "comments", number:
                self.thread[int(number)] |= body
                return 200, {}, self.thread[int(number)]
            case "POST", "pulls", "7", "reviews":
                return self._review(body)
        return 404, {}, {"message": "Not Found"}

    def _page(self, target, items):
        url = urlsplit(target)
        page = int(parse_qs(url.query).get("page", ["1"])[0])
        links = [f'<{self.url}{url.path}?page=1>; rel="first"']
        if page * PAGE < len(items):
            links.append(f'<{self.url}{url.path}?page={page + 1}>; rel="next"')
        return 200, {"Link": ", ".join(links)}, items[(page - 1) * PAGE : page * PAGE]

    def _files(self):
        span = f"{self.base}...{self.head}"
        return [
            {"filename": name, "patch": "@@" + diff.partition("\n@@")[2]}
            for name in self.project.git("diff", "--name-only", span).splitlines()
            for diff in [self.project.git("diff", span, "--", name)]
        ]

    def _review(self, review):
        patches = {file["filename"]: file["patch"] for file in self._files()}

        def in_diff(comment):
            sign = {"LEFT": "-", "RIGHT": r"\+"}[comment["side"]]
            hunks = re.findall(rf"(?m)^@@.*? {sign}(\d+),?(\d*)", patches.get(comment["path"], ""))
            return any(0 <= comment["line"] - int(start) < int(n or 1) for start, n in hunks)

        whole = review["body"] and review["event"] == "COMMENT" and review["commit_id"] == self.head
        if not (whole and all(map(in_diff, review["comments"]))):
            return 422, {}, {"message": "Unprocessable Entity"}
        self.inline += [{"user": self.user, **comment} for comment in review["comments"]]
        return 200, {}, {"id": 1}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, headers, payload = self.server.github.answer(
            self.command, self.path, self.headers, body
        )
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    do_GET = do_POST = do_PATCH = _serve

    def log_message(self, *_):
        pass
