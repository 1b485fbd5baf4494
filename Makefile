PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
STUBS ?= shared
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: bench install run test lint stubs check-stubs demo

install: $(INSTALLED)

# The last step compiles the Numba kernels, so that the first start is as quick as any other.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/dxlens predict --json shared/dxlens/samples/*.txt > /dev/null
	touch $@

run: install
	$(BIN)/dxlens serve

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install check-stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: install
	@test -n "$(DXLENS_DATA)" || { echo "Set DXLENS_DATA to the folder that holds codiesp/"; exit 1; }
	$(BIN)/dxlens train "$(DXLENS_DATA)/codiesp" --refit --demo --out shared/dxlens/demo

.venv-peers/installed: benchmarks/peers/requirements.txt benchmarks/peers/constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $< --constraint $(word 2,$^)
	touch $@

bench: install .venv-peers/installed
	$(BIN)/python -m benchmarks.serving

stubs:
	$(BIN)/python -m grpc_tools.protoc -I shared/proto --python_out=$(STUBS) --pyi_out=$(STUBS) \
		$(shell find shared/proto -name '*.proto')
	$(BIN)/python -m grpc_tools.protoc -I shared/proto --grpc_python_out=$(STUBS) \
		shared/proto/dxlens/v1/service.proto

check-stubs: install
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(MAKE) --silent stubs STUBS=$$fresh && \
	for file in $$(cd $$fresh && find . -type f); do \
		cmp $$fresh/$$file shared/$$file || { echo "Stubs are stale: run make stubs"; exit 1; }; \
	done
