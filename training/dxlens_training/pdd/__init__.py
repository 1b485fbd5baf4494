"""Fits PDD: bin, take residuals, disentangle them, grow patterns and weigh them."""
