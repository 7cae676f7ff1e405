# Read by `python server.py`, or with `--config config.yaml`. Every key is in docs/config.md.
# With no seat and no adapter, moot runs a small embedded model as a demonstration.

# seats:                      # the default panel: two or more
#   skeptic: {adapter: claude, model: sonnet, role: skeptic}
#   builder: {adapter: codex, role: builder}
#   judge: {adapter: local, model: qwen3-14b, role: judge}

# adapters:                   # only for what has no preset
#   local: {type: http, base_url: "http://localhost:8000/v1"}

defaults:
  rounds: 3                   # at most; a panel that agrees stops sooner
  max_usd: 5                  # the cap on each run; `none` lifts it

storage:
  transcripts_dir: transcripts  # relative to this file
