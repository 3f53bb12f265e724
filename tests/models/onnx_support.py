"""Small models from ONNX's text form, and their comparison with the CPU provider."""

import numpy as np
import onnx.parser
import onnxruntime
from onnx import numpy_helper

import wgk.ort


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def model(text, opset=20, **constants):
    domains = f'"" : {opset}, "com.microsoft" : 1, "ai.onnx.ml" : 1'
    header = f"<ir_version: 10, opset_import: [{domains}]>\nmodel "
    parsed = onnx.parser.parse_model(header + text)
    for name, value in constants.items():
        parsed.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return parsed.SerializeToString()


def session(serialized, cpu_fallback=False, **settings):
    options = wgk.ort.session_options(cpu_fallback=cpu_fallback, **settings)
    return onnxruntime.InferenceSession(serialized, options, enable_fallback=False)


def run(ours, inputs):
    """A session or a wgk.Model."""
    if isinstance(ours, wgk.Model):
        return [output.numpy() for output in ours.run(inputs).values()]
    return ours.run(None, inputs)


def check(ours, serialized, tolerance=2e-5, **inputs):
    """Runs the session, and holds it to the CPU provider's result."""
    options = onnxruntime.SessionOptions()  # The fusion of norms in its 1.30 loses their epsilon.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    expected = onnxruntime.InferenceSession(serialized, options).run(None, inputs)
    for actual, wanted in zip(run(ours, inputs), expected, strict=True):
        scale = np.abs(wanted).max(initial=1, where=np.isfinite(wanted))
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance * scale, strict=True)


def calls(ours):
    if isinstance(ours, wgk.Model):
        return ours.report()["calls"]
    return [call for part in wgk.ort.report(ours)["partitions"] for call in part["calls"]]


def ops(ours):
    """The latest run's calls, like "FusedConv+zResidual+Relu"."""

    def name(call):
        residual = "zResidual" if "zResidual" in call["inputs"] else None
        steps = [step[0] for step in call["attrs"].get("chain", [])]
        parts = [call["op"].rpartition(".")[2], residual, call["attrs"].get("activation"), *steps]
        return "+".join(filter(None, parts))

    return [name(call) for call in calls(ours)]


def cpu_nodes(ours):
    return {node["op"]: node["reason"] for node in wgk.ort.report(ours)["cpu_nodes"]}
