"""Turn a detector's box into a mask, by the colours inside and around it."""

import cv2
import numpy as np

from litfass.images import Pixels, fit

_WORKING_SIDE = 128
_ITERATIONS = 3
_FEWEST_PIXELS = 50  # Inside the box and outside, to model the colours of each.
# GrabCut sometimes finds next to no foreground, and then the box is the better guess.
_SMALLEST_FOREGROUND = 0.15


def grab_cut(pixels: Pixels, box: tuple[float, float, float, float]) -> Pixels:
    """Refine a box (left, top, right, bottom) to a height × width mask, working on a small crop around it."""
    height, width = pixels.shape[:2]
    left, top = np.clip(np.floor(box[:2]), 0, (width - 1, height - 1)).astype(int)
    right, bottom = np.clip(np.ceil(box[2:]), (left + 1, top + 1), (width, height)).astype(int)
    mask = np.zeros((height, width), np.uint8)
    mask[top:bottom, left:right] = 1

    margin = max(4, (right - left + bottom - top) // 12)
    around = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
    small = np.ascontiguousarray(fit(pixels[around], _WORKING_SIDE))
    inside = cv2.resize(mask[around], small.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    if min(inside.sum(), inside.size - inside.sum()) < _FEWEST_PIXELS:
        return mask
    foreground = _foreground(small, inside)
    if foreground.sum() >= _SMALLEST_FOREGROUND * inside.sum():
        enlarged: Pixels = cv2.resize(foreground, mask[around].shape[::-1])
        mask[around] &= enlarged
    return mask


def _foreground(pixels: Pixels, inside: Pixels) -> Pixels:
    """Run GrabCut, taking all but `inside` for certain background."""
    labels = inside * np.uint8(cv2.GC_PR_FGD)
    background_model, foreground_model = np.zeros((2, 1, 65))
    cv2.setRNGSeed(0)
    cv2.grabCut(
        pixels, labels, (0, 0, 0, 0), background_model, foreground_model, _ITERATIONS, cv2.GC_INIT_WITH_MASK
    )
    foreground: Pixels = (labels == cv2.GC_PR_FGD).astype(np.uint8)
    return foreground
