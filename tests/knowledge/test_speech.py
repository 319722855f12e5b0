import os
import shutil
import subprocess
import wave
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

import doclane
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.converters.recording import reader, sound
from doclane.engines import speech
from doclane.errors import DoclaneError
from tests.support.checkpoints import Checkpoints
from tests.support.needs import missing

RATE = 16_000


@pytest.fixture(autouse=True)
def speech_extra():
    if not find_spec("faster_whisper"):
        missing("the 'speech' extra is not installed")


class Listener:
    """Stands in for Whisper, and hears one utterance as long as each part."""

    name = "listener"
    calls = 0

    def transcribe(self, samples):
        self.calls += 1
        yield speech.Utterance(0, len(samples) / RATE, f"Part {self.calls}.", 0.9)


@pytest.fixture
def listener(monkeypatch):
    listener = Listener()
    monkeypatch.setattr(reader, "speech_model", lambda _: listener)
    return listener


def tone(seconds):
    return (np.sin(np.arange(int(seconds * RATE)) / 5) * 9000).astype(np.int16)


def write_wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return path


def write_sound(path, samples, muxing=None, coding=None, codec=None, rate=RATE):
    import av

    with av.open(str(path), "w", options=muxing) as container:
        codec = codec or container.default_audio_codec
        audio = container.add_stream(codec, rate=rate, layout="mono", options=coding)
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="s16", layout="mono")
        frame.sample_rate = RATE
        container.mux([*audio.encode(frame), *audio.encode()])
    return path


def write_video(path, samples=None, rate=RATE, seconds=1):
    import av

    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=1, width=32, height=32)
        audio = None if samples is None else container.add_stream("aac", rate=rate, layout="mono")
        picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
        for picture.pts in range(seconds):
            container.mux(video.encode(picture))
        container.mux(video.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="s16", layout="mono")
            frame.sample_rate = rate
            container.mux([*audio.encode(frame), *audio.encode()])
    return path


def test_a_long_recording_is_cut_in_a_pause_and_resumes(tmp_path, listener, monkeypatch):
    monkeypatch.setattr(sound, "PART_SECONDS", 30)
    pause = np.zeros(RATE // 2, np.int16)
    path = write_wav(tmp_path / "talk.wav", np.concatenate([tone(24.5), pause, tone(15)]))
    progress = Checkpoints()
    document = convert_file(path, ConvertOptions(), progress=progress)
    again = convert_file(path, ConvertOptions(), progress=progress)

    (start, cut), (resumed, end) = (e.metadata["time_span"] for e in document.elements)
    assert (start, end) == (0, 40) and 24.5 < cut == resumed < 25
    assert again.to_json() == document.to_json() and listener.calls == 2


@pytest.mark.parametrize("name", ["talk.mp4", "talk.mkv"])
def test_a_video_that_outlasts_its_sound_says_only_that_it_was_not_seen(tmp_path, listener, name):
    document = doclane.convert(write_video(tmp_path / name, tone(2), seconds=9))

    assert document.to_markdown() == "Part 1.\n"
    assert [warning.code for warning in document.warnings] == ["picture_not_read"]


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "mp3"])
def test_a_recording_that_is_cut_short_says_so(tmp_path, listener, suffix):
    path = write_sound(tmp_path / f"talk.{suffix}", tone(10))
    whole = doclane.convert(path)
    os.truncate(path, path.stat().st_size // 2)
    cut = doclane.convert(path)

    assert not whole.warnings
    assert cut.elements and [warning.code for warning in cut.warnings] == ["sound_incomplete"]


@pytest.mark.parametrize(
    ("suffix", "muxing"),
    [("opus", {}), ("webm", {"live": "1"}), ("mp3", {"write_xing": "0"}), ("ts", {})],
)
def test_a_cut_shows_in_a_recording_that_states_no_length(tmp_path, listener, suffix, muxing):
    whole = write_sound(path := tmp_path / f"talk.{suffix}", tone(10), muxing).read_bytes()
    assert not doclane.convert(path).warnings

    ends = [len(whole) * 2 // 3 + 1, len(whole) - 9, whole.rfind(b"OggS")]
    for end in ends if whole.startswith(b"OggS") else ends[:2]:
        path.write_bytes(whole[:end])
        cut = doclane.convert(path)
        assert cut.elements and [warning.code for warning in cut.warnings] == ["sound_incomplete"]


@pytest.mark.parametrize("suffix", ["mpg", "vob", "aac", "mp2", "amr", "aiff", "au"])
def test_a_cut_near_the_end_shows_by_the_last_frame_or_the_size(tmp_path, listener, suffix):
    path = tmp_path / f"talk.{suffix}"
    if suffix == "amr":
        path.write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(31)) * 250)
    else:
        write_sound(path, tone(5), **({"codec": "ac3", "rate": 48_000} if suffix == "vob" else {}))
    whole = path.read_bytes()
    assert not doclane.convert(path).warnings

    # The packs of an MPG end on a disk's blocks, and the frames in them do not.
    for end in (len(whole) - 2048, len(whole) - 2048 - 51):
        path.write_bytes(whole[: end - 9 * (suffix not in ("mpg", "vob"))])
        assert [warning.code for warning in doclane.convert(path).warnings] == ["sound_incomplete"]


@pytest.mark.parametrize(("suffix", "lost"), [("flac", 1), ("flv", 30)])
def test_a_cut_between_frames_shows_by_what_the_header_states(tmp_path, listener, suffix, lost):
    import av

    path = tmp_path / f"talk.{suffix}"
    write_sound(path, tone(5), rate=44_100)
    assert not doclane.convert(path).warnings

    with av.open(str(path)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    path.write_bytes(path.read_bytes()[: starts[-lost]])
    assert [warning.code for warning in doclane.convert(path).warnings] == ["sound_incomplete"]


def test_padding_and_the_tags_between_joined_mp3_files_are_no_damage(tmp_path, listener):
    whole = write_sound(path := tmp_path / "talk.mp3", tone(3)).read_bytes()
    for more, is_damaged in ((bytes(700), False), (whole, False), (b"noise" * 99 + whole, True)):
        path.write_bytes(whole + more)
        assert bool(doclane.convert(path).warnings) == is_damaged


@pytest.mark.parametrize("header", ["Info", "VBRI"])
def test_an_mp3_that_is_cut_between_frames_is_shorter_than_it_states(tmp_path, listener, header):
    whole = write_sound(path := tmp_path / "talk.mp3", tone(9), {"id3v2_version": "0"}).read_bytes()
    if header == "VBRI":
        stated = b"VBRI\0\1" + bytes(4) + len(whole).to_bytes(4) + bytes(4)
        whole = whole[:4] + bytes(32) + stated + whole[54:]
    cover = b"ID3\3\0\0\0\1\0\0" + bytes(1 << 14)
    path.write_bytes(cover + whole)
    assert not doclane.convert(path).warnings

    path.write_bytes(cover + whole[: whole.rindex(whole[-108:-105], 0, -2000)])
    assert [warning.code for warning in doclane.convert(path).warnings] == ["sound_incomplete"]


def test_an_mp3_of_varying_rate_that_states_no_length_is_whole(tmp_path, listener):
    noise = np.random.default_rng(0).integers(-9000, 9000, 10 * RATE, np.int16)
    samples = np.concatenate([np.zeros(3 * RATE, np.int16), noise])
    path = write_sound(tmp_path / "talk.mp3", samples, {"write_xing": "0"}, {"flags": "+qscale"})

    assert not doclane.convert(path).warnings


@pytest.mark.parametrize("size", [0x7FFFF024, 0xFFFFFFFF])
def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path, listener, size):
    data = bytearray(write_wav(path := tmp_path / "talk.wav", tone(3)).read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    path.write_bytes(data)

    assert not doclane.convert(path).warnings


def test_a_model_that_repeats_itself_is_not_trusted(tmp_path, monkeypatch):
    loop = SimpleNamespace(start=0, end=1, text="so " * 50, avg_logprob=0, compression_ratio=9)
    model = speech.Whisper("stuck", SimpleNamespace(transcribe=lambda *_, **__: ([loop], None)))
    monkeypatch.setattr(reader, "speech_model", lambda _: model)
    document = doclane.convert(write_wav(tmp_path / "talk.wav", tone(1)))

    assert [warning.code for warning in document.warnings] == ["low_confidence"]


def test_a_video_without_sound_is_refused(tmp_path):
    with pytest.raises(DoclaneError, match="no sound"):
        doclane.convert(write_video(tmp_path / "mute.mp4"))


def test_a_missing_extra_or_model_names_the_cure(tmp_path, monkeypatch):
    path = write_wav(tmp_path / "talk.wav", tone(1))
    monkeypatch.setenv("DOCLANE_SPEECH_MODEL", str(tmp_path / "absent"))
    with pytest.raises(DoclaneError, match=r"engine_unavailable.*DOCLANE_SPEECH_MODEL"):
        doclane.convert(path)

    monkeypatch.setattr(speech, "find_spec", lambda _: None)
    with pytest.raises(DoclaneError, match=r"engine_unavailable.*'speech' extra"):
        doclane.convert(path)


@pytest.fixture
def whisper(monkeypatch):
    if not (model := os.environ.get("DOCLANE_TEST_SPEECH_MODEL")):
        pytest.skip("DOCLANE_TEST_SPEECH_MODEL names no model")
    monkeypatch.setenv("DOCLANE_SPEECH_MODEL", model)


def test_a_real_model_transcribes_a_video_with_times(tmp_path, whisper):
    if not shutil.which("espeak-ng"):
        missing("espeak-ng is not installed")
    words = "The meeting will start at nine in the morning."
    subprocess.run(["espeak-ng", "-s", "140", "-w", tmp_path / "said.wav", words], check=True)
    with wave.open(str(tmp_path / "said.wav")) as file:
        rate, said = file.getframerate(), np.frombuffer(file.readframes(-1), np.int16)
    samples = np.concatenate([np.zeros(3 * rate, np.int16), said])
    [paragraph] = doclane.convert(write_video(tmp_path / "talk.mp4", samples, rate)).elements

    assert "in the morning" in paragraph.text
    assert paragraph.metadata["time_span"] == pytest.approx((3, len(samples) / rate), abs=0.8)


def test_a_real_model_makes_up_no_words_for_silence(tmp_path, whisper):
    document = doclane.convert(write_wav(tmp_path / "quiet.wav", np.zeros(3 * RATE, np.int16)))

    assert not document.elements and document.warnings[0].code == "no_speech"
