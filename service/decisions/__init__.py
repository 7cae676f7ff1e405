"""What the Council does with stored decisions."""
