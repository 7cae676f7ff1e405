"""The first format that was released. The migrations start from a store that has it."""

revision = "0003"
down_revision = None
