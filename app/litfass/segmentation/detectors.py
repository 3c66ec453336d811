"""The segmenters that are networks. They run on torch, which is imported only when one is loaded."""

from collections.abc import Callable

import numpy as np

from litfass.errors import DescriptorError, loading_weights, require
from litfass.images import Pixels, fit
from litfass.segmentation.grab_cut import grab_cut
from litfass.segmentation.objects import FoundObject, Segmenter

_MIN_SCORE = 0.7
_MAX_OBJECTS = 20
_DETECTION_SIDE = 800


def _confident(scores: list[float]) -> list[int]:
    """Return the positions of the detections to keep, best first."""
    best_first = sorted(range(len(scores)), key=lambda index: -scores[index])
    return [index for index in best_first[:_MAX_OBJECTS] if scores[index] >= _MIN_SCORE]


def _detr(weights: str | None, device: str) -> Segmenter:
    """Load DETR. It only finds boxes, which GrabCut then refines."""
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
            for index in _confident(found["scores"].tolist())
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
            for index in _confident(found["scores"].tolist())
        ]
        return [one for one in objects if one.mask.any()]

    return find


DETECTORS: dict[str, Callable[[str | None, str], Segmenter]] = {"detr": _detr, "mask-rcnn": _mask_rcnn}


def load_detector(spec: str, device: str = "cpu") -> Segmenter:
    """Load a detector onto a torch `device`. `spec` is `NAME`, or offline `NAME:weights=PATH`."""
    name, _, weights = spec.partition(":weights=")
    if name not in DETECTORS:
        raise DescriptorError(f"there is no segmenter {name!r}: choose from {', '.join(DETECTORS)}")
    with loading_weights(name):
        return DETECTORS[name](weights or None, device)
