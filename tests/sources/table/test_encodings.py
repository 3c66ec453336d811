import pytest

from litfass.errors import SourceError

TEXT = "Datei;Titel\np1.jpg;„Groß“ – Café\xa0» in Döbling\n"


@pytest.mark.parametrize(
    ("saved_as", "reported"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16le"), ("cp1252", "windows-1252")],
)
def test_the_usual_encodings_are_read_and_named(read, saved_as, reported):
    table = read(TEXT.encode(saved_as))
    assert table.rows[0].fields == {"title": "„Groß“ – Café\xa0» in Döbling"}
    assert table.encoding == reported


def test_another_encoding_can_be_named(read):
    table = read("Skan;Tytuł\na.jpg;Łódź\n".encode("cp1250"), {"file": "skan", "title": "Tytuł"}, "cp1250")
    assert table.rows[0].fields == {"title": "Łódź"}


@pytest.mark.parametrize("word", ["Döbling", "Łazienki", "Москва", "東京", "1914–18"])
def test_one_bad_byte_is_an_error_and_garbles_nothing(read, word):
    with pytest.raises(SourceError, match=r"line 3 has a byte \(0xe9\) that is not utf-8"):
        read(f"Datei;Titel\np1.jpg;{word}\n".encode() + b"p2.jpg;Caf\xe9\n")


def test_an_encoding_is_never_guessed(read):
    with pytest.raises(SourceError, match=r"line 2 .* --encoding"):
        read("Datei;Titel\np1.jpg;Frühling\n".encode("cp850"))


def test_cut_off_utf16_is_refused(read):
    with pytest.raises(SourceError, match="UTF-16, but damaged or cut off"):
        read(TEXT.encode("utf-16")[:-3])


def test_utf16_without_a_mark_is_refused_with_the_remedy(read):
    with pytest.raises(SourceError, match="--encoding utf-16-le"):
        read("Datei;Titel\np1.jpg;Ball\n".encode("utf-16-le"))


def test_a_named_encoding_that_does_not_fit_is_an_error(read):
    with pytest.raises(SourceError, match=r"line 2 .* not utf-8"):
        read(TEXT.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(("name", "hint"), [("windos-1252", "mean 'windows-1252'"), ("hex", "utf-8")])
def test_an_unknown_encoding_is_an_error(read, name, hint):
    with pytest.raises(SourceError, match=f"no encoding '{name}'.*{hint}"):
        read(TEXT, encoding=name)
