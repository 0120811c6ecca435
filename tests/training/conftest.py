import pytest
import yaml

STACK = {"width": 32, "hidden": 32, "depth": 1, "kernel": 3}
TINY = {
    "acoustic": {
        "family": "convolutional",
        "encoder": {**STACK, "dropout": 0.1},
        **dict.fromkeys(["duration", "melody", "decoder"], STACK),
    },
    "vocoder": {"family": "source-filter", "stack": STACK, "rank": 16, "crop": 20},
    "batch_frames": 400,
    "crops": 2,
    "warm_up": 2,
    "validations": 1,
    "acoustic_optimiser": {"rate": 0.01},
    "vocoder_optimiser": {"rate": 0.01},
    "precision": "float32",
}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Writes a config of very small networks, with some keys changed, and returns its path."""

    def write(**changes):
        path = tmp_path_factory.mktemp("config") / "tiny.yaml"
        path.write_text(yaml.safe_dump(TINY | changes))
        return str(path)

    return write
