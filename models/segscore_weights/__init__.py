"""The weights that we trained, and their manifest. See models/MODEL_CARD.md."""
