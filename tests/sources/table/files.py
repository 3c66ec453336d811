"""Tables to read, made by code."""

import csv
import io
import zipfile

import openpyxl


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, *replacements):
    """The workbook's bytes, with (old, new) replaced in its XML to make what only other programs write."""
    book.save(original := io.BytesIO())
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        for old, new in replacements:
            assert any(old in part for part in parts.values())
            parts = {name: part.replace(old, new) for name, part in parts.items()}
        for name, part in parts.items():
            target.writestr(name, part)
    return changed.getvalue()
