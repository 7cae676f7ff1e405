"""What moot sends, and what the loopback GitHub answers, against GitHub's published description."""

import json
import re
import subprocess

import jsonschema
import pytest

from support.pulls import AFTER, finding, review, votes

pytestmark = pytest.mark.outside

# Runs each query on GitHub's schema, with the loopback's reply as the only source of values.
_REPLAY = """
const fs = require("fs"), { buildClientSchema, graphqlSync } = require("graphql");
const described = JSON.parse(fs.readFileSync("node_modules/@octokit/graphql-schema/schema.json"));
const schema = buildClientSchema(described.data ?? described, { assumeValid: true });
const fieldResolver = (value, args, context, info) => value[info.path.key];
const replay = ([{ query, variables }, { data }]) =>
  graphqlSync({ schema, source: query, variableValues: variables, rootValue: data, fieldResolver });
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(replay)));
"""


@pytest.fixture
def exchanges(project, config, github, panel, monkeypatch):
    """Of a pull request on which moot makes every kind of request."""

    def post():
        review(project, config, "--pr", 7, "--post", env=github.env)

    monkeypatch.setattr("moot.adapters.github.summary._STATE_CHARS", 500)
    votes(panel, finding(), finding("No test covers any of this.", None))
    post()
    github.reply(github.inline[0], "maintainer", "/dismiss It is a sample's mean.")
    post()
    # As when a dismissal in the repository's file has lapsed.
    reopened = github.inline[1]
    reopened.update(resolved=True, body=reopened["body"].replace(":open:", ":closed:"))
    project.commit({"stats.py": f"{AFTER}MORE = 1\n"})
    github.push()
    post()
    return github.exchanges


def as_closed(schema, description, *, whole):
    """JSON Schema that allows no other fields. A reply need not be `whole`: moot reads few."""
    if "$ref" in schema:
        schema = description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    closed = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        closed["items"] = as_closed(schema["items"], description, whole=whole)
    if fields := schema.get("properties"):
        closed["properties"] = {
            name: as_closed(field, description, whole=whole) for name, field in fields.items()
        }
        closed["additionalProperties"] = False
        closed["required"] = schema.get("required", []) if whole else []
    return closed


def test_every_exchange_is_as_github_describes_it(exchanges, checkers):
    description = json.loads((checkers / "github-rest.json").read_bytes())
    routes = {
        re.sub(r"\{\w+\}", "[^/]+", route.replace("{ref}", ".+")): methods
        for route, methods in description["paths"].items()
    }
    operations = set()
    for method, path, sent, status, reply in exchanges:
        if path == "/graphql":
            continue
        operation = next(
            methods[method.lower()]
            for route, methods in routes.items()
            if re.fullmatch(route, path) and method.lower() in methods
        )
        operations.add(operation["operationId"])
        answer = operation["responses"][str(status)]
        for value, described in ((sent, operation.get("requestBody")), (reply, answer)):
            if value:
                schema = described["content"]["application/json"]["schema"]
                jsonschema.validate(value, as_closed(schema, description, whole=value is sent))
    assert len(operations) == 10, operations

    queries = [(sent, reply) for _, path, sent, _, reply in exchanges if path == "/graphql"]
    assert len({sent["query"] for sent, _ in queries}) == 4
    node = [checkers / "bin/node", "-e", _REPLAY]
    done = subprocess.run(
        node, input=json.dumps(queries).encode(), cwd=checkers, capture_output=True
    )
    assert json.loads(done.stdout or "0") == [reply for _, reply in queries], done.stderr
