"""The collection as a map: PCA, then t-SNE."""

from litfass.projection.layout import lay_out
from litfass.projection.sheet import contact_sheet

__all__ = ["contact_sheet", "lay_out"]
