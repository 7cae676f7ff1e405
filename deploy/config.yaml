# Servers and workers read this same file. Keys go in .env.

# These mock seats give canned answers, to try the set-up with. Replace them with your own, as in
#   skeptic: {adapter: anthropic, model: claude-sonnet-5-5, role: skeptic}
seats:
  first: {adapter: mock, model: "Yes"}
  second: {adapter: mock, model: "Yes", role: skeptic}

decision_graph:
  url: ${DATABASE_URL}

storage:
  auto_export: false  # Any server renders any transcript from the journal.
