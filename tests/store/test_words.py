import contextlib
import sqlite3

import pytest

from litfass.store.words import match_expression, tokens


def finds(words, text):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5 (whole, ends, tokenize = ascii)")
        db.execute("INSERT INTO words VALUES (?, ?)", tokens(text))
        expression = match_expression(words, partial=True)
        return bool(db.execute("SELECT 1 FROM words WHERE words MATCH ?", [expression]).fetchone())


TEXT = "EXPO1964年東京五輪の記念ポスター Frühling 中国人民万岁"


@pytest.mark.parametrize(
    "words", ["東京", "ポスター", "ﾎﾟｽﾀｰ", "輪", "人民", "東京 ポスター", "東京 fruehling"]
)
def test_chinese_and_japanese_words_are_found_within_a_text(words):
    assert finds(words, TEXT)


@pytest.mark.parametrize("words", ["京東", "京都", "ホスター", "東京 大阪"])
def test_the_same_characters_in_another_word_are_not_found(words):
    assert not finds(words, TEXT)


def test_latin_words_and_numbers_are_set_apart_from_unspaced_text():
    assert finds("1964 tokyo", "1964年のTokyo五輪")


def test_other_scripts_keep_their_words_whole():
    assert tokens("Döbling Москва Łódź") == ("dobling москва lodz", "ling")
