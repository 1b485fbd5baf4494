"""The look that the review page and the reports share."""
