"""A recording as paragraphs, each with the time span in which it is spoken."""

import json
from contextlib import closing

from doclane.converters.base import InputFile
from doclane.converters.recording.sound import Recording, Samples
from doclane.document import Document
from doclane.document.elements import Paragraph
from doclane.document.metadata import Metadata
from doclane.engines.speech import Utterance, Whisper, require_speech_extra, speech_model
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

LOW_CONFIDENCE = 0.4


def read(file: InputFile, document: Document) -> None:
    require_speech_extra()
    with file.path.open("rb") as stream, closing(Recording(stream)) as recording:
        if not recording.sound_tracks:
            detail = f"'{file.name}' has no sound to transcribe. Send a recording with sound."
            raise DoclaneError("unsupported_format", detail)
        file.progress.expect_slow()
        model = speech_model(EngineSettings.read())
        document.source.engine = "faster-whisper"
        for start, samples in recording.parts():
            for utterance in _utterances(file, model, start, samples, recording.seconds):
                span = (round(start + utterance.start, 2), round(start + utterance.end, 2))
                confidence = round(utterance.confidence, 2)
                metadata = Metadata(time_span=span, confidence=confidence, engine=model.name)
                document.elements.append(Paragraph(text=utterance.text, metadata=metadata))
        if recording.is_incomplete and not recording.decoded_seconds:
            detail = f"The sound of '{file.name}' cannot be decoded. Export it again."
            raise DoclaneError("corrupt_file", detail)
        _warn(document, recording)


def _utterances(
    file: InputFile, model: Whisper, start: float, samples: Samples, total: float
) -> list[Utterance]:
    key = f"speech/{model.name}/{start}"
    if stored := file.progress.load(key):
        return [Utterance(*fields) for fields in json.loads(stored)]
    file.progress.report("speech", int(start), int(max(total, start)))
    utterances = []
    for utterance in model.transcribe(samples):
        utterances.append(utterance)
        done = start + utterance.end
        file.progress.report("speech", int(done), int(max(total, done)))
    file.progress.save(key, json.dumps(utterances).encode())
    return utterances


def _warn(document: Document, recording: Recording) -> None:
    if not document.elements:
        document.warn("no_speech", "No speech was found in the recording.")
    unsure = [e.metadata for e in document.elements if e.metadata["confidence"] < LOW_CONFIDENCE]
    if unsure:
        document.warn(
            "low_confidence",
            f"{len(unsure)} passages may be misheard, the first at {unsure[0]['time_span'][0]} s.",
        )
    if recording.is_incomplete:
        document.warn(
            "sound_incomplete",
            f"Only {recording.decoded_seconds:.0f} s of sound could be decoded. The file may be"
            " damaged or cut short, and times after a gap are early.",
        )
    if recording.sound_tracks > 1:
        message = f"Only the first of {recording.sound_tracks} sound tracks was transcribed."
        document.warn("track_skipped", message)
    if recording.has_picture:
        document.warn("picture_not_read", "Only the sound was read, not what the video shows.")
