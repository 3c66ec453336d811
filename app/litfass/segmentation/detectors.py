"""The segmenters that are networks. They run on torch, which is imported only when one is loaded."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from litfass.errors import DescriptorError, loading_weights, require
from litfass.images import Pixels, fit
from litfass.segmentation.objects import FoundObject, Segmenter

_MIN_SCORE, _MAX_OBJECTS = 0.7, 20
_DETECTION_SIDE, _GRABCUT_SIDE = 800, 128
# GrabCut sometimes finds next to no foreground, and then the box is the better guess.
_SMALLEST_FOREGROUND = 0.15


def grab_cut(pixels: Pixels, box: tuple[float, float, float, float]) -> Pixels:
    """Refine a box (left, top, right, bottom) to a mask, working on a small crop around it."""
    height, width = pixels.shape[:2]
    left, top = np.clip(np.floor(box[:2]), 0, (width - 1, height - 1)).astype(int)
    right, bottom = np.clip(np.ceil(box[2:]), (left + 1, top + 1), (width, height)).astype(int)
    mask = np.zeros((height, width), np.uint8)
    mask[top:bottom, left:right] = 1
    margin = max(4, (right - left + bottom - top) // 12)
    around = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
    small = np.ascontiguousarray(fit(pixels[around], _GRABCUT_SIDE))
    inside = cv2.resize(mask[around], small.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    if min(inside.sum(), inside.size - inside.sum()) < 50:  # Too few pixels to model two sets of colours.
        return mask
    labels = inside * np.uint8(cv2.GC_PR_FGD)
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    foreground = (labels == cv2.GC_PR_FGD).astype(np.uint8)
    if foreground.sum() >= _SMALLEST_FOREGROUND * inside.sum():
        mask[around] &= cv2.resize(foreground, mask[around].shape[::-1])
    return mask


def _confident(found: dict[str, Any]) -> list[int]:
    best: list[int] = found["scores"].argsort(descending=True)[:_MAX_OBJECTS].tolist()
    return [index for index in best if found["scores"][index] >= _MIN_SCORE]


def _detr(weights: str | None, device: str) -> Segmenter:
    import torch

    transformers = require("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = weights or "facebook/detr-resnet-50"
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    model = transformers.DetrForObjectDetection.from_pretrained(name).to(device).eval()

    @torch.inference_mode()
    def find(pixels: Pixels) -> list[FoundObject]:
        scaled = np.array(fit(pixels, _DETECTION_SIDE, enlarge=True))
        inputs = processor(scaled, do_resize=False, input_data_format="channels_last", return_tensors="pt")
        outputs = model(**inputs.to(device))
        (found,) = processor.post_process_object_detection(outputs, 0, [pixels.shape[:2]])
        return [
            FoundObject(
                model.config.id2label[int(found["labels"][index])],
                float(found["scores"][index]),
                grab_cut(pixels, found["boxes"][index].tolist()),
            )
            for index in _confident(found)
        ]

    return find


def _mask_rcnn(weights: str | None, device: str) -> Segmenter:
    import torch
    from torchvision.models.detection import MaskRCNN_ResNet50_FPN_Weights, maskrcnn_resnet50_fpn

    published = MaskRCNN_ResNet50_FPN_Weights.COCO_V1
    model = maskrcnn_resnet50_fpn(
        weights=None if weights else published,
        weights_backbone=None,
        min_size=_DETECTION_SIDE,
        max_size=_DETECTION_SIDE,
        box_detections_per_img=_MAX_OBJECTS,
    )
    if weights:
        model.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True))
    model.to(device).eval()

    @torch.inference_mode()
    def find(pixels: Pixels) -> list[FoundObject]:
        (found,) = model([torch.tensor(pixels, device=device).permute(2, 0, 1) / 255])
        objects = [
            FoundObject(
                published.meta["categories"][int(found["labels"][index])],
                float(found["scores"][index]),
                (found["masks"][index, 0] > 0.5).byte().cpu().numpy(),
            )
            for index in _confident(found)
        ]
        return [found for found in objects if found.mask.any()]

    return find


DETECTORS: dict[str, Callable[[str | None, str], Segmenter]] = {"detr": _detr, "mask-rcnn": _mask_rcnn}


def load_detector(spec: str, device: str = "cpu") -> Segmenter:
    """`NAME`, or `NAME:weights=PATH` for a machine without a network."""
    name, _, weights = spec.partition(":weights=")
    if name not in DETECTORS:
        raise DescriptorError(f"there is no segmenter {name!r}: choose from {', '.join(DETECTORS)}")
    with loading_weights(name):
        return DETECTORS[name](weights or None, device)
