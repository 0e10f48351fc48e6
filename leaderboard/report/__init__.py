"""The tables and figures of a challenge's overview paper, and the downloads of every board."""
