"""How every procedure asks a seat."""
