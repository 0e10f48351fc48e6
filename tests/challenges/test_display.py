import pytest

from challenges.templatetags.display import file_size


@pytest.mark.parametrize(
    ("size", "shown"),
    [
        (0, "0 bytes"),
        (1, "1 byte"),
        (1023, "1023 bytes"),
        (1024, "1 KiB"),
        (1587, "1.5 KiB"),
        (2**28, "256 MiB"),
    ],
)
def test_a_size_is_written_in_the_units_of_the_upload_form(size, shown):
    assert file_size(size) == shown
