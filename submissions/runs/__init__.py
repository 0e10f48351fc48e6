"""A run after it was sent: its description, the organizers' rulings, and mail about it."""
