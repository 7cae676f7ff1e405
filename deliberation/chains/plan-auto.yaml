description: Every stage, with up to five labs. Unattended, so its questions take their defaults.
labs: 5
questions: {wait: false}
proposals: {parts: 3}
debate: true
max_rounds: 3
handoff: true
