description: Up to five labs propose blind, debate, and review for up to three rounds.
labs: 5
proposals: {parts: 3}
debate: true
max_rounds: 3
handoff: true
