"""The part of GitHub's REST and GraphQL APIs that moot uses, on loopback.

It serves pull request 7 of octo/shop from a real repository. Lists come in small pages, `base.sha`
stays where it first was, and a review is refused whole if one of its comments is on a line outside
the diff. tests/ci/test_github_description.py holds it against GitHub's published description.
"""

import json
import re
from copy import deepcopy
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import parse_qs, urlsplit

from .loopback import LoopbackServer

GITHUB_TOKEN = "ghs_madeUp0123456789"
BOT = "github-actions[bot]"
PAGE = 2
_REPO = "/repos/octo/shop"
_NOT_FOUND = 404, {}, {"message": "Not Found"}


class GitHub:
    def __init__(self, project, tls=None):
        self.project, self.user = project, BOT
        self.description, self.state = "Averages the prices.", "open"
        self.thread, self.inline = [], []
        """The conversation, and the comment that opens each thread on the diff."""
        self.permissions = {"maintainer": "write", "owner": "admin", "triager": "read"}
        self.may_resolve = True
        self.exchanges = []
        """(method, path, the request's body, status, the reply's body)"""
        self.faults = []
        """(method, the end of a path, status, headers, message or body), each answered once."""
        self._ids = count(5_000_000_000)
        self._diffs = {}
        self._server = LoopbackServer(_Handler)
        self._server.github = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.env = {
            "GITHUB_API_URL": self.url,
            "GITHUB_REPOSITORY": "octo/shop",
            "GITHUB_TOKEN": GITHUB_TOKEN,
        }
        self.base = project.git("rev-parse", "main")
        self.push()
        self._server.start()

    def close(self):
        self._server.stop()

    def push(self):
        self.tip, self.head = self.project.git("rev-parse", "main", "topic").split()

    def comment(self, user, body, **more):
        """A new comment, for the caller to put in its list."""
        return {"id": next(self._ids), "user": user, "body": body, "editor": None, **more}

    def opening(self, user, **fields):
        self.inline.append(self.comment(user, replies=[], resolved=False, **fields))
        return self.inline[-1]

    def reply(self, opening, user, body):
        opening["replies"].append(self.comment(user, body))
        return opening["replies"][-1]

    @property
    def writes(self):
        return [
            (method, path)
            for method, path, body, *_ in self.exchanges
            if method != "GET" and not body.get("query", "").startswith("query")
        ]

    def answer(self, method, target, headers, body):
        status, extra, reply = self._answer(method, target, headers, body)
        self.exchanges.append((method, urlsplit(target).path, body, status, deepcopy(reply)))
        return status, extra, reply

    def _answer(self, method, target, headers, body):
        path = urlsplit(target).path
        for fault in self.faults:
            if fault[0] == method and path.endswith(fault[1]):
                self.faults.remove(fault)
                return *fault[2:4], {"message": fault[4]} if isinstance(fault[4], str) else fault[4]
        if headers["Authorization"] != f"Bearer {GITHUB_TOKEN}" or not headers["User-Agent"]:
            return 401, {}, {"message": "Bad credentials"}
        if any(len(each.get("body", "")) > 65_536 for each in [body, *body.get("comments", [])]):
            return _invalid({"code": "custom", "field": "body", "message": "Body is too long"})
        match method, *path.removeprefix(_REPO).strip("/").split("/"):
            case "POST", "graphql":
                return 200, {}, self._graphql(body["query"], body["variables"])
            case "GET", "pulls", "7":
                return 200, {}, self._pull()
            case "GET", "git", "ref", "heads", "main":
                return 200, {}, {"object": {"sha": self.tip}}
            case "GET", "collaborators", login, "permission" if login in self.permissions:
                return 200, {}, {"permission": self.permissions[login]}
            case "GET", "pulls", "7", "files":
                return self._page(target, self._files())
            case "POST", "issues", "7", "comments":
                self.thread.append(self.comment(self.user, **body))
                return 201, {}, {"id": self.thread[-1]["id"]}
            case "PATCH" | "DELETE", "issues" | "pulls" as kind, "comments", number:
                return self._change(self.thread if kind == "issues" else self.inline, number, body)
            case "POST", "pulls", "7", "reviews":
                return self._review(body)
            case "POST", "pulls", "7", "comments":
                return self._on_file(body)
        return _NOT_FOUND

    def _pull(self):
        base = {"sha": self.base, "ref": "main", "repo": {"clone_url": f"{self.url}/octo/shop.git"}}
        sides = {"base": base, "head": {"sha": self.head}}
        return {"title": "Add a mean", "body": self.description, "state": self.state, **sides}

    def _change(self, comments, number, body):
        """With no body, the comment is deleted."""
        for comment in comments:
            if comment["id"] == int(number) and body:
                comment.update(body, editor=self.user)
                return 200, {}, {"id": comment["id"]}
            if comment["id"] == int(number):
                comments.remove(comment)
                return 204, {}, None
        return _NOT_FOUND

    def _page(self, target, items):
        url = urlsplit(target)
        page = int(parse_qs(url.query).get("page", ["1"])[0])
        links = [f'<{self.url}{url.path}?page=1>; rel="first"']
        if page * PAGE < len(items):
            links.append(f'<{self.url}{url.path}?page={page + 1}>; rel="next"')
        return 200, {"Link": ", ".join(links)}, items[(page - 1) * PAGE : page * PAGE]

    def _files(self):
        if (span := f"{self.tip}...{self.head}") not in self._diffs:
            self._diffs[span] = [
                {"filename": name, "patch": "@@" + diff.partition("\n@@")[2]}
                for name in self.project.git("diff", "--name-only", span).splitlines()
                for diff in [self.project.git("diff", span, "--", name)]
            ]
        return self._diffs[span]

    def _review(self, review):
        patches = {file["filename"]: file["patch"] for file in self._files()}

        def in_diff(comment):
            sign = {"LEFT": "-", "RIGHT": r"\+"}[comment["side"]]
            hunks = re.findall(rf"(?m)^@@.*? {sign}(\d+),?(\d*)", patches.get(comment["path"], ""))
            return any(0 <= comment["line"] - int(start) < int(n or 1) for start, n in hunks)

        whole = review["body"] and review["event"] == "COMMENT" and review["commit_id"] == self.head
        if not (whole and all(map(in_diff, review["comments"]))):
            return _invalid("Line could not be resolved")
        for comment in review["comments"]:
            self.opening(self.user, **comment)
        return 200, {}, {"id": 1}

    def _on_file(self, comment):
        paths = [file["filename"] for file in self._files()]
        if comment["subject_type"] != "file" or comment["path"] not in paths:
            return _invalid({"code": "invalid", "field": "path"})
        return 201, {}, {"id": self.opening(self.user, **comment, line=None)["id"]}

    def _graphql(self, query, variables):
        if mutation := re.search(r"(un)?resolveReviewThread", query):
            if not self.may_resolve:
                error = {"type": "FORBIDDEN", "message": "Resource not accessible by integration"}
                return {"data": {mutation[0]: None}, "errors": [error]}
            (opening,) = (each for each in self.inline if f"T{each['id']}" == variables["id"])
            opening["resolved"] = not mutation[1]
            return {"data": {mutation[0]: {"thread": {"id": variables["id"]}}}}
        threads = "reviewThreads" in query
        nodes = [*map(_thread_node, self.inline)] if threads else [*map(_node, self.thread)]
        start = int(variables["after"] or 0)
        more = {"hasNextPage": start + PAGE < len(nodes), "endCursor": str(start + PAGE)}
        page = {"pageInfo": more, "nodes": nodes[start : start + PAGE]}
        repository = {"pullRequest": {"list": page}}
        return {"data": {"viewer": {"login": self.user}, "repository": repository}}


def _invalid(error):
    return 422, {}, {"message": "Validation Failed", "errors": [error]}


def _thread_node(opening):
    nodes = [*map(_node, [opening, *opening["replies"]])]
    comments = {"opening": {"nodes": nodes[:1]}, "latest": {"nodes": nodes[-100:]}}
    return {"id": f"T{opening['id']}", "isResolved": opening["resolved"], **comments}


def _node(comment):
    return {
        "fullDatabaseId": str(comment["id"]),
        "body": comment["body"],
        "lastEditedAt": comment["editor"] and "2026-01-01T00:00:00Z",
        "author": _actor(comment["user"]),
        "editor": _actor(comment["editor"]),
    }


def _actor(login):
    """GraphQL leaves [bot] off an author's login, though not off the viewer's."""
    if not login:
        return None
    name = login.removesuffix("[bot]")
    return {"__typename": "User" if name == login else "Bot", "login": name}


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
        if payload is not None:
            self.wfile.write(json.dumps(payload).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
