"""A review: seats find faults apart, code merges them, and the others check the lone ones."""
