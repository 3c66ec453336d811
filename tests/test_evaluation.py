import csv
import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import average_precision_score

import litfass
from helpers import cli, cli_json
from litfass.errors import SourceError
from litfass.evaluation import features
from litfass.evaluation.metrics import average_precision, interpolated_curve, sign_test
from litfass.images import read_picture
from litfass.segmentation import load_detector
from litfass.segmentation.grab_cut import grab_cut


@given(st.lists(st.booleans(), min_size=1, max_size=40).filter(any))
def test_average_precision_and_the_curve_equal_their_definitions(relevant):
    relevant = np.array(relevant)
    assert average_precision(relevant) == pytest.approx(
        average_precision_score(relevant, -np.arange(len(relevant)))
    )
    hits = np.cumsum(relevant)
    precision = hits / np.arange(1, len(relevant) + 1)
    assert interpolated_curve(relevant) == pytest.approx(
        [precision[10 * hits >= level * hits[-1]].max() for level in range(11)]
    )


@pytest.mark.parametrize(("wins", "p"), [(111, 0.0687), (97, 0.6896), (131, 6.93e-6)])
def test_the_sign_test_gives_huangs_values(wins, p):
    assert sign_test(np.arange(200) < wins, np.full(200, 0.5)).p == pytest.approx(p, rel=0.002)


def test_the_evaluation_scores_what_the_search_returns(demo, collection):
    precisions = []
    for item in collection.sample(40):
        results = collection.search(item=item.id, top=39, centre=True, rerank=True, identify=False).results
        precisions.append(
            average_precision(
                np.array([result.path.split("/")[0] == item.path.split("/")[0] for result in results])
            )
        )
    (result,) = cli_json("evaluate", demo, "--centre", "--rerank")["results"]
    assert (result["descriptor"], result["distance"], result["map"]) == (
        "efficientnet-b0",
        "cosine",
        pytest.approx(np.mean(precisions), abs=1e-3),
    )


def test_flat_naming_equals_class_folders_and_bad_files_are_left_out(demo, posters, tmp_path):
    for poster in posters:
        shutil.copy(poster, tmp_path / f"{poster.parent.name}_{poster.name}")
    (tmp_path / "rings_broken.jpg").write_text("no picture")
    flat, nested = (cli_json("evaluate", folder, "--descriptor", "lbp", "ccv") for folder in (tmp_path, demo))
    assert [result["per_class"] for result in flat["results"]] == [
        result["per_class"] for result in nested["results"]
    ]
    assert flat["skipped"][0].startswith("rings_broken.jpg")
    with pytest.raises(SourceError, match="neither class folders"):
        litfass.evaluate(demo / "rings")


def test_the_thesis_protocol_asks_with_a_fifth_and_ranks_the_query(demo):
    done = litfass.evaluate(demo, ["hog"], protocol="thesis", at=[1])
    assert (len(done.queries), done.results[0].scores.precisions[1]) == (8, 1)


def test_sweeps_are_cached_and_reported_in_each_format(demo, tmp_path, monkeypatch):
    arguments = [
        "evaluate",
        demo,
        "--descriptor",
        "lbp",
        "--sweep",
        "points=8,12",
        "--distance",
        "l1",
        "--distance",
        "cosine",
    ]
    assert "Sign test" in cli(*arguments).stdout
    monkeypatch.setattr(features, "_compute", None)
    for suffix in ("csv", "json", "html"):
        cli(*arguments, "--report", tmp_path / f"report.{suffix}")
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["descriptor"], row["distance"]) for row in rows] == [
        (f"lbp:points={n}", d) for n in (8, 12) for d in ("l1", "cosine")
    ]
    assert [float(row["map"]) for row in rows] == [
        result["map"] for result in json.loads((tmp_path / "report.json").read_text())["results"]
    ]
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<polyline"), "http" in page.replace("http-equiv", "").split("base64")[0]) == (
        4,
        False,
    )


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
    done = cli_json(
        "evaluate",
        tmp_path / "instances.json",
        "--descriptor",
        "colour-histogram",
        "--segmenter",
        "annotations",
    )
    assert [(result["segmenter"], result["map"]) for result in done["results"]] == [
        (None, 0.5),
        ("annotations", 1),
    ]
    assert (done["sign_tests"][0]["wins"], done["sign_tests"][0]["p"]) == (4, 1 / 16)


def test_the_handcrafted_descriptors_reach_kosteleckas_figures(reference):
    hers = {"colour-histogram": 0.528, "colour-grid": 0.425, "ccv": 0.454, "glcm": 0.286, "lbp": 0.367}
    hers |= {"gabor": 0.424, "sobel": 0.356, "robinson": 0.374, "hog": 0.331}
    done = litfass.evaluate(reference("wang"), list(hers), protocol="thesis")
    assert [
        outcome.descriptor for outcome in done.results if outcome.map > hers[outcome.descriptor] - 0.03
    ] == list(hers)


def test_centring_and_reranking_lift_b0_on_wang(reference):
    assert litfass.evaluate(reference("wang"), centre=True, rerank=True).results[0].map >= 0.96


def test_grab_cut_turns_a_box_into_the_object():
    y, x = np.mgrid[:200, :200]
    disc = (x - 100) ** 2 + (y - 100) ** 2 < 50**2
    pixels = (
        np.where(disc[..., None], (200, 30, 30), (30, 90, 200))
        + np.random.default_rng(0).integers(0, 20, (200, 200, 3))
    ).astype(np.uint8)
    assert ((grab_cut(pixels, (40, 40, 160, 160)) > 0) != disc).sum() < 0.05 * disc.sum()
    assert grab_cut(pixels, (-5, -5, 300, 300)).all()


def test_mask_rcnn_loads_from_a_file_and_gives_masks(posters, tmp_path):
    """The network is untrained, with one class made certain. This tests the path, not the detections."""
    from torchvision.models.detection import maskrcnn_resnet50_fpn

    torch.manual_seed(0)
    weights = maskrcnn_resnet50_fpn(weights=None, weights_backbone=None).state_dict()
    for key, value in weights.items():
        if key.endswith("bn3.weight") or "roi_heads.box_predictor" in key or "mask_fcn_logits" in key:
            value.zero_()
    weights["roi_heads.box_predictor.cls_score.bias"][18] = weights[
        "roi_heads.mask_predictor.mask_fcn_logits.bias"
    ][18] = 20
    torch.save(weights, tmp_path / "untrained.pth")
    pixels = read_picture(posters[0]).pixels
    found = load_detector(f"mask-rcnn:weights={tmp_path / 'untrained.pth'}")(pixels)
    assert {(one.label, one.mask.shape, len(one.outline()) >= 3) for one in found} == {
        ("dog", pixels.shape[:2], True)
    }
