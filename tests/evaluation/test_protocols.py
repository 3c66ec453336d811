import numpy as np
import pytest

import litfass
from helpers import cli_json
from litfass.evaluation.metrics import average_precision


@pytest.mark.networks
def test_the_evaluation_scores_what_the_search_returns(demo, collection):
    precisions = []
    for item in collection.sample(40):
        results = collection.search(item=item.id, top=39, centre=True, rerank=True, identify=False).results
        relevant = [result.path.split("/")[0] == item.path.split("/")[0] for result in results]
        precisions.append(average_precision(np.array(relevant)))
    (result,) = cli_json("evaluate", demo, "--centre", "--rerank")["results"]
    assert result["descriptor"] == "efficientnet-b0"
    assert result["distance"] == "cosine"
    assert result["map"] == pytest.approx(np.mean(precisions), abs=1e-3)


def test_the_thesis_protocol_asks_with_a_fifth_and_ranks_the_query(demo):
    evaluation = litfass.evaluate(demo, ["hog"], protocol="thesis", at=[1])
    assert len(evaluation.queries) == 8
    assert evaluation.results[0].scores.precisions[1] == 1
