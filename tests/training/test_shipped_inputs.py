import pytest

from recipes import inputs


def test_each_model_was_built_after_its_inputs_last_changed():
    noted = inputs.noted()
    stale = [step for step, values in inputs.now().items() if noted[step] != pytest.approx(values, abs=2e-3)]
    assert not stale, f"run: python -m recipes {' '.join(stale)}"
