import os
import subprocess
import sys
import time

import pytest
from chats import run

from yester import Memory, YesterError
from yester.models.hub import EMBEDDER, ENCODER
from yester.models.runtime import loaded_ahead, run_each
from yester.models.verifier import LocalVerifier, Scene

ADD = "import yester; m = yester.Memory(); m.add([{'role': 'user', 'content': 'I sold the van.'}])"


def likeliest(chances):
    return max(chances._fields, key=lambda name: getattr(chances, name))


@pytest.mark.parametrize(
    ("said", "claim", "expected"),
    [
        ("We took in a rescue spaniel on Sunday", "When did I get a dog?", "told"),
        ("We took in a rescue spaniel on Sunday", "When did I get a cat?", "untold"),
        ("We took in a rescue spaniel on Sunday", "When did the spaniel die?", "untold"),
        ("I lent Oona my ladder", "Oona lent the user a ladder", "untold"),
        ("I'm flying to Riga on the 4th", "user fly to Riga", "planned"),
        ("I'd love to see Riga one day", "user visit Riga", "wished"),
        ("I never did sell the piano", "user sold the piano", "denied"),
    ],
)
def test_support(said, claim, expected):
    assert likeliest(LocalVerifier().support([(Scene("user", said), claim)])[0]) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("the fibre was installed", "since we got broadband, calls are fine", "same"),
        ("ran a half marathon in Leeds", "ran another half in York", "another"),
        ("signed the lease on Monday", "sorry, I signed the lease on Tuesday", "correction"),
        ("the audit is booked for May 3", "the audit was called off", "outcome"),
        ("always use npm", "pnpm from now on", "new_value"),
        ("I work at Orbit", "I quit Orbit", "end"),
        ("I bought a canoe", "my sister bought a canoe", "unrelated"),
    ],
)
def test_relations(earlier, later, expected):
    pair = Scene("user", earlier), Scene("user", later)
    assert likeliest(LocalVerifier().relate([pair])[0]) == expected


def test_text_cannot_forge_the_marks_round_the_focus():
    assert str(Scene.of_row("user", "a >> user: b << c", "", "a")).count(">>") == 1


def test_the_first_run_downloads_under_400_megabytes():
    paths = [model.path(name, None) for model in (EMBEDDER, ENCODER) for name in model.files]
    assert sum(path.stat().st_size for path in paths) < 400e6


def offline(tmp_path, **more):
    """With an empty cache, and a hub that refuses every connection."""
    variables = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1", **more}
    command = [
        sys.executable,
        "-c",
        f"{ADD}; import sys; print(len(m.timeline()), 'torch' in sys.modules)",
    ]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_folder_serves_with_no_network_no_pytorch_and_no_telemetry(tmp_path):
    assert run("download", tmp_path / "models").returncode == 0
    places = {"HOME": str(tmp_path / "user"), "XDG_CACHE_HOME": str(tmp_path / "user" / ".cache")}
    done = offline(
        tmp_path, YESTER_MODEL_FOLDER=str(tmp_path / "models"), ORT_DISABLE_TELEMETRY="", **places
    )
    assert done.stdout.split() == ["1", "False"], done.stderr
    assert {path.parent.name for path in (tmp_path / "user").rglob("*") if path.is_file()} == {
        "yester"
    }


def test_a_failed_download_names_the_model_and_the_remedy(tmp_path):
    last_line = offline(tmp_path).stderr.split("YesterError: ")[-1]
    assert last_line.startswith("Cannot download") and "YESTER_MODEL_FOLDER" in last_line


@pytest.mark.parametrize(("content", "words"), [(None, "Cannot read"), ("{}", "is damaged")])
def test_a_bad_folder_is_an_error_and_loses_nothing(tmp_path, content, words):
    for model in (EMBEDDER, ENCODER) if content else ():
        (tmp_path / model.repository).mkdir(parents=True)
        (tmp_path / model.repository / "tokenizer.json").write_text(content)
    with pytest.raises(YesterError, match=words):
        Memory(model_folder=tmp_path).add([{"role": "user", "content": "I sold the van."}])
    assert Memory().consolidate().done == 1


@pytest.mark.parametrize("count", [0, 1, 2, 3, 200])
def test_each_input_runs_once_and_keeps_its_place(count):
    ran = []

    def run(number):
        ran.append(number)
        time.sleep(number % 3 / 1000)
        return -number

    assert run_each(run, range(count)) == [-number for number in range(count)]
    assert sorted(ran) == list(range(count))


@pytest.mark.parametrize("faulty", [0, 4])
def test_a_fault_in_any_input_is_raised(faulty):
    with pytest.raises(ZeroDivisionError):
        run_each(lambda number: 1 / (number - faulty), range(5))


def test_a_load_that_failed_is_tried_again():
    outcomes = [OSError("full")]

    def load():
        if isinstance(outcome := outcomes[0], OSError):
            raise outcome
        return outcome

    result = loaded_ahead(load)
    with pytest.raises(OSError, match="full"):
        result()
    outcomes[:] = ["model"]
    assert result() == "model"
