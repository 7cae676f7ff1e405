"""What every procedure runs on: journalled steps, calls and the cap."""
