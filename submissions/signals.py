from django.dispatch import Signal

results_changed = Signal()
"""Sent with `phase` and `subtrack`, inside the transaction that changed that board's rows."""
