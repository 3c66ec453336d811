"""What a visitor is told about an error, in their language. Programs get its code, reason and parameters."""

from collections.abc import Mapping

from flask_babel import format_decimal, gettext

from litfass.errors import Parameter


def _by_reason() -> dict[str, str]:
    return {
        "empty_file": gettext("The file is empty."),
        "unknown_format": gettext(
            "This isn’t a picture in a format that can be read. JPEG and PNG always work."
        ),
        "damaged_file": gettext("The {format} file is damaged or incomplete."),
        "too_many_pixels": gettext(
            "The picture has {width} × {height} pixels, and the limit is {megapixels} megapixels."
        ),
        "too_costly": gettext(
            "The picture has {width} × {height} pixels, too many for its format. Please save a smaller copy."
        ),
        "too_slow_together": gettext(
            "Together, these pictures take too long to read. Please send fewer, or smaller copies."
        ),
        "too_many_bytes": gettext("The upload is larger than the limit of {megabytes} MB."),
        "too_many_pictures": gettext("A search can have at most {most} pictures."),
        "form_too_large": gettext("This request holds too much. Please search with fewer pictures or words."),
        "broken_upload": gettext("The upload didn’t arrive in full. Please send it again."),
        "damaged_page": gettext("The picture that this page carried is damaged. Please upload it again."),
        "empty_query": gettext("There is nothing to search with. Choose a picture, or type some words."),
        "bad_value": gettext("The search has a value for “{field}” that can’t be used."),
        "years_reversed": gettext("The first year must not be later than the last."),
        "region_too_small": gettext("The region is too small to search with. Please draw a larger one."),
        "unknown_descriptor": gettext("This collection can’t be compared by “{name}”."),
        "no_descriptions": gettext("This collection can’t be searched by description."),
        "too_many_comparisons": gettext(
            "This way of comparing is too slow for so many items. Please add a filter."
        ),
        "detector_timeout": gettext("Finding objects took too long. Please try again later."),
    }


def _by_code() -> dict[str, str]:
    return {
        "bad_image": gettext("The file can’t be read as a picture. Please save it as a JPEG or PNG."),
        "too_large": gettext("The picture is too large. Please save a smaller copy."),
        "bad_query": gettext("Something in this search doesn’t fit the collection. Please start it again."),
        "not_found": gettext(
            "There is nothing at this address. It may be mistyped, or the item is no longer shown."
        ),
        "busy": gettext("Please try again in a moment."),
        "store_unavailable": gettext("The server can’t do this at the moment. Please try again later."),
    }


def sentence(code: str, reason: str, parameters: Mapping[str, Parameter]) -> str:
    """It begins with the file's name, if the error is about one."""
    message = (
        _by_reason().get(reason)
        or _by_code().get(code)
        or gettext("The server couldn’t answer this request.")
    )
    values = {
        name: value if isinstance(value, str) else format_decimal(value) for name, value in parameters.items()
    }
    text = str(message).format_map(values)
    return f"{parameters['file']}: {text}" if parameters.get("file") else text
