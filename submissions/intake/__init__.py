"""From an upload to queued runs: storing it, finding its runs, and the quota."""
