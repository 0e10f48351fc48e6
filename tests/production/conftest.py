import os

import pytest

from tests.production.services import seaweedfs


@pytest.fixture(scope="package")
def object_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.delenv("AWS_PROFILE", raising=False)
        with seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as store:
            yield store
