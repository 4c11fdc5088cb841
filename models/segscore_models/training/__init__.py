"""Training the quality network. Needs torch."""
