"""All that configures or patches Celery. Read it again before raising the bound on Celery's version."""
