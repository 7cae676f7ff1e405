- id: moot-review
  name: moot review
  description: Have a panel of models review what is about to be committed.
  entry: moot review --diff staged
  language: python
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
