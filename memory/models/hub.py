"""The pretrained files, from Hugging Face at pinned revisions or from a folder."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from yester.errors import YesterError


@dataclass(frozen=True, slots=True)
class Pretrained:
    repository: str
    revision: str
    megabytes: int
    files: dict[str, str]
    """Each file's SHA-256."""

    def path(self, name: str, folder: Path | None) -> Path:
        """With a folder named, the network is never used."""
        path = folder / self.repository / name if folder else self._downloaded(name)
        try:
            with path.open("rb") as file:
                is_whole = hashlib.file_digest(file, "sha256").hexdigest() == self.files[name]
        except OSError as error:
            raise YesterError(
                f"Cannot read the model file {path}: {error.strerror}. "
                "`yester download FOLDER` fills a folder, on a machine with a network."
            ) from error
        if not is_whole:
            raise YesterError(
                f"{path} is damaged, or is not from revision {self.revision[:7]} of "
                f"{self.repository}. Delete it and download it again."
            )
        return path

    def copy_to(self, folder: Path) -> None:
        for name in self.files:
            source, target = self.path(name, None), folder / self.repository / name
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
            except OSError as error:
                raise YesterError(f"Cannot write {target}: {error.strerror}.") from error

    def _downloaded(self, name: str) -> Path:
        """The hub is asked only while the file is not in its cache."""
        from huggingface_hub import constants

        # The cache's layout is documented. The function that knows it imports an HTTP client.
        own = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}")
        if (cached := own / "snapshots" / self.revision / name).is_file():
            return cached
        from huggingface_hub import hf_hub_download

        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision, token=False))
        except Exception as error:  # Each major release lets another HTTP client's errors out.
            raise YesterError(
                f"Cannot download {self.repository} ({self.megabytes} MB, needed once): {error}\n"
                "With no network, set YESTER_MODEL_FOLDER to what `yester download` made."
            ) from error


EMBEDDER = Pretrained(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    24,
    {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    },
)
ENCODER = Pretrained(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    292,
    {
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
)
