"""Whole histories of reviews and debates, each made from one seed and run by the real engine.

    stage.py      what a run can reach: the provider, the journal, kills, caps and resumes
    change.py     a change whose faults are known, and the workspace that holds it
    reviewers.py  seats that review it, and a record of what each reply meant
    reviews.py    one review's history
    truth.py      what must hold of a review, judged on that record and never by moot's rules
    branches.py   a branch that is reviewed again and again, and what must hold of that
    debates.py    the seats, the history and the truth of a debate

A history raises `Broken` if an invariant does not hold. Otherwise it returns a count of what
happened in it.
"""
