import pytest

from litfass.descriptors import parse_blend, parse_spec, prepare_descriptor
from litfass.errors import DescriptorError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lbp:point=8", "it has points, radius"),
        ("lbp:points=-1", "positive whole number"),
        ("lbp:weights=file.pth", "no parameter 'weights'"),
        ("lbp:label=a/b", "may only have letters"),
        ("ccv:space=xyz", "hsv, rgb"),
        ("colour-histogram:bins=999", "at most 32"),
        ("color-histogram", "did you mean colour-histogram"),
        ("sift:distance=l1", "sift-matches"),
        ("timm/nothing", "^timm has no model"),
    ],
)
def test_a_wrong_parameter_is_named(text, cause):
    with pytest.raises(DescriptorError, match=cause):
        prepare_descriptor(parse_spec(text))


def test_a_blend_survives_a_url():
    assert (
        parse_blend("lbp:points=8@1+ccv@2")
        == parse_blend("lbp:points=8@1 ccv@2")
        == [("lbp:points=8", 0.5), ("ccv", 1)]
    )


def test_a_name_shows_changed_parameters_but_no_path():
    spec = parse_spec("efficientnet-b0:weights=/models/a,b.pth,pooling=gem")
    assert spec.weights == "/models/a,b.pth"
    assert spec.name == "efficientnet-b0:pooling=gem"
