"""Find the objects in a picture, so that each can be described alone (Huang 2021)."""

from litfass.segmentation.detectors import DETECTORS, load_detector
from litfass.segmentation.objects import FoundObject, Segmenter, cut_out

__all__ = ["DETECTORS", "FoundObject", "Segmenter", "cut_out", "load_detector"]
