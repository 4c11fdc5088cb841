"""Training a term forest, and measuring term extraction."""
