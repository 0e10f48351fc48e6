"""The product's settings on a scratch folder. Tests never use the DATABASE_URL of a real installation."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="baremo-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("REDIS_URL", "EMAIL_URL", "BAREMO_URL", "BAREMO_S3_BUCKET"):
    os.environ.pop(_name, None)
os.environ.update(
    BAREMO_DATA_DIR=_folder,
    BAREMO_SECRET_KEY="only-for-tests",
    DATABASE_URL=os.environ.get("BAREMO_TEST_DATABASE_URL", ""),
)

from baremo.settings import *  # noqa: E402, F403
from baremo.settings import DATABASES  # noqa: E402

# A file, not memory, so that threads meet SQLite's real locks. Two test runs never share a database.
DATABASES["default"]["TEST"] = {
    "NAME": f"baremo_test_{os.getpid()}" if os.environ["DATABASE_URL"] else f"{_folder}/test.sqlite3"
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
