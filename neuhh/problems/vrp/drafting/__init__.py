"""Ruin and recreate, tried on a vectorised copy of a few routes."""
