"""A lab's own work: making models, and measuring them on its photos."""
