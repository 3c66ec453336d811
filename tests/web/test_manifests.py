import pytest

import litfass
from helpers import upload
from library import Library
from litfass.images import read_picture
from litfass.search import packed_ids
from litfass.web import create_app, downloads

TABLE = """Signatur;Titel;Rechte;Spender
P-1;Ball in Wien <Stadt>;https://creativecommons.org/licenses/by/4.0/;Geheimrat
"""
FOREIGN = {"Origin": "https://viewer.example"}


@pytest.fixture(scope="module")
def manifest_of(tmp_path_factory):
    """Of an object with three sheets, the second of which is withheld."""
    library = Library(tmp_path_factory.mktemp("manifests"))
    library.scan("P-1_1.png", "P-1_2.png", "P-1_3.png")
    library.index(TABLE)
    litfass.withhold(library.id_of("P-1_2.png"), store=library.store, picture_only=True)

    def get(name):
        return get.client.get(f"/items/{library.id_of(name)}/manifest.json").json

    get.client = create_app(store=library.store).test_client()
    get.library = library
    return get


def test_an_object_has_one_manifest_whose_id_works(manifest_of):
    manifest = manifest_of("P-1_3.png")
    again = manifest_of.client.get(manifest["id"], headers=FOREIGN)
    assert again.json == manifest == manifest_of("P-1_1.png")
    assert again.access_control_allow_origin == "*"


def test_each_visible_picture_is_a_canvas_with_a_service_and_a_thumbnail(manifest_of):
    get = manifest_of.client.get
    canvases = manifest_of("P-1_1.png")["items"]
    for canvas, name in zip(canvases, ["P-1_1.png", "P-1_3.png"], strict=True):
        (service,) = canvas["items"][0]["items"][0]["body"]["service"]
        assert service["id"].endswith(manifest_of.library.id_of(name))
        assert get(f"{service['id']}/info.json").json["profile"] == service["profile"]
        (thumbnail,) = canvas["thumbnail"]
        assert read_picture(get(thumbnail["id"]).data).width == thumbnail["width"]


def test_a_manifest_has_the_public_record_as_text(manifest_of):
    manifest = manifest_of("P-1_1.png")
    assert manifest["rights"] == "http://creativecommons.org/licenses/by/4.0/"
    assert {"none": ["<span>Ball in Wien &lt;Stadt&gt;</span>"]} in [
        pair["value"] for pair in manifest["metadata"]
    ]
    assert "Geheimrat" not in str(manifest)


def test_json_ld_is_sent_on_request(small_client, item_ids):
    address = f"/items/{item_ids[0]}/manifest.json"
    assert small_client.get(address).mimetype == "application/json"
    assert (
        small_client.get(address, headers={"Accept": "application/ld+json"}).mimetype == "application/ld+json"
    )


@pytest.mark.parametrize("most_plain_ids", [100, 0])
@pytest.mark.parametrize("route", ["search", "list"])
def test_an_exported_manifests_id_gives_the_same_manifest(
    small_client, item_ids, posters, monkeypatch, route, most_plain_ids
):
    monkeypatch.setattr(downloads, "_MOST_PLAIN_IDS", most_plain_ids)
    form = upload(posters[3]) | {"top": 5} if route == "search" else {"id": item_ids[:9:2]}
    exported = small_client.post(f"/{route}.json", data=form).json
    again = small_client.get(exported["id"], headers=FOREIGN)
    assert len(exported["items"]) == 5
    assert again.json == exported
    assert again.access_control_allow_origin == "*"


def test_the_longest_list_fits_into_a_request_line(small_store, item_ids):
    snapshot = litfass.Collection(small_store).view().snapshot
    assert len(packed_ids.pack_ids(snapshot, (30 * item_ids)[:1000])) <= 7000


def test_ids_that_start_alike_stay_apart(small_store, item_ids, monkeypatch):
    monkeypatch.setattr(packed_ids, "_START_LENGTH", 1)  # More ids than letters.
    snapshot = litfass.Collection(small_store).view().snapshot
    assert packed_ids.unpack_ids(snapshot, packed_ids.pack_ids(snapshot, item_ids)) == item_ids
