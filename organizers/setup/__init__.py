"""A challenge and its parts: creating, editing and deleting them."""
