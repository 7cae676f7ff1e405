"""The MCP server."""

import os

# FastMCP reads these as it is imported. Left alone, it would ask the internet for updates, and
# take its settings from a .env in the current folder, which may be anyone's.
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"
os.environ["FASTMCP_TELEMETRY_MODE"] = "off"
os.environ["FASTMCP_ENV_FILE"] = os.devnull
