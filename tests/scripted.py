"""An extractor that reads each text as a test says, so that tests of the store do not depend on a model."""

from dataclasses import replace

from graphmem.extraction import Extraction, Name, StatedAttribute, StatedRelation


def person(words, **more):
    return Name(words, "PERSON", **more)


def org(words, **more):
    return Name(words, "ORG", **more)


class Scripted:
    """Takes the names and facts of each text. Any other text has none."""

    def __init__(self, script):
        self.script = script
        self.shown = {}

    def extract(self, passages):
        for passage in passages:
            self.shown[passage.text] = [turn.text for turn in passage.earlier()], passage.facts()
            items = self.script.get(passage.text, ())
            kinds = (Name, StatedRelation, StatedAttribute)
            yield Extraction(*([item for item in items if isinstance(item, kind)] for kind in kinds))


INES, BREVIK, LUMORA = person("Ines"), org("Brevik"), org("Lumora")
ARNE, HE = person("Arne", aliases=("Ines's husband",)), person("He", pronoun=True)
JOB = StatedRelation(INES, "WORKS_AT", BREVIK)
LIFE = {
    "I work at Brevik": [JOB],
    "I'm a designer at Brevik": [JOB, StatedAttribute(INES, "title", "designer")],
    "I also work at Lumora": [replace(JOB, target=LUMORA)],
    "I work at Lumora now": [replace(JOB, target=LUMORA, replaces=True)],
    "I quit my job": [replace(JOB, target=None, ended=True)],
    "Brevik has rebranded as Lumora": [StatedRelation(BREVIK, "SAME_AS", LUMORA)],
    "I left Lumora": [replace(JOB, target=LUMORA, ended=True)],
    "My husband Arne turns 50 soon": [StatedRelation(ARNE, "SPOUSE_OF", INES)],
    "I met Tom Weir": [person("Tom Weir")],
    "He's really into birdwatching": [StatedAttribute(HE, "does:birdwatching", True)],
    "We split up": [StatedRelation(INES, "PARTNER_OF", None, ended=True)],
    "Mochi": [StatedRelation(INES, "OWNS", Name("Mochi", "ANIMAL"), leans=True)],
    "Brevik called": [Name("Brevik", "CONCEPT", sure=False)],
}
"""Turns of one conversation, all of them Ines's."""
