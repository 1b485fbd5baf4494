"""ICD codes: how they are spelled, and what each one means."""
