"""Everyday words that get a capital in hasty writing, and name nothing: "Buy Milk, Eggs and Bread"."""

from graphmem.extraction import lexicon, words
from graphmem.extraction.runs import Clues, Span, lower_at
from graphmem.extraction.sentences import Word


def without(found: list[Word], spans: list[Span], clues: Clues) -> list[Span]:
    """The spans that are not such words."""
    kept: list[Span] = []
    for start, end in spans:
        plain = not found[start].quoted and found[start].start not in clues.known
        follows_name = bool(kept) and start - kept[-1][1] < 3
        stray = plain and all(_is_everyday(word.lower) for word in found[start:end])
        if end - start == 1:
            stray = stray and not (follows_name or lexicon.is_surname(found[start].lower)) and _is_item(found, start)
        else:
            stray = stray and _is_phrase(found, start, end)
        if not stray:
            kept.append((start, end))
    return kept


def _is_everyday(word: str) -> bool:
    listed = word in words.BRANDS or word in words.JOBS or lexicon.is_place(word)
    return not (listed or lexicon.is_given_name(word)) and (lexicon.is_ordinary(word) or lexicon.is_plural(word))


def _is_item(found: list[Word], i: int) -> bool:
    """Whether the word is one of a list, unlike those of "Today, Target announced" and "my bank, Chime"."""
    earlier, before, after = (lower_at(found, j) for j in (i - 2, i - 1, i + 1))
    if before in words.ERRANDS:
        return found[i - 1].opens
    listed = before in (",", "then") or (before == "and" and i > 1 and found[i - 2].capital)
    described = earlier in words.KINDS or earlier in words.RELATIVES or earlier in words.CHATTER
    judged = after == "is" and lower_at(found, i + 2) in words.VERDICTS
    alone = after in ("", ",", ".", "!", "and", "at", "after", "first")
    return listed and not described and (judged or alone)


def _is_phrase(found: list[Word], start: int, end: int) -> bool:
    """Whether the words are a wish, "a Great Weekend", or part of a sentence in which every word has a capital."""
    if found[start].lower in words.OPENERS and lower_at(found, start - 1) == "a":
        return True
    titled = all(word.capital or not word.text.isalpha() or word.lower in words.MINOR for word in found)
    joined = any(word.lower in words.FUNCTION and word.lower not in words.MINOR for word in found[start:end])
    return titled and joined and len(found) > end - start + 1
