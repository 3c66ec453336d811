"""A collection of generated posters, to try Litfass without one's own."""

from litfass.demo.collection import write_demo
from litfass.demo.posters import DemoPoster, draw_poster

__all__ = ["DemoPoster", "draw_poster", "write_demo"]
