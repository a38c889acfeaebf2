import os
import subprocess
import sys


def test_libraries_report_nothing_and_leave_no_device_id(tmp_path):
    script = (
        "import newsift.errors, onnxruntime, huggingface_hub.constants as hub\n"
        "assert hub.HF_HUB_DISABLE_TELEMETRY"
    )
    # Nothing else is inherited: ONNX Runtime keeps quiet by itself wherever it sees CI's variables.
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert not list(tmp_path.iterdir())
