"""The browser editor: its static page, and the server that stores its document."""
