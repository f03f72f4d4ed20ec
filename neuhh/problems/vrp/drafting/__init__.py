"""Ruin and recreate without windows, tried on a vectorised copy of a few routes."""
