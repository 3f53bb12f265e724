import pytest
from onnx_support import model, session

import wgk


@pytest.fixture(scope="session", autouse=True)
def open_device():
    """A session that keeps the device, and so its compiled shaders, from test to test."""
    return session(model("(float[1] x) => (float[1] y) { y = Relu(x) }"))


@pytest.fixture(params=["provider", "model"])
def load(request):
    """Each of the two ways to run a model whole."""
    return session if request.param == "provider" else wgk.Model
