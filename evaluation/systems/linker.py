"""HunFlair2's linker: the ids of a mention's nearest names, by dense and character n-gram similarity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from flair.data import EntityCandidate, Sentence
from flair.datasets.entity_linking import InMemoryEntityLinkingDictionary
from flair.embeddings import DocumentTFIDFEmbeddings, TransformerDocumentEmbeddings
from flair.models.entity_mention_linking import (
    BioSynEntityPreprocessor,
    EntityMentionLinker,
    SemanticCandidateSearchIndex,
    SimilarityMetric,
)

from ..model.annotations import Mention
from ..model.frequency import most_frequent_first
from ..model.ids import code_key
from ..model.labels import label_key

NAMES_SEARCHED = 200
_QUERIES_AT_ONCE = 256


@dataclass
class Linker:
    model: EntityMentionLinker
    barred: Mapping[str, Collection[str]] = field(default_factory=dict)
    """By a label's key, the codes that training gave only to other labels."""

    def rank(self, mentions: Sequence[tuple[Mention, str]], depth: int) -> list[tuple[str, ...]]:
        """Give each mention's best codes. Its document's text may spell out an abbreviation."""
        preprocessor, index = self.model.preprocessor, self.model.candidate_generator
        documents = {text: Sentence(text, use_tokenizer=False) for text in {text for _, text in mentions}}
        preprocessor.initialize(list(documents.values()))
        queries = [preprocessor.process_mention(each.text, documents[text]) for each, text in mentions]
        distinct, nearest = sorted(set(queries), key=lambda query: (len(query), query)), {}
        for start in range(0, len(distinct), _QUERIES_AT_ONCE):
            batch = distinct[start : start + _QUERIES_AT_ONCE]
            for query, hits in zip(
                batch, index.search(batch, min(NAMES_SEARCHED, len(index.ids))), strict=True
            ):
                nearest[query] = list(dict.fromkeys(code for code, _ in hits))
        return [
            tuple(
                [code for code in nearest[query] if code not in self.barred.get(label_key(each.label), ())][
                    :depth
                ]
            )
            for query, (each, _) in zip(queries, mentions, strict=True)
        ]


def build_linker(encoder: str, mentions: Iterable[Mention], names: Mapping[str, str]) -> EntityMentionLinker:
    """Index the mentions' words, each under its most frequent code, and the other names of a code list."""
    preprocessor = BioSynEntityPreprocessor()
    uses: dict[str, list[str]] = defaultdict(list)
    for mention in mentions:
        uses[preprocessor.process_entity_name(mention.text)] += mention.codes
    codes = {
        preprocessor.process_entity_name(name): code for code, name in reversed([*names.items()]) if name
    }
    codes |= {words: most_frequent_first(used, code_key)[0] for words, used in uses.items()}
    spellings = {code_key(code): code for code in codes.values()}
    synonyms = defaultdict(list)
    for words, code in codes.items():
        synonyms[spellings[code_key(code)]].append(words)
    candidates = [
        EntityCandidate(code, first, "codes", synonyms=rest) for code, (first, *rest) in synonyms.items()
    ]
    dictionary = InMemoryEntityLinkingDictionary(candidates, "codes")
    # `EntityMentionLinker.build` takes only encoders of its own list, and would pool as they do.
    embeddings = {
        "dense": TransformerDocumentEmbeddings(
            encoder, cls_pooling="mean", fine_tune=False, use_context_separator=False
        ),
        "sparse": DocumentTFIDFEmbeddings(list(map(Sentence, codes)), analyzer="char", ngram_range=(1, 2)),
    }
    index = SemanticCandidateSearchIndex(embeddings, True, SimilarityMetric.COSINE, show_progress=False)
    index.index(dictionary, preprocessor)
    return EntityMentionLinker(index, preprocessor, "ner", "link", dictionary)
