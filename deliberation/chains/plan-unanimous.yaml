description: One lab drafts and up to five review. Every critic must sign off, within three rounds.
labs: 5
max_rounds: 3
signoff: unanimous
handoff: true
