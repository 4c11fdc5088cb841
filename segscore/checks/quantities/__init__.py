"""Numbers, units, currencies, dates, times and identifiers. `check.py` is the entry point."""
