"""What every procedure's results and transcripts are made with."""
