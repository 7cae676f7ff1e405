"""Describes what moot offers as a flat table, and says what one table breaks of an earlier one.

A row's name is a path, such as `tool/deliberate/options`. Its lists may grow. Everything else in it
must stay as it is, except that what was required may cease to be.
"""

import inspect
import sys
from importlib.metadata import entry_points

from pydantic import BaseModel
from typer.main import get_command

import moot.service
from support.doors import served


def breaks(released, today):
    for path, was in released.items():
        if (now := today.get(path)) is None:
            yield f"{path} is gone"
            continue
        for fact, value in was.items():
            if fact != "required" and not _keeps(fact, value, now.get(fact)):
                yield f"{path}: {fact} was {value!r}, and is {now.get(fact)!r}"
    for path, now in today.items():
        newly = now.get("required") and not released.get(path, {}).get("required")
        if newly and path.rpartition("/")[0] in released:
            yield f"{path} is now required"


def _keeps(fact, was, now):
    if isinstance(was, list) and fact != "default":
        return all(each in (now or []) for each in was)
    return was == now


def _internal(name):
    """By name alone, so that its module may move."""
    modules = (module for path, module in list(sys.modules.items()) if path.startswith("moot."))
    found = (vars(module)[name] for module in modules if name in vars(module))
    return next(each for each in found if getattr(each, "__module__", "moot.").startswith("moot."))


def _branches(node, named):
    if "$ref" in node:
        node = named[node["$ref"].rpartition("/")[2]]
    choices = node.get("anyOf") or node.get("oneOf")
    return [b for choice in choices for b in _branches(choice, named)] if choices else [node]


def _rows(path, node, named, *, required=False, within=()):
    branches = _branches(node, named)
    row = {"types": sorted({str(branch.get("type", "any")) for branch in branches})}
    values = [v for b in branches for v in b.get("enum", [b["const"]] if "const" in b else [])]
    yield (
        path,
        row | ({"values": values} if values else {}) | ({"required": True} if required else {}),
    )
    for branch in branches:
        if branch in within:
            continue
        inner = {"[]": branch.get("items"), "*": branch.get("additionalProperties")}
        for name, child in (inner | branch.get("properties", {})).items():
            if child and isinstance(child, dict):
                needed = name in branch.get("required", ())
                yield from _rows(
                    f"{path}/{name}", child, named, required=needed, within=(*within, branch)
                )


def _schema(path, schema):
    return dict(_rows(path, schema, schema.get("$defs", {})))


async def _tools(config):
    rows = {}
    for toolset in ("core", "panels", "plans"):
        async with served(config, [toolset]) as client:
            tools = await client.list_tools()
        rows[f"toolset/{toolset}"] = {"tools": sorted(tool.name for tool in tools)}
        for tool in tools:
            rows |= _schema(f"tool/{tool.name}", tool.input_schema)
    # The published schemas leave the defaults out.
    for spec in (spec for specs in _internal("TOOLSETS").values() for spec in specs):
        for name, field in spec.arguments.model_fields.items():
            row = rows.get(f"tool/{spec.name}/{name}")
            if row and not field.is_required():
                row["default"] = field.get_default(call_default_factory=True)
    return rows


def _takes(parameter):
    if getattr(parameter, "is_flag", False):
        return "nothing"
    return {int: "integer", float: "number"}.get(parameter.type_descriptor.annotation, "text")


def _parameters(path, command):
    yield path, {}
    positional = [p for p in command.params if p.param_type_name == "argument"]
    for p in command.params:
        row = {"default": p.default, "many": p.multiple or p.nargs == -1}
        row |= {"takes": _takes(p)}
        row |= {"required": True} if p.required else {}
        if p in positional:
            yield f"{path}/{positional.index(p) + 1}", row
        else:
            spellings = [*p.opts, *p.secondary_opts]
            yield from ((f"{path}/{s}", row | {"same_as": spellings}) for s in spellings)


def _commands():
    (script,) = entry_points(group="console_scripts", name="moot")
    script.load()
    group = get_command(sys.modules[script.module].app)
    rows = dict(_parameters("command", group))
    for name, command in group.commands.items():
        rows |= _parameters(f"command/{name}", command)
    return rows


def _methods():
    for name, method in inspect.getmembers(moot.service.Council, inspect.isfunction):
        if name.startswith("_") and name not in ("__init__", "__aenter__", "__aexit__"):
            continue
        yield f"method/{name}", {"async": inspect.iscoroutinefunction(method)}
        for place, p in enumerate(inspect.signature(method).parameters.values()):
            if place and p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY):
                row = {"required": True} if p.default is p.empty else {"default": p.default}
                row |= {"place": place} if p.kind == p.POSITIONAL_OR_KEYWORD else {}
                yield f"method/{name}/{p.name}", row


def _exports():
    rows = {}
    for name in moot.service.__all__:
        value = getattr(moot.service, name)
        rows[f"export/{name}"] = {}
        if isinstance(value, type) and issubclass(value, Exception):
            rows[f"export/{name}"] = {"is_a": [base.__name__ for base in value.__mro__]}
        elif isinstance(value, type) and issubclass(value, BaseModel):
            for path, row in _schema(f"result/{name}", value.model_json_schema()).items():
                # Callers read results, so a new field is harmless and a new type is not.
                row.pop("required", None)
                rows[path] = row | {"types": " or ".join(row["types"])}
    return rows


async def declared(config):
    rows = await _tools(config) | _commands() | dict(_methods()) | _exports()
    return rows | _schema("config", _internal("Config").model_json_schema())


def keys_of(path, value):
    """The rows of a result that is a plain dict."""
    rows = {path: {}}
    children = value.items() if isinstance(value, dict) else []
    if isinstance(value, list | tuple):
        children = [("[]", item) for item in value if isinstance(item, dict)]
    for name, child in children:
        rows |= keys_of(f"{path}/{name}", child)
    return rows
