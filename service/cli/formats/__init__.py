"""A review for other programs: Markdown, SARIF and the annotations of GitHub Actions."""
