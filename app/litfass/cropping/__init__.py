"""Find the sheet in a scan, without the bed around it and the charts and rulers on that bed."""

from litfass.cropping.finder import find_sheet

__all__ = ["find_sheet"]
