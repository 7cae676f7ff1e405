- id: moot-review
  name: moot review
  description: Have a panel of models review what is about to be committed.
  entry: moot review --diff staged
  language: python
  pass_filenames: false
  always_run: true  # A commit that only deletes files has none to pass.
  verbose: true  # Otherwise a review that passes is paid for and never shown.
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
