"""Folders, archives and compressed files as streams, within limits."""
