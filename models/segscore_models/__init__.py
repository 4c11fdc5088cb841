"""Networks, their training and evaluation, and the recipes that rebuild the shipped model."""
