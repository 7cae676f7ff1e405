"""What every procedure's prompts are made with."""
