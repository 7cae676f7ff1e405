"""What the procedures share to let seats read a project: look-ups, citations and prompts."""
