"""What each tool tells a host about itself, and what the list costs."""

from support.doors import mcp

CALLS_MODELS = {
    *("deliberate", "review", "resume_run", "discuss", "quorum", "ada", "bo"),
    *("start_run", "plan_outline", "submit_stage"),
}
CHANGES_RECORDS = {
    *("record_outcome", "get_quality_metrics", "set_session_models", "cancel_run", "write_task")
}


async def test_every_tool_says_what_it_changes_and_whom_it_reaches(panel):
    panel.script(ada="x", bo="x")
    async with mcp(panel.config(mcp={"toolsets": ["core", "panels", "plans"]})) as client:
        hints = {tool.name: tool.annotations for tool in await client.list_tools()}

    # As the protocol reads a hint that is left out.
    writing = {name for name, hint in hints.items() if not hint.read_only_hint}
    destructive = {name for name in writing if hints[name].destructive_hint is not False}
    reaching = {name for name, hint in hints.items() if hint.open_world_hint is not False}
    assert writing == CALLS_MODELS | CHANGES_RECORDS
    assert destructive == {"write_task"}
    assert reaching == CALLS_MODELS | {"list_models"}
