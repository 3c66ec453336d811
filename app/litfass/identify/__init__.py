"""Which item is this very picture? Keypoints, an inverted index, and a check of geometry and pixels."""

from litfass.identify.differences import find_differences
from litfass.identify.finder import Finder
from litfass.identify.keypoints import RECORD_BYTES, RECORD_VERSION, as_points, item_record
from litfass.identify.repeats import Impression, find_repeat, impression_of
from litfass.identify.segment import Segment, build_segment
from litfass.identify.verdict import Finding, Kind

__all__ = [
    "RECORD_BYTES",
    "RECORD_VERSION",
    "Finder",
    "Finding",
    "Impression",
    "Kind",
    "Segment",
    "as_points",
    "build_segment",
    "find_differences",
    "find_repeat",
    "impression_of",
    "item_record",
]
