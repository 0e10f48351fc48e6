"""Texts and gold: importing them, and correcting the gold."""
