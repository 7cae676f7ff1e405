"""The plan procedure: from a task to a plan that several labs have argued over."""
