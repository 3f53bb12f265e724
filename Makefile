# The short way in on Debian and Ubuntu. Elsewhere, install the dependencies and use the CMake presets.

VENV ?= build/venv
WITH_PYTHON = -DWGK_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python

.PHONY: build demo test lint setup

build: setup
	cmake --preset default
	cmake --build --preset default --target wgk_installed_files wgk_demo

demo: build
	build/wgk_demo

test: setup $(VENV)/installed
	cmake --preset default $(WITH_PYTHON)
	cmake --build --preset default
	ctest --preset default --parallel 2
	$(VENV)/bin/python -m pytest --numprocesses 2

lint: setup $(VENV)/installed
	cmake --preset default $(WITH_PYTHON)
	VENV=$(VENV) scripts/lint.sh

setup:
	@scripts/setup.sh

$(VENV)/installed: tests/requirements.txt | setup
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement tests/requirements.txt
	touch $@
