description: One lab drafts and two review, for up to two rounds. The default.
labs: 2
max_rounds: 2
handoff: true
