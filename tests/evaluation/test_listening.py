import csv
import io
import json
import threading
from collections import Counter
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

import numpy as np
import pytest
import soundfile
from scipy import stats

from huamei.cli import main
from huamei.errors import FileError
from huamei.evaluation.listening.ratings import Rating, append_rating, read_ratings
from huamei.evaluation.listening.server import ListeningServer
from huamei.evaluation.listening.summary import opinions, preferences
from huamei.evaluation.listening.trials import Design, Trial

HEADER = "listener,test,item,system,other,answer,time\n"


@pytest.fixture
def folders(tmp_path):
    """Two systems that differ in pitch, and also in level, rate and format."""
    for name, hertz, level, rate, ending in [
        ("secret-low", 200, 0.5, 16000, "wav"),
        ("secret-high", 400, 0.02, 24000, "flac"),
    ]:
        (tmp_path / name).mkdir()
        for n in range(3):
            sound = level * np.sin(2 * np.pi * hertz * np.arange(rate // 10) / rate)
            soundfile.write(tmp_path / name / f"secret{n}.{ending}", sound, rate)
    return [str(tmp_path / "secret-low"), str(tmp_path / "secret-high")]


@contextmanager
def serving(folders, ratings):
    with ListeningServer(Design(folders), ratings) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def call(route, headers=None, **fields):
            method, path = route.split()
            connection = HTTPConnection("127.0.0.1", server.server_port, timeout=60)
            query = urlencode({"key": server.key, "listener": "小 A", **fields})
            connection.request(method, f"{path}?{query}", headers=headers or {})
            with connection.getresponse() as response:
                body = response.read()
            assert b"secret" not in body + bytes(response.headers)
            return response.status, body

        try:
            yield call
        finally:
            server.shutdown()


def answer_next(call):
    """As a listener who likes high voices."""
    state = json.loads(call("GET /next")[1])
    body = call("GET /sound", trial=state["trial"], side="a")[1]
    samples, rate = soundfile.read(io.BytesIO(body))
    assert (rate, 20 * np.log10(samples.std())) == pytest.approx((48000, -26), abs=0.2)
    high = np.abs(np.fft.rfft(samples)).argmax() > 30
    answer = {"mos": ("2", "5"), "ab": ("b", "a")}[state["test"]][int(high)]
    for _ in range(2):  # a double click
        status, body = call("POST /rate", trial=state["trial"], answer=answer)
        assert status == 200
    return json.loads(body)


def test_a_blind_test_survives_a_restart_and_sums_up(folders, tmp_path, capsys):
    ratings = tmp_path / "ratings.csv"
    for answers, done in [(4, 4), (5, 9)]:
        with serving(folders, ratings) as call:
            assert call("GET /")[0] == 200
            assert [answer_next(call) for _ in range(answers)][-1]["done"] == done
            assert len(read_ratings(ratings)) == done
    assert main(["listen", "--summary", "--ratings", str(ratings)]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[1:3] == ["5.00 unknown 3 1 'secret-high'", "2.00 unknown 3 1 'secret-low'"]
    assert lines[5] == "100% 14% to 100% 3 0 0 1 'secret-high' over 'secret-low'"


def test_only_the_page_can_add_a_valid_rating(folders, tmp_path):
    with serving(folders, tmp_path / "ratings.csv") as call:
        for status, route, changes in [
            (403, "POST /rate", {"key": "旧"}),
            (403, "POST /rate", {"headers": {"Origin": "http://other.invalid"}}),
            (403, "GET /", {"headers": {"Host": "localhost.invalid"}}),
            (404, "GET /rate", {}),
            (400, "POST /rate", {"answer": "6"}),
            (400, "POST /rate", {"answer": "a"}),
            (400, "POST /rate", {"trial": -1}),
            (400, "POST /rate", {"listener": " "}),
            (400, "POST /rate", {"listener": "x" * 41}),
        ]:
            assert call(route, **{"trial": 0, "answer": "3", **changes})[0] == status
    assert read_ratings(tmp_path / "ratings.csv") == []


def test_order_and_sides_are_random_and_systems_balanced(folders):
    design = Design(folders, trials=4)
    plans = [design.plan(str(n)) for n in range(200)]
    assert plans[0] == Design(folders[::-1], trials=4).plan("0")
    assert all(set(Counter(t.item for t in plan[:4]).values()) == {2} for plan in plans)
    for position in (0, -1):
        assert 70 < sum(plan[position].system == "secret-low" for plan in plans) < 130


def test_folders_of_the_same_name_stay_apart(tmp_path):
    for run in "ab":
        (tmp_path / run / "out").mkdir(parents=True)
        soundfile.write(tmp_path / run / "out" / "1.wav", np.zeros(80), 8000)
    assert list(Design([tmp_path / "a/out", tmp_path / "b/out"]).files) == ["a/out", "b/out"]


@pytest.mark.parametrize("name", ["=1+1", "-x", "@x", "'=x", "'x", 'a;=b,"c"'])
def test_names_are_no_formulas_and_read_back(tmp_path, name):
    rating = Rating(name, Trial("ab", name, name, name + "2"), "same")
    append_rating(tmp_path / "r.csv", rating)
    assert read_ratings(tmp_path / "r.csv") == [rating]
    rows = csv.reader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_a_file_saved_by_hand_can_be_added_to(tmp_path):
    (tmp_path / "r.csv").write_text(HEADER + "\n,,,\n x , MOS ,1, s ,,4")
    append_rating(tmp_path / "r.csv", Rating("y", Trial("mos", "1", "s"), "2"))
    assert opinions(read_ratings(tmp_path / "r.csv"))[0][:2] == ("s", 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [("id,text\n1,hello\n", "not a ratings file"), (HEADER + "x,mos,1,s,,7,\n", "line 2")],
)
def test_another_file_is_not_written_to(folders, tmp_path, content, message):
    (tmp_path / "r.csv").write_text(content)
    with pytest.raises(FileError, match=message):
        ListeningServer(Design(folders), tmp_path / "r.csv")
    assert (tmp_path / "r.csv").read_text() == content


def test_bad_folders_are_named(folders, tmp_path, capsys):
    (tmp_path / "secret-high" / "broken.wav").write_text("not sound")
    for arguments, message in [
        ([], "give a FOLDER"),
        ([str(tmp_path)], "no audio files"),
        (folders, "broken.wav"),
        ([folders[0], folders[0] + "/"], "given twice"),
        ([folders[0], "--test", "ab"], "needs two folders"),
    ]:
        assert main(["listen", *arguments, "--ratings", str(tmp_path / "r.csv")]) == 2
        assert message in capsys.readouterr().err


def test_independent_ratings_get_students_interval():
    values = [3, 4, 4, 2, 5, 3]
    ratings = [Rating(str(n), Trial("mos", str(n), "s"), str(v)) for n, v in enumerate(values)]
    expected = stats.t.interval(0.95, 5, np.mean(values), stats.sem(values))
    assert opinions(ratings)[0].interval == pytest.approx(expected)


def test_intervals_hold_the_truth_when_listeners_and_sentences_differ():
    chance, held = np.random.default_rng(0), Counter()
    for _ in range(200):
        felt = chance.normal(0, 0.5, (8, 1)) + chance.normal(0, 0.4, 12)
        ratings = []
        for (who, item), value in np.ndenumerate(felt + chance.normal(0, 0.5, felt.shape)):
            opinion = str(3 + min(2, max(-2, round(value))))
            ratings.append(Rating(str(who), Trial("mos", str(item), "s"), opinion))
            ratings.append(Rating(str(who), Trial("ab", str(item), "s", "t"), "ab"[int(value > 0)]))
        for name, truth, (found,) in [
            ("mos", 3, opinions(ratings)),
            ("ab", 0.5, preferences(ratings)),
        ]:
            held[name] += found.interval[0] <= truth <= found.interval[1]
    assert 186 <= held["mos"] < 200 and 186 <= held["ab"] < 200
