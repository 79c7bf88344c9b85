import pytest


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    """A cache and a ledger of its own, and NVIDIA's ICD even where the system has not registered it."""
    (tmp_path / "icd").mkdir()
    (tmp_path / "icd/nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "icd"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("WHICHGPU_STATE_DIR", str(tmp_path / "state"))
    # The driver loads PTX that it has compiled before even where compiling is forbidden.
    monkeypatch.setenv("CUDA_CACHE_DISABLE", "1")
    for variable in ("CUDA_VISIBLE_DEVICES", "OCL_ICD_FILENAMES"):
        monkeypatch.delenv(variable, raising=False)
