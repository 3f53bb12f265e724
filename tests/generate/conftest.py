import functools
from dataclasses import replace

import pytest
from tiny import FAMILIES, Reference, write

import wgk


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    @functools.cache
    def folder(family="llama", **changes):
        path = tmp_path_factory.mktemp("model")
        write(replace(FAMILIES[family], **changes), path)
        return path

    return folder


@pytest.fixture(scope="session")
def loaded(tiny_folder, tmp_path_factory):
    @functools.cache
    def load(family, **changes):
        reference = Reference.of(
            replace(FAMILIES[family], **changes), tmp_path_factory.mktemp("reference")
        )
        return wgk.LanguageModel(tiny_folder(family, **changes)), reference

    return load


@pytest.fixture
def tiny(loaded, skip_without_f16):
    """Gives a model that remembers nothing, and its reference."""

    def fresh(family="llama", **changes):
        skip_without_f16(changes.get("dtype") == "float16")
        model, reference = loaded(family, **changes)
        model.reset()
        return model, reference

    return fresh
