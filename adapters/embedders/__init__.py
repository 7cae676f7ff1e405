"""Text similarity back ends."""
