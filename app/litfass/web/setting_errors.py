"""Say what is wrong with a setting, in words for a keeper rather than for a programmer."""

from pydantic_core import ErrorDetails

# What the settings that have a pattern expect.
_EXPECTED = {
    "accent": "a colour such as #004488 or #048",
    "segmenter": "one of detr, mask-rcnn and none",
    "public_url": "a web address such as https://images.example.org",
    "oidc_issuer": "a web address such as https://login.example.org",
    "url_prefix": "a path such as /images",
}
# By pydantic's type of error.
_COMPLAINTS = {
    "int_parsing": "is not a whole number",
    "int_from_float": "is not a whole number",
    "float_parsing": "is not a number such as 20 or 0.5",
    "finite_number": "is not a number such as 20 or 0.5",
    "bool_parsing": "is neither yes nor no",
    "greater_than": "is too small: it must be more than {gt:g}",
    "greater_than_equal": "is too small: the least is {ge:g}",
    "less_than": "is too large: it must be less than {lt:g}",
    "less_than_equal": "is too large: the most is {le:g}",
    "path_not_file": "is not a file",
    "path_not_directory": "is not a folder",
}


def in_plain_words(problem: ErrorDetails) -> str:
    """Return one of pydantic's complaints about a setting, without the setting's name."""
    kind = problem["type"]
    given = repr(str(problem["input"]))
    if kind == "extra_forbidden":
        return "there is no such setting"
    if kind == "string_pattern_mismatch":
        expected = _EXPECTED.get(str(problem["loc"][0]), "in the form that the manual gives")
        return f"{given} is not {expected}"
    if kind in _COMPLAINTS:
        return f"{given} {_COMPLAINTS[kind].format_map(problem.get('ctx', {}))}"
    return problem["msg"].removeprefix("Value error, ")
