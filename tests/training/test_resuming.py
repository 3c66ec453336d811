import pytest
import safetensors.torch
import torch

from litfass.training import finetune, loop


@pytest.mark.networks
def test_an_interrupted_run_resumes_to_the_same_weights(classes, small, tmp_path, monkeypatch):
    options = {"descriptor": small, "loss": "cross-entropy", "epochs": 2}
    whole = finetune(classes, output=tmp_path / "whole.safetensors", **options)
    seed = torch.manual_seed

    def interrupt_the_second_epoch(value):
        if list(tmp_path.glob("*.resume")):
            raise KeyboardInterrupt
        return seed(value)

    with monkeypatch.context() as patched:
        patched.setattr(loop.torch, "manual_seed", interrupt_the_second_epoch)
        with pytest.raises(KeyboardInterrupt):
            finetune(classes, output=tmp_path / "parts.safetensors", **options)
    assert len(torch.load(next(tmp_path.glob("*.resume")), weights_only=True)["history"]) == 1
    assert finetune(classes, output=tmp_path / "parts.safetensors", **options).history == whole.history
    first, second = (
        safetensors.torch.load_file(tmp_path / f"{name}.safetensors") for name in ("whole", "parts")
    )
    assert all(torch.equal(first[key], second[key]) for key in first)
