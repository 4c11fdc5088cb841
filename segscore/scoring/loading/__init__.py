"""Model loading: the registry, manifests, bundles, encoder weights and small models."""
