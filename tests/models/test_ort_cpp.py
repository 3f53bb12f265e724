"""The C++ lines of docs/onnxruntime.md, built against the library in ONNX Runtime's wheel."""

import re
import subprocess
from pathlib import Path

import onnxruntime
from onnx_support import model

import wgk.ort

ROOT = Path(__file__).resolve().parents[2]

PROGRAM = """
#include <onnxruntime_cxx_api.h>
#include <cstdio>
int main() {
  SNIPPET
  float values[] = {-1, 2};
  const int64_t size = 2;
  const auto cpu = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  const auto x = Ort::Value::CreateTensor(cpu, values, size, &size, 1);
  const char *input = "x", *output = "y";
  const auto y = session.Run(Ort::RunOptions(), &input, &x, 1, &output, 1);
  std::printf("%s %g %g", session.GetEpDeviceForInputs()[0].EpName(),
              y[0].GetTensorData<float>()[0], y[0].GetTensorData<float>()[1]);
}"""


def test_a_cpp_program_registers_the_provider(tmp_path):
    (snippet,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/onnxruntime.md").read_text(), re.S)
    snippet = snippet.replace("/usr/local/lib/libwgk_ort.so", str(wgk.ort.library_path()))
    (tmp_path / "main.cpp").write_text(PROGRAM.replace("SNIPPET", snippet))
    (tmp_path / "resnet50.onnx").write_bytes(model("(float[2] x) => (float[2] y) { y = Relu(x) }"))
    headers = ROOT / "build" / "ort"
    (library,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")
    (tmp_path / "libonnxruntime.so.1").symlink_to(library)

    build = ["c++", "-std=c++20", "-I", headers, "main.cpp", library, f"-Wl,-rpath,{tmp_path}"]
    subprocess.run(build, cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], cwd=tmp_path, text=True)
    assert printed == "wgk 0 2"
