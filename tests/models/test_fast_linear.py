from copy import deepcopy

import pytest

torch = pytest.importorskip("torch")

from benchbuild.models.fast import linear  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.mark.parametrize("shape", [(1, 24), (37, 24), (3, 5, 24), (24,)])
@pytest.mark.parametrize("outputs", [1, 7, 96])
def test_fast_linear_layers_give_torchs_values_and_gradients(shape, outputs, monkeypatch):
    monkeypatch.setattr(linear, "has_fast_linear", lambda: True)  # it works without AVX-512 too
    torch.manual_seed(0)
    plain = torch.nn.Sequential(torch.nn.Linear(24, 40, bias=False), torch.nn.Linear(40, outputs))
    fast = deepcopy(plain)
    linear.use_fast_linear(fast)
    assert torch.nn.Linear not in map(type, fast)
    rows = torch.randn(shape, requires_grad=True)

    def results(model):
        output = model(rows)
        return output, *torch.autograd.grad(output.sin().sum(), [rows, *model.parameters()])

    torch.testing.assert_close(results(fast), results(plain))
    assert list(fast.state_dict()) == list(plain.state_dict())
