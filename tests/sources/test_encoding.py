"""Files that an encoding has spoilt are refused by line, and sound ones are not."""

import pytest
from readers import ONE, SAMPLES, TWO, corpus, table

from benchbuild.core.errors import UserError

GERMAN = ["Die Tür war schön.", "Er aß früh.", "Wir gehen über die Brücke."]
ENGLISH = ["It is here.", "It isn’t there.", "Nor is this."]


def save(tmp_path, content, name="a.txt"):
    (path := tmp_path / name).write_bytes(content)
    return path


@pytest.mark.parametrize("read", [table, corpus])
@pytest.mark.parametrize("lines", [[ONE, TWO, ONE], GERMAN, ENGLISH])
def test_one_stray_byte_is_named_by_its_line(tmp_path, read, lines):
    text = "".join(line + "\r\n" for line in lines).encode()
    with pytest.raises(UserError, match=r"a\.txt, line 4: has a byte that is not UTF-8"):
        read(save(tmp_path, text + b"caf\xe9 x\r\n" + text))


@pytest.mark.parametrize(
    "name", ["a.csv", "a.jsonl", "a.sfm", "a.dsl", "a.conllu", "bel_Cyrl.dev", "result.json"]
)
def test_no_reader_garbles_a_file_for_one_byte(tmp_path, name):
    read, sample = SAMPLES[name]
    with pytest.raises(UserError, match="not UTF-8"):
        read(save(tmp_path, sample.encode().replace(b" ", b"\x96 ", 1), name))


def test_a_stray_byte_far_into_a_corpus_is_named_by_its_line(tmp_path):
    with pytest.raises(UserError, match=r"line 9,001: .* byte in another encoding"):
        corpus(save(tmp_path, f"{ONE}\n".encode() * 9000 + b"caf\xe9 x\n" + b"more\n" * 9))


@pytest.mark.parametrize("read", [table, corpus])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_in_a_character(tmp_path, read, encoding):
    with pytest.raises(UserError, match="line 2: is cut off"):
        read(save(tmp_path, f"{ONE}\nЯе каса".encode(encoding)[:-1]))


def test_files_of_two_encodings_joined(tmp_path):
    with pytest.raises(UserError, match=r"line 1: .* as do 19 more"):
        table(save(tmp_path, f"{ONE}\n".encode("cp1251") * 20 + TWO.encode()))


@pytest.mark.parametrize("read", [table, corpus])
@pytest.mark.parametrize("line", [ONE, "Żółta łódź płynie.", "这部电影非常好看。"])
def test_letters_saved_as_question_marks(tmp_path, read, line):
    with pytest.raises(UserError, match=r'"\?" in place of letters'):
        read(save(tmp_path, f"{line}\n".encode("cp1252", "replace") * 3))


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        ([ONE, TWO, "Так, там сад."], "cp1251"),
        (GERMAN, "cp1252"),
        (["Really?? Why???", "See a.org/watch?v=x", "Go to a.org/?q"], "ascii"),
        (["C+AGE- and A+BCE-", "So ~{Ky~} it is"], "ascii"),
        (["It isnâ€™t there.", "Café"], "utf-8"),  # garbled before it was saved: `check` says so
    ],
)
def test_sound_text_is_read(tmp_path, lines, encoding):
    rows = table(save(tmp_path, "\n".join(lines).encode(encoding)))
    assert [row["1"] for row in rows] == lines


def test_a_nul_is_named_by_its_line(tmp_path):
    for read in (table, corpus):
        with pytest.raises(UserError, match=r"NUL character \(line 2\)"):
            read(save(tmp_path, f"{ONE}\n{TWO}\0\n".encode()))


def test_xml_saved_as_utf8_under_its_old_declaration(tmp_path):
    book = f'<?xml version="1.0" encoding="windows-1251"?>{SAMPLES["a.fb2"][1]}'
    for encoding in ("cp1251", "utf-8"):
        assert corpus(save(tmp_path, book.encode(encoding), "a.fb2")) == [ONE]


@pytest.mark.parametrize("read", [table, corpus])
def test_chinese_that_passes_for_utf8_in_places_is_read(tmp_path, read):
    lines = ["这部电影非常好看，我们全家都很喜欢。"] * 30 + [
        "这个酒店的房间里面wifi没 信号也不好。"
    ]
    found = read(save(tmp_path, "\n".join(lines).encode("gbk")))
    assert lines[-1] in str(found[-1])


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_utf8_and_a_stray_byte_on_each_line(tmp_path, end):
    with pytest.raises(UserError, match=r"line 2: .* as do 2 more"):
        table(
            save(
                tmp_path,
                f"text{end}".encode()
                + f"Es war schön, 5 ?{end}".encode().replace(b"?", b"\x80") * 3,
            )
        )


@pytest.mark.parametrize("read", [table, corpus])
def test_utf8_after_a_long_start_in_ascii(tmp_path, read):
    assert ONE in str(read(save(tmp_path, b"It is here.\n" * 30_000 + ONE.encode()))[-1])


def test_a_text_that_starts_like_a_missing_value_in_json(tmp_path):
    path = save(tmp_path, b'[{"text": ": NaN, he said", "stars": NaN}]', "a.json")
    assert corpus(path) == [": NaN, he said"]
