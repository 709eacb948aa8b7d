HEADLESS := g++ libegl1 libegl-mesa0 libgl1-mesa-dri
WINDOW := libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libglx-mesa0
WINDOW_TESTS := xvfb xauth xdotool

EXAMPLE := examples/gears/differential.ron
K3D := cargo run --quiet --release --locked --bin k3d --
DISPLAYS := $(DISPLAY)$(WAYLAND_DISPLAY)

.PHONY: run test lint generated bench bench-wide soak fuzz pictures dist

# Opens the example, or with no display renders it.
run:
	@scripts/need-packages $(HEADLESS) $(if $(DISPLAYS),$(WINDOW))
	cargo build --release --locked --bin k3d
ifeq ($(DISPLAYS),)
	@mkdir -p target
	$(K3D) render $(EXAMPLE) -o target/example.png
	@echo "There is no display, so the example was rendered to $(CURDIR)/target/example.png"
else
	$(K3D) $(EXAMPLE)
endif

test:
	@scripts/need-packages $(HEADLESS) $(WINDOW) $(WINDOW_TESTS)
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- --deny warnings

# Rewrites the files that tests compare with the source.
generated:
	K3D_WRITE_GENERATED=1 cargo test --workspace generated_from

# k3d against its peers. Options go in ARGS, as in: make bench ARGS="--rows deform --seed 2"
bench:
	@scripts/need-packages $(HEADLESS)
	tests/peers/setup.sh
	cargo build --release --locked --bin k3d --bin k3d-bench
	tests/peers/run.py $(ARGS)
	$(if $(ARGS),,cargo run --quiet --release --locked --bin k3d-bench -- scaling)

# Every node, painter and format at three sizes, and some jobs through each interface. ARGS picks some by name.
bench-wide:
	@scripts/need-packages $(HEADLESS)
	cargo build --release --locked --bin k3d --bin k3d-bench
	cargo run --quiet --release --locked --bin k3d-bench -- wide $(ARGS)
	$(if $(ARGS),,cargo run --quiet --release --locked --bin k3d-bench -- interfaces)

# The long form of the test that edits, undoes, draws and picks at random.
soak:
	K3D_SOAK_STEPS=100000 cargo test --workspace --locked --test end_to_end soak -- --nocapture

dist:
	cargo build --release --locked --bin k3d
	packaging/archive

# One parser for ten minutes, as in: make fuzz TARGET=ply. It needs `cargo install cargo-fuzz --locked`.
# Sample files in tests/fuzz/corpus/TARGET give it a start.
fuzz:
	RUSTC_BOOTSTRAP=1 cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none $(TARGET) -- \
		-max_total_time=600 -timeout=10 -malloc_limit_mb=1024 -max_len=16384

pictures:
	@scripts/need-packages $(HEADLESS) imagemagick
	$(K3D) render $(EXAMPLE) -o docs/images/gears.gif --size 480x300 --frames 0-99 --fps 16.6667
	for file in examples/painters/*.ron; do \
		$(K3D) render $$file -o docs/images/painters/$$(basename $$file .ron).png --size 320x240 || exit; done
	mogrify -strip docs/images/painters/*.png
	for name in sunflower knot ridges; do $(K3D) render examples/poly/$$name.lua -o target/$$name.png --size 400x340; done
	for name in bracket railing; do $(K3D) render examples/jobs/$$name.ron -o target/$$name.png --size 480x360; done
	convert target/bracket.png target/railing.png +append -strip docs/images/jobs.png
	convert target/sunflower.png target/knot.png target/ridges.png +append -strip docs/images/poly.png
