"""Class tables and feedback pages."""
