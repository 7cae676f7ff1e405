"""The MCP server over stdio, with the config.yaml beside this file."""

from pathlib import Path

from moot.service.cli.main import serve_beside

if __name__ == "__main__":
    serve_beside(Path(__file__).resolve().with_name("config.yaml"))
