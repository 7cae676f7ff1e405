"""What the procedures share to let seats read a project: prompts and citations."""
