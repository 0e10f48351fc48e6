import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evaluation import score
from evaluation.model.ids import code_key, ids_in_list


def counts(result):
    return result["tp"], result["fp"], result["fn"]


def norm(gold, run, **options):
    """Each id is on a span of its own, and the run's are on the gold's first."""
    sides = ({"a": [(n, n + 1, "X", code) for n, code in enumerate(codes)]} for codes in (gold, run))
    return score(*sides, "norm", **options)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("NCBI Gene:7", "7", True),
        ("SCTID: 7", "rs#:7", True),
        ("MGI:MGI:7", "7", True),
        ("23829(Tax:10090)", "23829", True),
        ("23829(Tax:10090)", "10090", False),
        ("MESH:D1|MESH:D2", "d2+d1", True),
        ("tmVar:c|SUB|C|42|T", "C|sub|c|42|t", True),
        ("c|SUB|C|42|T", "c|SUB|T|42|C", False),
        ("|DEL|IVS1+5|A", "|DEL|5+IVS1|A", False),
        ("HLA-A*02:01", "01", False),
    ],
)
def test_which_ids_are_the_same(one, other, same):
    assert (code_key(one) == code_key(other)) == same


@given(
    st.lists(st.sampled_from(["MESH:", "NCBI Gene: ", "d", "7", "+", "|", "c|SUB|", "(Tax:1)"])).map("".join)
)
@example("d(Tax:1)(Tax:1)")
def test_a_key_is_its_own_key(code):
    assert code_key(code_key(code)) == code_key(code)


def test_only_beside_a_variant_group_is_a_gene_no_id():
    assert ids_in_list("p|DEL|508|F;Gene:1,2;RS#:9;VariantGroup:0;CorrespondingSpecies:9606") == (
        "p|DEL|508|F",
        "RS#:9",
    )
    assert ids_in_list("Gene:1,2;MESH:") == ("Gene:1", "2")


@pytest.mark.parametrize(
    ("gold", "run", "expected"),
    [
        (["HP:7", "MONDO:7"], ["HP:7", "MONDO:7"], (2, 0, 0)),
        (["HP:7", "MONDO:7"], ["7", "7"], (2, 0, 0)),
        (["HP:7", "MONDO:7"], ["MONDO:7", "HP:7"], (0, 2, 2)),
        (["HP:7", "MONDO:9"], ["DOID:7", "hp:9"], (1, 1, 1)),
        (["HP:7", "HP:9"], ["MONDO:7", "9"], (2, 0, 0)),
        (["7", "HP:7", "MONDO:7"], ["MONDO:7", "MONDO:7", "MONDO:7"], (2, 1, 1)),
        (["HP:1+MONDO:2"], ["MONDO:1+HP:2"], (0, 1, 1)),
        (["HP:1+MONDO:2"], ["2+HP:1"], (1, 0, 0)),
    ],
)
def test_namespaces_part_ids_only_where_the_gold_uses_both(gold, run, expected):
    assert counts(norm(gold, run)) == counts(norm(gold, run, codes=gold, spans="near")) == expected


def test_one_value_in_two_vocabularies_is_two_codes_of_a_ranking():
    gold = {"a": ["HP:7", "MONDO:7"]}
    result = score(gold, {"a": ["MONDO:7", "HP:7"]}, "coding", without="HP:7")
    assert (counts(result), result.warnings, result.scores["without HP:7"]["tp"]) == ((2, 0, 0), (), 1)
    assert counts(score(gold, {"a": ["7"]}, "coding")) == (1, 0, 1)


def test_a_mapping_tells_two_vocabularies_apart():
    mapping = {"OMIM:1": "MESH:D1", "UMLS:1": "MESH:D2"}
    assert counts(norm(["D1", "D2"], ["OMIM:1", "UMLS:1"], mapping=mapping)) == (2, 0, 0)
