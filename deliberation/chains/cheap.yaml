description: As verify, on the cheapest seats of two labs.
labs: {max: 2, pick: cheapest}
max_rounds: 2
handoff: true
