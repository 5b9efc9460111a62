"""Which of a user's classes a word for land cover means, in English or Korean."""

import re
from collections.abc import Sequence

from sarcover.core.legend import Class, Legend, fold

# Each kind of ground, with the other words for it.
_SYNONYMS = {
    "water": "lake, river, sea, ocean, pond, reservoir, canal, stream, open water, permanent water, surface water, "
    "물, 수역, 수계, 수체, 하천, 강, 호수, 바다, 저수지",
    "built-up": "urban, town, city, village, settlement, building, built, house, housing, residential, urban fabric, "
    "developed, artificial, impervious, 건물, 건축물, 도시, 도심, 시가지, 시가화, 시가화건조, 주거, 주거지, 마을",
    "industry": "industrial, factory, commercial, retail, warehouse, 공장, 공업, 산업, 상업",
    "road": "street, highway, transport, 도로, 길, 교통",
    "railway": "rail, railroad, 철도",
    "forest": "tree, wood, 산림, 삼림, 숲, 나무, 임야, 산",
    "farmland": "crop, field, agriculture, agricultural, arable, cultivated, 농지, 농경지, 경작지, 농업, 농작물",
    "paddy": "rice, rice field, paddy field, rice paddy, 논, 답",
    "dry field": "밭, 전",
    "orchard": "vineyard, 과수원",
    "grass": "meadow, pasture, grass and scrub, 초지, 풀, 잔디, 목초지",
    "scrub": "shrub, bush, heath, 관목",
    "park": "공원",
    "wetland": "marsh, swamp, bog, herbaceous wetland, 습지",
    "bare": "barren, soil, bare soil, bare rock, rock, sand, 나지, 맨땅",
    "snow and ice": "snow, ice, glacier, 눈, 얼음",
    "vegetation": "green, greenery, vegetated, 식생, 녹지",
}
# The wider kind that will do where the user has no class of the narrow one.
_WIDER = {
    **dict.fromkeys(("high density", "medium density", "low density", "industry"), "built-up"),
    **dict.fromkeys(("paddy", "dry field", "orchard"), "farmland"),
    **dict.fromkeys(("forest", "farmland", "grass", "scrub"), "vegetation"),
    "railway": "road",
    "mangroves": "forest",
}


def _key(name: str) -> str:
    """A name without its case, punctuation, plural and empty ending, so that "Crop lands" is "crop"."""
    letters = re.sub(r"[\W_]", "", str(fold(name)))
    singular = re.sub("(?<=[a-z]{2}[^s])s$", "", re.sub("ies$", "y", letters))
    return re.sub("(?<=..)(land|area|cover|body|ground|site|surface|zone|지역|용지)$", "", singular)


_KINDS = {_key(word): _key(kind) for kind, words in _SYNONYMS.items() for word in (kind, *words.split(", "))}
_WIDER_KINDS = {_key(kind): _key(wider) for kind, wider in _WIDER.items()}


def _keys(name: str) -> list[str]:
    """A name's key, and those of its parts if it lists several, as "Lakes and rivers" and "산림 (forest)" do."""
    return [key for part in (name, *re.split(r"[/,&()]| and | or ", name)) if (key := _key(part))]


def match(words: Sequence[str], classes: Legend) -> Class | None:
    """The class that the first word means, or else the next. Failing all, a class of a wider kind."""
    for entry in classes:
        if fold(entry.name) == fold(words[0]):
            return entry
    keys = [_key(word) for word in words if not word.lstrip("-").isdigit()]
    for key in keys:
        if wider := _WIDER_KINDS.get(_KINDS.get(key, key)):
            keys.append(wider)
    named = [(entry, _keys(entry.name)) for entry in classes if entry.is_named]
    for key in keys:
        kind = _KINDS.get(key)
        # Of the classes of one kind, the best has one of these very words, or else the kind's plain name.
        ranked = [
            ([word not in own for word in keys], kind not in own, len(own), entry)
            for entry, own in named
            if key in own or (kind and kind in map(_KINDS.get, own))
        ]
        if ranked:
            return min(ranked)[-1]
    return None
