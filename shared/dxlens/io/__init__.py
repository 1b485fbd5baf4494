"""Files on disk: tables of notes, results, and the bundle."""
