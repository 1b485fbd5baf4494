"""Model-written sample notes. They describe no real patient."""
