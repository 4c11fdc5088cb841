"""The persistent cache of results and embeddings, which the commands share between runs."""
