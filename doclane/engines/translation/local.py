"""Translation by a CTranslate2 model on this machine: T5, NLLB or OPUS-MT (Marian)."""

from itertools import islice
from pathlib import Path
from typing import Protocol

from doclane.engines.chat import Reply
from doclane.engines.translation.base import Request, sentences
from doclane.engines.translation.languages import LANGUAGES, is_cjk
from doclane.errors import DoclaneError

END = "</s>"
LONGEST_INPUT_TOKENS = 512
T5_TARGETS = ("de", "fr", "ro")  # asked for any other, T5 answers in German


class _Vocabulary(Protocol):
    """Turns text into a model's tokens, and back."""

    def encode(self, text: str, request: Request) -> list[str]: ...

    def prefix(self, request: Request) -> list[str]:
        """The tokens that the translation is made to begin with."""

    def decode(self, tokens: list[str]) -> str: ...


class LocalTranslator:
    """Translates with a CTranslate2 model on this machine."""

    takes_terms = False
    concurrent = False  # the model uses every core by itself
    batch_texts = 16
    batch_width = 2000

    def __init__(self, model: str, model_dir: Path) -> None:
        folders = (Path(model).expanduser(), model_dir / model)
        folder = next((f for f in folders if (f / "model.bin").is_file()), None)
        if folder is None:
            raise _unusable("names no folder with a model.bin")
        self.name = f"ctranslate2:{folder.resolve().name}"
        try:
            import ctranslate2

            self._vocabulary = _vocabulary(folder)
            self._model = ctranslate2.Translator(str(folder), device="cpu")
        except ImportError:
            detail = "Local translation models need Doclane's 'translate-local' extra. Install it."
            raise DoclaneError("engine_unavailable", detail) from None
        except (RuntimeError, ValueError, OSError) as error:
            raise _unusable(f"could not be loaded ({error})") from None

    def translate(self, request: Request) -> list[Reply]:
        # These models learnt from single sentences, and drop the rest of a paragraph.
        split = [sentences(text) for text in request.texts]
        inputs = [self._vocabulary.encode(part, request) for parts in split for part in parts]
        prefix = self._vocabulary.prefix(request)
        results = self._model.translate_batch(
            inputs,
            target_prefix=[prefix] * len(inputs) if prefix else None,
            beam_size=4 if request.again else 1,
            max_batch_size=self.batch_texts,
            max_input_length=LONGEST_INPUT_TOKENS,
            max_decoding_length=min(3 * max(map(len, inputs)) + 10, 2 * LONGEST_INPUT_TOKENS),
            return_end_token=True,
            disable_unk=True,
        )
        outputs = zip(inputs, (r.hypotheses[0][len(prefix) :] for r in results), strict=True)
        return [self._joined(list(islice(outputs, len(parts)))) for parts in split]

    def _joined(self, pairs: list[tuple[list[str], list[str]]]) -> Reply:
        text, truncated = "", False
        for given, made in pairs:
            truncated |= len(given) > LONGEST_INPUT_TOKENS or made[-1:] != [END]
            sentence = self._vocabulary.decode([token for token in made if token != END])
            if not sentence.strip():
                return Reply("", truncated)
            text += sentence if not text or is_cjk(text[-1]) else f" {sentence}"
        return Reply(text, truncated)


class _Tokenizer:
    """NLLB is told its languages by tokens, and T5 in words."""

    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(file))
        self._is_nllb = self._tokenizer.token_to_id("eng_Latn") is not None

    def encode(self, text: str, request: Request) -> list[str]:
        source, target = LANGUAGES[request.source], LANGUAGES[request.target]
        if self._is_nllb:
            return [source.flores, *self._tokens(text), END]
        if request.source != "en" or request.target not in T5_TARGETS:
            raise _unusable("is a T5 model, which only translates English into de, fr and ro")
        return [*self._tokens(f"translate English to {target.name}: {text}"), END]

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)

    def prefix(self, request: Request) -> list[str]:
        return [LANGUAGES[request.target].flores] if self._is_nllb else []

    def decode(self, tokens: list[str]) -> str:
        numbers = (self._tokenizer.token_to_id(token) for token in tokens)
        return str(self._tokenizer.decode([n for n in numbers if n is not None]))


class _SentencePieces:
    """An OPUS-MT model knows one pair of languages."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._source = SentencePieceProcessor(model_file=str(folder / "source.spm"))

    def encode(self, text: str, request: Request) -> list[str]:
        return [*self._source.encode(text, out_type=str), END]

    def prefix(self, request: Request) -> list[str]:
        return []

    def decode(self, tokens: list[str]) -> str:
        return "".join(tokens).replace("▁", " ").strip()


def _vocabulary(folder: Path) -> _Vocabulary:
    if (folder / "source.spm").is_file():
        return _SentencePieces(folder)
    if (folder / "tokenizer.json").is_file():
        return _Tokenizer(folder / "tokenizer.json")
    raise _unusable("has neither tokenizer.json nor source.spm")


def _unusable(fault: str) -> DoclaneError:
    return DoclaneError(
        "engine_unavailable",
        f"DOCLANE_TRANSLATE_MODEL {fault}. Set it to the folder that ct2-transformers-converter"
        " wrote, with --copy_files for the tokenizer, for a model that knows both languages.",
    )
