"""`prepare` from end to end, on speech made by the bundled voice."""

import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from filelock import FileLock
from praatio import textgrid

from huamei.audio.files import write_audio
from huamei.audio.mel import log_mel
from huamei.audio.resampling import resample
from huamei.cli import main
from huamei.corpus import Prepared, output, prepare, whisper
from huamei.corpus import signal as signals
from huamei.errors import CorpusError, OptionError
from huamei.evaluation.tones import recorded_syllables
from huamei.text.tokens import PAUSES

RATE, STEP = 24000, 256 / 24000


@pytest.fixture
def said(spoken_rows):
    """Text and samples by id."""
    return {name: (row[-1], speech.samples) for name, (row, speech) in spoken_rows.items()}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def record(tmp_path):
    """Writes {name: (text, samples)} as sound beside text, and returns the folder."""

    def write(clips):
        folder = tmp_path / "lan"
        folder.mkdir(exist_ok=True)
        for name, (text, samples) in clips.items():
            write_audio(folder / f"{name}.wav", samples, RATE)
            if text:
                (folder / f"{name}.txt").write_text(text, "utf-8")
        return folder

    return write


def reasons(done):
    return {item.id: item.reason for corpus in done.corpora for item in corpus.left_out}


def joined(said, names):
    """The clips with a second of silence after each, and where each starts and ends."""
    parts = [np.pad(said[name][1], (0, RATE)) for name in names]
    ends = np.cumsum([len(part) for part in parts]) / RATE
    return np.concatenate(parts), list(zip([0, *ends[:-1]], ends - 1, strict=True))


def check(data):
    for clip in data.clips:
        features = data.load(clip)
        assert features.durations.min() >= 1
        assert features.durations.sum() == clip.frames == len(features.log_f0)
        assert len(features.samples) == clip.frames * data.settings.hop
        assert data.symbols[features.tokens[0, 0]] == "^"
        assert data.symbols[features.tokens[-1, 0]] in PAUSES
        own = log_mel(features.samples, data.settings)
        assert np.abs(np.exp(own) - np.exp(features.mel))[2:-2].max() < 0.005


def test_a_corpus_is_kept_whole_and_consistent(prepared, spoken_rows):
    check(prepared)
    for name, ((_, *labels, text), _) in spoken_rows.items():
        clips = [clip for clip in prepared.clips if clip.id.split("+")[0] == name]
        assert "".join(clip.text for clip in clips) == text
        assert [clips[0].speaker, clips[0].lang, clips[0].style] == labels
    assert {clip.split for clip in prepared.clips} == {"train", "validation"}
    mels = np.concatenate([prepared.load(clip).mel for clip in prepared.clips])
    assert np.allclose(prepared.mel_mean, mels.mean(0), atol=1e-2)
    assert np.allclose(prepared.mel_deviation, mels.std(0), atol=1e-2)


def test_boundaries_are_close_to_those_the_voice_made(prepared, spoken_rows):
    errors = []
    for clip in (clip for clip in prepared.clips if clip.id in spoken_rows):
        rows = prepared.rows(clip)
        ends = (clip.first_frame + rows[:, 3].cumsum()[rows[:, 2] > 0]) * STEP
        true = [word.end_time for word in spoken_rows[clip.id][1].words]
        errors += list(np.abs(ends - true))
    assert len(errors) > 80
    assert np.median(errors) < 0.02
    assert np.quantile(errors, 0.9) < 0.05


def test_no_speech_goes_to_a_pause_and_vowels_keep_their_start(prepared):
    late, loud_pauses = [], 0
    for clip in prepared.clips:
        tokens, durations, mel, *_ = prepared.load(clip)
        phones, low = [prepared.symbols[at] for at in tokens[:, 0]], np.exp(mel[:, 2:24]).sum(1)
        loud_pauses += (low > low.mean())[np.repeat(tokens[:, 1] == 0, durations)].sum()
        for before, edge in zip(phones[:-1], durations.cumsum(), strict=False):
            if before in ("^", "ph", "th", "kh", "tsh", "sr", "trh", "tch", "c", "f") and edge > 6:
                level = low if before != "^" else np.exp(mel).sum(1)
                late.append(6 - np.diff(np.log(level[edge - 7 : edge + 7] + 0.01)).argmax())
    assert len(late) > 30
    assert np.mean(np.abs(late) <= 1) > 0.6
    assert loud_pauses == 0


def test_a_word_that_is_not_said_at_either_end_is_found(said, record, out):
    english, mandarin = said["en1"], said["zh2"]
    clips = {
        "right": english,
        "first": ("I " + english[0], english[1]),
        "last": (mandarin[0].replace("。", "七。"), np.pad(mandarin[1], (0, RATE // 4))),
    }
    done = prepare(record(clips), out)
    assert reasons(done) == dict.fromkeys(["first", "last"], "wrong transcript")
    assert "“I Please" in done.corpora[0].left_out[0].detail


def test_bad_clips_are_left_out_with_their_reasons(said, record, out):
    text, samples = said["zh1"]
    folder = record(
        {
            "good": (text, samples),
            "blip": (text, samples[:240]),
            "quiet": (text, 0 * samples),
            "corrupt": (text, samples),
            "swapped": (said["zh2"][0] + "<script>", samples),
            "half": (text[:4], samples),
            "more": (text + said["zh7"][0], samples),
            "thai": (text + "สวัสดี", samples),
            "dots": ("。。。", samples),
        }
    )
    (folder / "corrupt.wav").write_bytes(b"RIFF" + bytes(99))
    before = {file: file.read_bytes() for file in folder.iterdir()}
    done = prepare(folder, out)
    assert [(clip.id, clip.speaker, clip.split) for clip in done.data.clips] == [
        ("good", "lan", "train")
    ]
    assert reasons(done) == {
        "blip": "too short",
        "quiet": "silent",
        "corrupt": "unreadable audio",
        "thai": "unreadable text",
        "dots": "no transcript",
        **dict.fromkeys(["swapped", "half", "more"], "wrong transcript"),
    }
    page = done.report.read_text("utf-8")
    assert all(f"<td>{name}<" in page for name in reasons(done))
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("<audio") == 7
    assert "m (妈 ma1)" in page
    assert before == {file: file.read_bytes() for file in folder.iterdir()}


def test_every_format_and_level_gives_the_same_clip(said, tmp_path, out):
    text, samples = said["zh2"]
    forms = {
        "a.wav": (8000, "PCM_U8", 1),
        "b.wav": (96000, "FLOAT", 0.01),
        "c.flac": (44100, "PCM_24", 0.3),
        "d.wav": (16000, "PCM_32", 1),
    }
    (folder := tmp_path / "in").mkdir()
    for name, (rate, subtype, gain) in forms.items():
        mono = resample(samples, RATE, rate) * gain
        soundfile.write(folder / name, np.stack([mono, mono], 1), rate, subtype)
    for name in ("e.mp3", "f.opus", "g.m4a"):
        write_audio(folder / name, samples, RATE)
    (folder / "metadata.csv").write_text("".join(f"{n}|{text}\n" for n in "abcdefg"), "utf-8")
    data = prepare(folder, out).data
    assert [clip.id for clip in data.clips] == list("abcdefg")
    assert np.ptp([clip.frames for clip in data.clips]) < 12
    for clip in data.clips:
        assert signals.speech_level(data.load(clip).samples, RATE) == pytest.approx(-21, abs=0.5)


def test_the_language_is_heard_where_the_text_cannot_tell(said, record, out):
    import huamei

    text = said["zh4"][0]
    cantonese = (text, huamei.load().say(text, lang="yue").samples)
    data = prepare(record({"a": said["zh4"], "b": cantonese, "c": said["en1"]}), out).data
    assert [clip.lang for clip in data.clips] == ["zh", "yue", "en"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf8(said, record, out):
    done = prepare(record({"a\udcb5": said["zh1"], "b\udcb5": ("", said["zh1"][1])}), out)
    assert [clip.id for clip in done.data.clips] == ["a?"]


def test_pinyin_alone_is_a_transcript(said, record, out):
    pinyin = "jin1 tian1 zao3 shang5 wo3 qu4 gong1 yuan2 san4 bu4"
    data = prepare(record({"a": (pinyin, said["zh1"][1])}), out).data
    rows = data.rows(data.clips[0])
    assert rows[rows[:, 2] > 0, 1].tolist() == [1, 1, 3, 5, 3, 4, 1, 2, 4, 4]


@pytest.mark.parametrize("ending", [".txt", ".srt"])
def test_a_long_recording_is_cut_and_one_wrong_sentence_dropped(said, record, out, ending):
    names = ["zh1", "zh2", "zh4", "zh5", "zh6"]
    samples, spans = joined(said, names)
    texts = [said[name][0] for name in names]
    texts[2] = said["zh8"][0]
    blocks = [
        f"1\n00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n\n"
        for text, (start, end) in zip(texts, spans, strict=True)
    ]
    folder = record({"talk": ("", samples)})
    (folder / f"talk{ending}").write_text("".join(blocks if ending == ".srt" else texts), "utf-8")
    done = prepare(folder, out)
    check(done.data)
    assert [clip.text for clip in done.data.clips] == texts[:2] + texts[3:]
    assert set(reasons(done).values()) == {"wrong transcript"}


def test_a_corrected_transcript_is_used_and_kept(said, record, out, monkeypatch):
    answers = [said["zh1"][0], said["zh8"][0], said["zh4"][0]]

    class Recognizer:
        def __init__(self, lang, threads): ...

        def transcribe(self, samples, rate):
            return answers.pop(0)

    monkeypatch.setattr(whisper, "Recognizer", Recognizer)
    talk = np.concatenate([said["zh1"][1], np.zeros(2 * RATE, np.float32), said["zh2"][1]])
    folder = record({"talk": ("", talk), "hush": ("", 0 * talk)})
    with pytest.raises(CorpusError, match="--lang"):
        prepare(folder, out)
    assert sorted(reasons(prepare(folder, out, lang="zh")).values()) == [
        "silent",
        "wrong transcript",
    ]
    path = out / "transcript-lan.txt"
    corrected = path.read_text("utf-8").replace(said["zh8"][0], said["zh2"][0]).strip()
    path.write_text(corrected, "utf-8-sig")
    data = prepare(record({"new": ("", said["zh4"][1])}), out, lang="zh").data
    assert [clip.text for clip in data.clips] == [said[n][0] for n in ("zh1", "zh2", "zh4")]
    assert path.read_text("utf-8-sig").startswith(corrected + "\n")


def test_textgrids_go_out_and_come_back_edited(said, record, out, tmp_path):
    folder, grids = record({"a": said["zh1"], "b": said["en1"]}), tmp_path / "grids"
    first = prepare(folder, out, export_textgrids=grids).data
    path = grids / "lan" / "a.TextGrid"
    grid = textgrid.openTextgrid(path, False)
    assert "".join(word.label for word in grid.getTier("words").entries) == said["zh1"][0][:-1]
    one, two, *rest = grid.getTier("phones").entries
    moved = [one._replace(end=one.end + STEP), two._replace(start=one.end + STEP), *rest]
    grid.replaceTier("phones", grid.getTier("phones").new(entries=moved))
    grid.save(path, "short_textgrid", True)
    path.write_text(edited := path.read_text("utf-8"), "utf-16")
    second = prepare(folder, out, textgrids=grids, export_textgrids=grids).data
    rows = [np.concatenate([data.rows(clip) for clip in data.clips]) for data in (first, second)]
    change = (rows[1] - rows[0])[:, 3].tolist()
    assert change == [0, 1, -1] + [0] * (len(change) - 3)
    assert path.read_text("utf-16") == edited


@pytest.mark.parametrize("tier", ["words", "000001.interval"])
def test_a_textgrid_in_another_phone_set_gives_its_edges(spoken_rows, said, record, out, tier):
    folder = record(dict.fromkeys(["a", "short", "broken"], said["zh1"]))
    words = spoken_rows["zh1"][1].words
    entries = [(w.start_time + 0.04, w.end_time + 0.04, w.text) for w in words]
    if tier != "words":
        pinyin = "j in1 t ian1 z ao3 sh ang5 w o3 q v4 g ong1 y van2 s an4 b u4"
        halves = [half for a, b, _ in entries for half in ((a, a + 0.03), (a + 0.03, b))]
        entries = [(*half, label) for half, label in zip(halves, pinyin.split(), strict=True)]
    for name, kept in ("a", entries), ("short", entries[:4]):
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.IntervalTier(tier, kept, 0, 9))
        grid.save(folder / f"{name}.TextGrid", "long_textgrid", True)
    (folder / "broken.TextGrid").write_text("File type")
    done = prepare(folder, out)
    check(done.data)
    (clip,) = done.data.clips
    rows = done.data.rows(clip)
    ends = (clip.first_frame + rows[:, 3].cumsum()[rows[:, 2] > 0]) * STEP
    assert ends == pytest.approx([word.end_time + 0.04 for word in words], abs=STEP)
    assert reasons(done) == dict.fromkeys(["short", "broken"], "unusable TextGrid")


@pytest.mark.parametrize("rate", [16000, 22050])
def test_other_rates_and_augmented_copies(said, record, out, rate):
    folder = record({name: said[name] for name in ("zh1", "en1", "zh2")})
    data = prepare(folder, out, rate=rate, augment="speed,noise").data
    check(data)
    clips = {clip.id: clip for clip in data.clips}
    assert (data.settings.rate, len(clips)) == (rate, 9)
    assert [clip.augmented for clip in data.clips if clip.split == "validation"] == [""]
    slow = clips["en1~slow"]
    assert (slow.speaker, slow.frames) == ("lan~slow", round(clips["en1"].frames / 0.9))
    features = data.load(slow)
    assert features.log_f0[features.voiced].mean() == pytest.approx(slow.mean_log_f0, abs=0.03)


def test_denoising_quietens_the_pauses_and_keeps_the_speech(said, record, out):
    text, samples = said["zh2"]
    samples = np.pad(samples, RATE // 2)
    folder = record(
        {"a": (text, samples + np.random.default_rng(0).normal(0, 0.008, len(samples)))}
    )
    found = []
    for denoise in (False, True):
        data = prepare(folder, out, denoise=denoise).data
        found.append(data.load(data.clips[0]))
    assert found[1].energy[:5].mean() < found[0].energy[:5].mean() - np.log(2)  # 6 dB
    assert found[1].voiced.sum() > 0.9 * found[0].voiced.sum()


def test_a_trained_aligner_sets_its_own_durations(corpus, prepared, out):
    data = prepare(corpus, out, aligner="ctc").data
    check(data)
    ours, theirs = (np.concatenate([d.rows(clip) for clip in d.clips]) for d in (data, prepared))
    assert (ours[:, :3] == theirs[:, :3]).all()
    assert 0 < np.abs(ours[:, 3].cumsum() - theirs[:, 3].cumsum()).mean() < 12


def test_characters_take_the_place_of_phones(said, record, out, tmp_path):
    clips = dict.fromkeys("abc", said["zh1"]) | {"d": said["zh9"], "e": said["en1"]}
    clips["f"] = ("jin1 tian1 zao3 shang5 wo3 qu4 gong1 yuan2 san4 bu4", said["zh1"][1])
    folder = record({name: (text, s[ord(name) :]) for name, (text, s) in clips.items()})
    done = prepare(folder, out, characters=True, augment="speed")
    data, phones = done.data, prepare(folder, tmp_path / "phones").data
    check(data)
    assert reasons(done) == {"f": "unreadable text"}
    spelt = {c.id: [data.symbols[at] for at in data.rows(c)[1:-1, 0]] for c in data.clips}
    assert "".join(spelt["a"]) == "今天早上我去公园散步"
    assert set(spelt["d"]) - set(PAUSES) == {"<unknown>"}
    own, other = (recorded_syllables(d, d.clips[0]) for d in (data, phones))
    assert own == [syllable._replace(tone=0) for syllable in other]
    assert "今" in done.report.read_text("utf-8")


def test_an_overlong_recording_is_refused_without_being_read(said, record, out, monkeypatch):
    folder = record({"a": said["zh1"]})
    monkeypatch.setattr(signals, "LONGEST", 1)
    monkeypatch.setattr(signals, "_digest", None)
    with pytest.raises(CorpusError, match=r"too long.*split it"):
        prepare(folder, out)


def test_a_second_run_reads_no_sound_and_removes_only_its_own(corpus, prepared, out, monkeypatch):
    shutil.copytree(prepared.path, out)
    stale, mine = out / "frames" / f"{'0' * 24}.bin", out / "frames" / "mine.bin"
    stale.touch()
    mine.touch()
    monkeypatch.setattr(signals, "open_audio", None)
    assert prepare(corpus, out, workers=1).data.fingerprint == prepared.fingerprint
    assert (stale.exists(), mine.exists()) == (False, True)


def test_a_failed_run_leaves_the_old_data(said, record, prepared, out):
    shutil.copytree(prepared.path, out)
    with pytest.raises(CorpusError, match="1 wrong transcript"):
        prepare(record({"a": (said["zh1"][0], said["zh2"][1])}), out)
    check(Prepared(out))


def test_a_killed_run_is_unfinished_and_resumes(corpus, prepared, out):
    command = [sys.executable, "-m", "huamei", "prepare", corpus, "-o", out, "--workers", "1"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not list(out.glob("frames/[!.]*.bin")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    with pytest.raises(CorpusError, match="unfinished"):
        Prepared(out)
    assert prepare(corpus, out).data.fingerprint == prepared.fingerprint


def test_a_folder_that_is_not_its_own_or_is_busy_is_refused(corpus, prepared, out):
    with pytest.raises(CorpusError, match="not prepared data"):
        prepare(corpus, corpus)
    assert sorted(file.name for file in corpus.iterdir()) == ["metadata.csv", "wavs"]
    shutil.copytree(prepared.path, out)
    with FileLock(out / output.LOCK), pytest.raises(CorpusError, match="another"):
        prepare(corpus, out)


def test_damaged_and_newer_data_is_refused(corpus, prepared, out):
    with pytest.raises(CorpusError, match="does not exist"):
        Prepared(out)
    shutil.copytree(prepared.path, out)
    for name in ("prepared.json", "tokens.npy", f"frames/{prepared.clips[0].file}"):
        whole = (out / name).read_bytes()
        (out / name).write_bytes(whole[: len(whole) // 2])
        with pytest.raises(CorpusError, match="damaged"):
            Prepared(out)
        assert prepare(corpus, out).data.fingerprint == prepared.fingerprint
    (out / "prepared.json").write_text(json.dumps({"format": 2}))
    for use in (Prepared, lambda path: prepare(corpus, path)):
        with pytest.raises(CorpusError, match="newer"):
            use(out)


@pytest.mark.parametrize(
    "option",
    [
        {"lang": "fr"},
        {"lang": "zh,en"},
        {"rate": 1},
        {"augment": "echo"},
        {"workers": 0},
        {"aligner": "os"},
        {"max_misfit": float("nan")},
        {"encoding": "nope"},
    ],
)
def test_bad_options_are_refused_before_any_work(corpus, out, option):
    with pytest.raises(OptionError):
        prepare(corpus, out, **option)
    assert not out.exists()


def test_the_command_says_how_it_read_and_what_it_left_out(said, record, out, capsys):
    folder = record({"a": said["zh1"], "b": ("", said["zh2"][1])})
    assert main(["prepare", str(folder), "-o", str(out), "--speaker", "mei"]) == 0
    told = capsys.readouterr().err
    assert all(part in told for part in ("beside .txt", "Mandarin by mei", "1 no transcript"))
    assert main(["prepare", str(folder / "none"), "-o", str(out)]) == 2
