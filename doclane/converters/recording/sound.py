"""Decode a file's sound a few minutes at a time, so that any length fits in memory."""

import os
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from doclane.blame import parsing
from doclane.converters.recording.endings import MISSING_BYTES, is_cut
from doclane.converters.recording.frames import is_frame_cut
from doclane.engines.speech import SAMPLE_RATE

Samples = NDArray[np.float32]

PART_SECONDS = 300
SEARCHED_SECONDS = 20  # at a part's end, for a pause to cut in
PAUSE_SECONDS = 0.25
MISSING_SECONDS = 2  # a stated length is often a little more than the sound's
MISSING_FLAC_SECONDS = 0.002  # it states the number of its samples

# FFmpeg also reads playlists, which would have it open other files and URLs.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"
)
_LENGTHLESS = ("aac", "ac3", "amr", "mpeg", "mpegts")
# Padding, and the tags between MP3 files that were joined end to end.
_NO_SOUND = re.compile(rb"\0*(?:\Z|ID3|TAG|APETAGEX|LYRICSBEGIN)")
_CLOCK = re.compile(r"(\d{1,6}):(\d\d):(\d\d(?:\.\d+)?)")


class Recording:
    """An open audio or video file, whose sound is decoded in parts."""

    def __init__(self, stream: BinaryIO) -> None:
        self._av = import_module("av")
        self._size = stream.seek(0, os.SEEK_END)
        self._lacks_bytes = is_cut(stream, self._size)
        stream.seek(0)
        with parsing():
            self._container = self._av.open(
                stream, "r", options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore"
            )
        self.sound_tracks = len(self._container.streams.audio)
        cover = self._av.stream.Disposition.attached_pic
        self.has_picture = any(not s.disposition & cover for s in self._container.streams.video)
        self.seconds, self._is_length_stated = self._length()
        is_flac = self._container.format.name == "flac"
        self._slack = MISSING_FLAC_SECONDS if is_flac else MISSING_SECONDS
        self.decoded_seconds = 0.0
        self.is_damaged = False

    @property
    def is_incomplete(self) -> bool:
        """Known once all the parts have been read."""
        is_short = self.seconds - self.decoded_seconds > self._slack
        return self.is_damaged or self._lacks_bytes or (is_short and self._is_length_stated)

    def close(self) -> None:
        self._container.close()

    def parts(self) -> Iterator[tuple[float, Samples]]:
        """Each part of the first sound track, in mono, with the second at which it starts."""
        held: list[Samples] = []
        count = start = 0
        for samples in self._samples():
            held.append(samples)
            count += len(samples)
            if count >= PART_SECONDS * SAMPLE_RATE:
                joined = np.concatenate(held)
                cut = _quietest(joined)
                yield start / SAMPLE_RATE, joined[:cut]
                held, count, start = [joined[cut:]], count - cut, start + cut
        self.decoded_seconds = (start + count) / SAMPLE_RATE
        if count:
            yield start / SAMPLE_RATE, np.concatenate(held)

    def _length(self) -> tuple[float, bool]:
        """The sound's length in seconds, and whether the file states it or FFmpeg only guesses."""
        if not self.sound_tracks:
            return 0, False
        track, container = self._container.streams.audio[0], self._container.format.name
        if clock := _CLOCK.fullmatch(track.metadata.get("DURATION", "")):  # Matroska's tag
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]), True
        whole = (self._container.duration or 0) / self._av.time_base
        seconds = float(track.duration * track.time_base) if track.duration else whole
        if container == "mp3":  # a guess is the file's size over its first frame's rate
            return seconds, seconds * (track.bit_rate or 0) / 8 > self._size + MISSING_BYTES
        if self.has_picture:  # which may last longer, and most containers state one length for both
            return seconds, container.startswith(("mov", "avi"))
        return seconds, container not in _LENGTHLESS

    def _samples(self) -> Iterator[Samples]:
        resampler, shape = None, None
        for frame in self._frames():
            # Recordings that were joined end to end change their rate midway.
            if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                yield from _resampled(resampler, None)
                resampler = self._av.AudioResampler("s16", "mono", SAMPLE_RATE)
            yield from _resampled(resampler, frame)
        yield from _resampled(resampler, None)

    def _frames(self) -> Iterator[Any]:
        last = None
        try:
            for packet in self._container.demux(audio=0):
                last = packet if packet.size else last
                try:
                    yield from packet.decode()
                except self._av.FFmpegError:
                    self.is_damaged |= not _NO_SOUND.match(bytes(packet))
        except self._av.FFmpegError:
            self.is_damaged = True
        if last is not None and self._container.format.name in ("mp3", *_LENGTHLESS):
            codec = last.stream.codec_context.codec.canonical_name
            self._lacks_bytes |= is_frame_cut(bytes(last), codec)


def _resampled(resampler: Any, frame: Any) -> Iterator[Samples]:
    for result in resampler.resample(frame) if resampler else ():
        yield result.to_ndarray().ravel().astype(np.float32) / 32768


def _quietest(samples: Samples) -> int:
    step = int(PAUSE_SECONDS * SAMPLE_RATE)
    searched = samples[-SEARCHED_SECONDS * SAMPLE_RATE :]
    loudness = np.abs(searched).reshape(-1, step).sum(axis=1)
    return len(samples) - len(searched) + int(loudness.argmin()) * step + step // 2
