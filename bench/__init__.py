"""Measures the fieldmark command against its targets, and beside the tools that people use today."""
