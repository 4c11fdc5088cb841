"""The published quality-estimation systems, behind one interface.

`catalogue.train_system` and `catalogue.read_system` return a `System`, which predicts
a table's labels and can be written to a directory.
"""
