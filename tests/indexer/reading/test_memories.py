import pytest

from indexer.reading.memories import read_memory
from pseudoalign_types import PseudoalignError

PO = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=ISO-8859-1\\n"\n{}\n\n'
PO += 'msgid "The bridge"\nmsgstr "Die Brücke"\n'
SAME = {
    "a.xlf": '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en" target-language="de">'
    '<body><group><trans-unit><source>The <g id="1">bridge</g></source><target>Die Brücke</target>'
    "<alt-trans><target>Der Steg</target></alt-trans></trans-unit></group></body></file></xliff>",
    "a.sdlxliff": '<xliff><file source-language="en"><trans-unit><source>The bridge !</source><seg-source>'
    '<mrk mtype="seg" mid="1">The bridge</mrk> !</seg-source><target><mrk mtype="seg" mid="1">Die Brücke</mrk> !'
    "</target></trans-unit></file></xliff>",
    "b.xliff": '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file><unit><segment>'
    '<source>The<ph id="1"/>bridge</source><target><pc id="2">Die Brücke</pc></target></segment></unit></file></xliff>',
    "a.po": PO.format('"Language: de\\n"').encode("latin-1"),
    "de/LC_MESSAGES/a.po": (PO.format("") + '\n#, fuzzy\nmsgid "a"\nmsgstr "b"\n').encode("latin-1"),
}


@pytest.mark.parametrize("name", SAME)
def test_each_kind_of_file_gives_the_same_segments(save, name):
    assert list(read_memory(save(name, SAME[name]), ["de", "en"])) == [{"en": "The bridge", "de": "Die Brücke"}]


def test_plural_forms(save):
    save("fr.po", 'msgid "a day"\nmsgid_plural "days"\nmsgstr[0] "un jour"\nmsgstr[1] "jours"\n')
    assert list(read_memory("fr.po", ["en", "fr"])) == [{"en": "a day", "fr": "un jour"}, {"en": "days", "fr": "jours"}]


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ('<g id="1">Take the <hi>north</hi> road.</g>', "Take the north road."),
        ("one<ph>&lt;br/></ph>two<x/><x/>three<ph/>.", "one two three."),
        ("<bpt>&lt;b></bpt>B<ept>&lt;/b></ept>ridge", "Bridge"),
        ("one<ept>&lt;/li></ept><bpt>&lt;li></bpt>two", "one two"),
        ("10<bpt>&lt;sup></bpt>6<ept>&lt;/sup></ept> 2", "10⁶ 2"),
        ('10<g ctype="x-superscript">6</g>', "10⁶"),
        ("A fee.<ph>{\\footnote <sub>Net.</sub>}</ph>", "A fee. Net."),
        ("橋<ph/>です", "橋です"),
    ],
)
def test_inline_tags_neither_lose_nor_glue_words(save, segment, text):
    save("a.tmx", f'<tmx><tu><tuv xml:lang="en"><seg>{segment}</seg></tuv></tu></tmx>')
    assert list(read_memory("a.tmx")) == [{"en": text}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.po", 'msgid "a"\nmsgstr "b"\n', "a.po: .* does not name its target language"),
        ("de.po", 'msgid "a"\nwhat\n', r"de.po: cannot be read as a PO file: .*line 2"),
        ("a.xlf", "<x>\n<unit><source/><target/></unit></x>", "a.xlf, line 2: it does not name its source language"),
    ],
)
def test_errors(save, name, content, message):
    with pytest.raises(PseudoalignError, match=message):
        list(read_memory(save(name, content), ["en", "de", "fr"]))
