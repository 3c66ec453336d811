import shutil

import pytest

import litfass
from helpers import cli_json, ids_by_path, python, upload
from litfass.web import create_app
from web.forms import tiles


def test_api_command_line_python_and_page_agree(client, collection, demo_store, posters):
    document = client.post("/api/search?top=5", data=upload(posters[3])).json
    assert document == cli_json("search", posters[3], "--top", 5, "--store", demo_store)
    assert [result.to_json() for result in collection.search(posters[3], top=5).results] == document[
        "results"
    ]
    assert tiles(client.post("/search", data={**upload(posters[3]), "top": 5})) == [
        r["id"] for r in document["results"]
    ]
    assert {"id", "path", "inliers", "outline"} <= document["matches"][0].keys()
    assert document["results"][0]["path"] == "tiles/generated-004.jpg"
    distances = [result["distance"] for result in document["results"]]
    assert distances == sorted(distances)


def test_pages_of_results_join_up(client, collection):
    item = collection.sample(1)[0].id
    whole = client.get(f"/api/search?item={item}&top=100").json
    paged = [client.get(f"/api/search?item={item}&top=13&offset={offset}").json for offset in (0, 13, 26)]
    assert [result for page in paged for result in page["results"]] == whole["results"]
    assert [page["more"] for page in paged] == [True, True, False]
    assert item not in [result["id"] for result in whole["results"]]


@pytest.mark.parametrize(
    ("query", "status", "code", "cause"),
    [
        ("top=0", 400, "bad_query", "top"),
        ("top=many", 400, "bad_query", "top"),
        ("top=1001", 400, "bad_query", "1000"),
        ("item=nothing", 404, "not_found", "nothing"),
        ("descriptor=efficientnet-b0:weights=/etc/hostname", 400, "bad_query", "it has efficientnet-b0"),
    ],
)
def test_bad_queries_get_a_json_error_that_names_the_cause(client, posters, query, status, code, cause):
    response = client.post(f"/api/search?{query}", data=upload(posters[0]))
    assert response.status_code == status
    assert response.json["error"]["code"] == code
    assert cause in response.json["error"]["message"]


def test_a_running_server_picks_up_changes(source, store, posters):
    litfass.index(source, store=store, descriptors=["colour-histogram"])
    client = create_app(store=store).test_client()
    removed = ids_by_path(store)["0.jpg"]
    assert client.post("/api/search", data=upload(posters[9])).json["matches"] == []
    shutil.copy(posters[9], source / "new.jpg")
    (source / "0.jpg").unlink()
    litfass.index(store=store)
    assert client.post("/api/search", data=upload(posters[9])).json["matches"][0]["path"] == "new.jpg"
    assert client.get(f"/items/{removed}/thumbnail.jpg").status_code == 404


def test_searching_imports_no_torch_and_the_package_no_flask(demo_store, posters):
    code = (
        "import sys, litfass; light = 'numpy' not in sys.modules; "
        "litfass.Collection(sys.argv[1]).search(sys.argv[2]); print(light, {'torch', 'flask'} & set(sys.modules))"
    )
    assert python(code, demo_store, posters[0]) == "True set()"


def test_the_description_has_every_route_of_the_api(small_client):
    paths = small_client.get("/api/openapi.json").json["paths"]
    served = {
        (rule.rule.replace("<path:", "<").replace("<item_id>", "{id}"), method.lower())
        for rule in small_client.application.url_map.iter_rules()
        if rule.endpoint.startswith(("api.", "staff.api.")) and rule.endpoint != "api.description"
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert {(path, method) for path, methods in paths.items() for method in methods} == served


def test_the_description_gives_the_querys_values_as_texts(small_client):
    operation = small_client.get("/api/openapi.json").json["paths"]["/api/search"]["post"]
    schemas = {parameter["name"]: parameter["schema"] for parameter in operation["parameters"]}
    assert operation["operationId"] == "searchWithPictures"
    assert schemas.keys() == litfass.Query.model_fields.keys()
    assert schemas["facet"]["items"] == {"type": "string", "pattern": "^[^=]+=.", "maxLength": 500}
