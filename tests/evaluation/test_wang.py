"""Retrieval quality on Wang's 1,000 photos."""

import pytest

import litfass


def test_the_handcrafted_descriptors_reach_kosteleckas_figures(reference):
    hers = {"colour-histogram": 0.528, "colour-grid": 0.425, "ccv": 0.454, "glcm": 0.286, "lbp": 0.367}
    hers |= {"gabor": 0.424, "sobel": 0.356, "robinson": 0.374, "hog": 0.331}
    evaluation = litfass.evaluate(reference("wang"), list(hers), protocol="thesis")
    reached = [
        result.descriptor for result in evaluation.results if result.map > hers[result.descriptor] - 0.03
    ]
    assert reached == list(hers)


@pytest.mark.networks
def test_centring_and_reranking_lift_b0_on_wang(reference):
    assert litfass.evaluate(reference("wang"), centre=True, rerank=True).results[0].map >= 0.96
