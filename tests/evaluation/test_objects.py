import json

from PIL import Image

from helpers import cli_json


def test_a_segmented_query_finds_its_object_whatever_the_background(tmp_path):
    """Pairs share a background, and pairs share an object: only the object makes a picture relevant."""
    document = {
        "images": [],
        "annotations": [],
        "categories": [{"id": 0, "name": "red"}, {"id": 1, "name": "blue"}],
    }
    for number in range(4):
        picture = Image.new("RGB", (60, 60), ("white", "green")[number // 2])
        picture.paste(("red", "blue")[number % 2], (10, 10, 30, 30))
        picture.save(tmp_path / f"{number}.png")
        document["images"].append({"id": number, "file_name": f"{number}.png", "width": 60, "height": 60})
        document["annotations"].append(
            {
                "image_id": number,
                "category_id": number % 2,
                "segmentation": [[10, 10, 30, 10, 30, 30, 10, 30]],
            }
        )
    (tmp_path / "instances.json").write_text(json.dumps(document))
    options = ["--descriptor", "colour-histogram", "--segmenter", "annotations"]
    evaluation = cli_json("evaluate", tmp_path / "instances.json", *options)
    assert {result["segmenter"]: result["map"] for result in evaluation["results"]} == {
        None: 0.5,
        "annotations": 1,
    }
    (sign_test,) = evaluation["sign_tests"]
    assert sign_test["wins"] == 4
    assert sign_test["p"] == 1 / 16
