import subprocess
import sys

import pytest

from tests.fixtures.servers import plain_environment

JOB = """
import baremo.celery
from jobs.execution.memory import limited_memory

with limited_memory():
    import io
    import threading

    import numpy
    import pandas
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().plot(pandas.Series([1, 2]))
    figure.savefig(io.BytesIO(), format="pdf")
    print((numpy.ones((300, 300)) @ numpy.ones((300, 300)))[0, 0])
    all_started = threading.Barrier(11)  # A transfer from S3 uses ten.
    for _ in range(10):
        threading.Thread(target=all_started.wait, daemon=True).start()
    all_started.wait()
    try:
        bytearray(256 * 2**20)
    except MemoryError:
        print("refused")
print(len(bytearray(256 * 2**20)) // 2**20)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_libraries_and_threads_start_under_the_lowest_limit_which_ends_with_the_job(tmp_path):
    env = plain_environment() | {"BAREMO_DATA_DIR": str(tmp_path), "BAREMO_JOB_MEMORY_LIMIT_MIB": "256"}
    done = subprocess.run([sys.executable, "-c", JOB], env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["300.0", "refused", "256"], done.stderr
