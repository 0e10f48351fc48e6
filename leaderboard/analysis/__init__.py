"""Why systems fail, on the server: a run's errors, a board's hard mentions, and the silver standard."""
