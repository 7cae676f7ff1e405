"""The command line."""

import atexit
import gc

# A command's start is nearly all imports, whose objects stay. At Python's own threshold the
# collector walks them again and again, and once more at exit: two fifths of a short command's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
