"""Why a system fails: one run's errors, and what several runs miss or agree on.

`outcomes.judge_run` comes first. The other modules count, draw or compare its outcomes.
"""
