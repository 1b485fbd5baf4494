"""What happens to a list of codes once it is chosen: edits, DRG, HCCs and the audit."""
