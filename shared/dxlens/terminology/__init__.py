"""ICD's codes and wording, and the tables of clinical knowledge."""
