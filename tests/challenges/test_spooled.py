import io
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from challenges.spooled import ZippedTexts
from challenges.stored import pack_texts

names = st.text(st.characters(codec="utf-8", exclude_characters="\0/\\"), min_size=1, max_size=20)


@given(st.dictionaries(names, st.text(st.characters(codec="utf-8"))))
def test_packed_texts_read_back_as_zipfile_reads_them(texts):
    packed = pack_texts(texts).read()
    read, archive = ZippedTexts(io.BytesIO(packed)), zipfile.ZipFile(io.BytesIO(packed))

    assert dict(read) == dict(read) == texts
    assert {name: archive.read(f"{name}.txt").decode() for name in read} == texts
    assert read.get("no/such text") is None
