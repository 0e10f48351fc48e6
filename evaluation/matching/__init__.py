"""Which annotations take part in a score, and which predictions match which gold mentions."""
