import av
import pytest


@pytest.fixture
def format(request, monkeypatch):
    """For indirect parameters. "plain opus" is Opus as it is encoded where PyAV cannot."""
    if request.param == "plain opus":
        monkeypatch.setattr(av, "codecs_available", av.codecs_available - {"libopus"})
    return request.param.split()[-1]
