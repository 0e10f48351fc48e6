import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.fixtures.browser", "tests.fixtures.servers", "tests.fixtures.task"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of real corpora and runs, which aren't ours to ship."""
    if not os.environ.get("BAREMO_REFERENCE_DATA"):
        pytest.skip("BAREMO_REFERENCE_DATA does not name the folder of reference data")
    return Path(os.environ["BAREMO_REFERENCE_DATA"]).resolve()
