"""Architecture decision records: finding them, reading them and keeping the store in line."""
