import shutil

import litfass
from litfass.web import create_app


def numbers(answer):
    return [int(result.path[-5]) for result in answer.results]


def test_lettering_is_read_once_found_and_marked_as_machine_read(source, store, posters, monkeypatch):
    for number in range(3, 8):
        (source / f"{number}.jpg").unlink()
    litfass.index(source, store=store, ocr=True)
    shutil.copy(posters[3], source / "3.jpg")
    litfass.index(store=store)
    collection = litfass.Collection(store)
    assert (numbers(collection.search(q="lakeside sailing")), numbers(collection.search(q="pattern"))) == (
        [1],
        [3],
    )
    (result,) = collection.search(q="pattern").results
    assert result.why == ["lettering"]
    assert "Read by a machine" in create_app(store=store).test_client().get(f"/items/{result.id}").text
    monkeypatch.setattr("litfass.derivations.lettering.LetteringReader", None)
    assert litfass.index(store=store).unchanged == 4
