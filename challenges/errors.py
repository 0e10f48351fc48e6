class NotAllowed(Exception):
    """A rule of the challenge forbids this now. The message says which, in words for the person who asked."""
