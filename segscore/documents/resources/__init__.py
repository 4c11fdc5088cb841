"""Key-based resource files, each of which holds one language."""
