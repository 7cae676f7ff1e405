"""How a debate is counted, stopped and decided: pure functions of its brief and its rounds."""
