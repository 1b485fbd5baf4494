"""CDS Hooks: a card for each suggested code, and feedback on the cards."""
