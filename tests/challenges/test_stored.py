import io
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from challenges.models import SubtrackGold
from challenges.spooled import ZippedTexts
from challenges.stored import pack_annotations, pack_texts, scored_documents
from evaluation.model.annotations import Annotations, Mention, Relation

names = st.text(st.characters(codec="utf-8", exclude_characters="\0/\\"), min_size=1, max_size=20)


@given(st.dictionaries(names, st.text(st.characters(codec="utf-8"))))
def test_packed_texts_read_back_as_zipfile_reads_them(texts):
    packed = pack_texts(texts).read()
    read, archive = ZippedTexts(io.BytesIO(packed)), zipfile.ZipFile(io.BytesIO(packed))

    assert dict(read) == dict(read) == texts
    assert {name: archive.read(f"{name}.txt").decode() for name in read} == texts
    assert read.get("no/such text") is None


def test_scored_documents_are_those_with_mentions_codes_or_relations(db):
    drug = Mention("DRUG", ((0, 4),))
    for relations in ({}, {"related": [Relation("IS", drug, drug)], "unrelated": []}):
        gold = Annotations(
            {"empty": [], 'añ"o': [drug]}, {"coded": ["1"]}, relations, {"given": {"T1": drug}}
        )
        part = SubtrackGold()
        part.annotations.save("gold", pack_annotations(gold), save=False)
        assert scored_documents(part) == gold.documents
