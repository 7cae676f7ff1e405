"""What users have stored must open whole, and its unfinished runs must go on.

Each folder holds a store and an export that one release wrote, and is named for its commit. Never
rewrite one. `runs.json` has each run's id, the calls that it bought, and what was decided.
`results.json.xz`, where there is one, has the whole result that the release gave for each run.
"""
