"""Download a canvas's image, from the best of its addresses that works."""

import json
from collections.abc import Callable, Iterator

from litfass.images.picture import WORKING_SIDE
from litfass.sources.iiif.fetching import Fetcher, FetchError, ServerError, UnavailableError, host_of
from litfass.sources.iiif.framing import Adjustment, Framing
from litfass.sources.iiif.image_api import ImageRequest, ImageService
from litfass.sources.iiif.json_ld import MALFORMED
from litfass.sources.iiif.presentation import CanvasImage
from litfass.sources.source import Original


def image_host(image: CanvasImage) -> str:
    return host_of(image.service.address if image.service else image.address)


class ImageDownloader:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        # By host: whether each `info.json` so far had the size that its manifest states.
        self._sizes_agree: dict[str, bool] = {}

    def download(self, image: CanvasImage, retry: bool) -> Original:
        """Raises `FetchError`, or `ImageError` if the canvas's region is not in the image."""
        errors: dict[str, FetchError] = {}

        def get(address: str) -> bytes | None:
            if address in errors:
                return None
            # One round of retries is enough for a picture that is probably broken.
            failed_before = any(isinstance(error, ServerError) for error in errors.values())
            try:
                return self._fetcher.get(address, retry=retry and not failed_before)
            except UnavailableError:
                raise
            except FetchError as error:
                errors[address] = error
                return None

        for address, adjustment in self._requests(image, get):
            content = get(address)
            if content and not content.lstrip().startswith((b"<", b"{")):
                return Original(content, adjustment)
            errors.setdefault(address, FetchError("the server answered with no image"))
        # A server's failure comes first, since it counts towards an outage.
        reasons: list[FetchError] = [error for error in errors.values() if isinstance(error, ServerError)]
        reasons += errors.values()
        raise reasons[0] if reasons else FetchError("it has no address")

    def _requests(self, image: CanvasImage, get: Callable[[str], bytes | None]) -> Iterator[ImageRequest]:
        """The ways to ask for an image, best first. `info.json` is fetched only once it is needed."""
        service = image.service
        full = (service.size or image.stated_size) if service else None
        last_resorts = []
        if service:
            if service.scales_freely and full and self._can_skip_info(image):
                yield service.scaled_request(full, image.framing)
            service = self._described(service, get) or service
            if service.size and image.stated_size:
                agreed = self._sizes_agree.get(image_host(image), True)
                self._sizes_agree[image_host(image)] = agreed and service.size == image.stated_size
            full = service.size or full
            if service.scales_freely and full:
                yield service.scaled_request(full, image.framing)
                last_resorts = service.fixed_requests(image.framing)
            else:
                yield from service.fixed_requests(image.framing)
        if image.address and image.address_is_framed:
            yield ImageRequest(image.address, Adjustment(Framing(), None))
        elif image.address:
            yield ImageRequest(image.address, Adjustment(image.framing, full))
        yield from last_resorts

    def _can_skip_info(self, image: CanvasImage) -> bool:
        """Whether the manifest's size can be believed. A small one is often a thumbnail's or a placeholder."""
        if image.service and image.service.size:
            return True
        is_large = image.stated_size is not None and max(image.stated_size) > WORKING_SIDE
        return is_large and self._sizes_agree.get(image_host(image), False)

    @staticmethod
    def _described(service: ImageService, get: Callable[[str], bytes | None]) -> ImageService | None:
        """The service as its `info.json` describes it, if that can be read."""
        try:
            info = json.loads(get(f"{service.address}/info.json") or b"")
            return ImageService.parse(info, service.address, service)
        except MALFORMED:
            return None
