"""Reading what models write. Nothing here calls a model."""
