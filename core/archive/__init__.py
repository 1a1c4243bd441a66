"""Tar and zip archives, and the manifest that a collection holds."""
