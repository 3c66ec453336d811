import torch

from litfass.images import read_picture
from litfass.segmentation import load_detector


def test_mask_rcnn_loads_from_a_file_and_gives_masks(posters, tmp_path):
    """The network is untrained, with one class made certain. This tests the path, not the detections."""
    from torchvision.models.detection import maskrcnn_resnet50_fpn

    torch.manual_seed(0)
    weights = maskrcnn_resnet50_fpn(weights=None, weights_backbone=None).state_dict()
    for key, value in weights.items():
        if key.endswith("bn3.weight") or "roi_heads.box_predictor" in key or "mask_fcn_logits" in key:
            value.zero_()
    dog = 18
    weights["roi_heads.box_predictor.cls_score.bias"][dog] = 20
    weights["roi_heads.mask_predictor.mask_fcn_logits.bias"][dog] = 20
    torch.save(weights, tmp_path / "untrained.pth")
    pixels = read_picture(posters[0]).pixels
    found = load_detector(f"mask-rcnn:weights={tmp_path / 'untrained.pth'}")(pixels)
    assert {one.label for one in found} == {"dog"}
    assert {one.mask.shape for one in found} == {pixels.shape[:2]}
    assert all(len(one.outline()) >= 3 for one in found)
