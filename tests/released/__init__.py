"""What commit cf6e385 released: its store, its surface and its templates must keep working.

`fixture/` was written by that commit's code, with `make.py`. Never rewrite it, and never weaken a
test here. The tests allow additions, and pin no prose.
"""
