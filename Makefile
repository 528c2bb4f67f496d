LINT_VERSION := v2.15.0
LINT := build/tools/golangci-lint-$(LINT_VERSION)
# Tests use the software driver, so that they mean the same on every machine.
# The shell looks for it, because make would look before the recipe has installed it.
LAVAPIPE = $$(ls /usr/share/vulkan/icd.d/lvp_icd.$$(uname -m).json /usr/share/vulkan/icd.d/lvp_icd.json 2>/dev/null | head -n 1)
ON_LAVAPIPE = VK_DRIVER_FILES=$(LAVAPIPE) VK_ICD_FILENAMES=$(LAVAPIPE) VKANN_CACHE=off
SWIFTSHADER := /usr/lib/chromium/vk_swiftshader_icd.json
VALIDATED = $(ON_LAVAPIPE) VKANN_VULKAN=validate
# The heavy tests are left to make test-all. They are the slow ones, which are listed here, and those that need another program.
SLOW_TESTS := TestAThousandRoundsHoldMemoryFlat TestEachAllocationCanFail TestVulkanInAGPUsShape TestVulkanOnTheWeakestGPU \
	TestEachTileOfAGPUTrainsAnMLP TestEveryCandidateOfAGPUGivesTheDefaultsResults TestCheckAndBench TestAutotuneSavesWhatItSays \
	TestABoundOnMemoryGivesTheSameModel TestAPictureGivesWhatItsPixelsGiveAsRows
HEAVY_TESTS = $(SLOW_TESTS) $(shell tools/tests-needing-programs.sh)
GDAL_TESTS = $(shell tools/tests-needing-programs.sh gdal_translate)
HEAVY = $(call any_of,$(HEAVY_TESTS))
# any_of joins words into a regular expression. packages_with lists the packages that have a function whose name matches one.
any_of = $(subst $() ,|,$(strip $1))
packages_with = $$(grep -rlE --include '*_test.go' '^func $1' --exclude-dir build $(or $2,*) | sed 's|^|./|; s|/[^/]*$$||' | sort -u)
ON_ARM64 = CGO_ENABLED=0 GOARCH=arm64 go test -exec qemu-aarch64
# The largest conformance cases would take minutes under QEMU.
SLOW_ON_ARM64 := CPU/./most_|CPU/(som|mlp)/./(most_features|past_a_)
ON_386 = CGO_ENABLED=0 GOARCH=386 go test -vet=off
# Go's loader for Node.js has room for only a small environment.
ON_WASM = GOOS=js GOARCH=wasm go test -vet=off -exec "env -i 'PATH=$$PATH' $$(go env GOROOT)/lib/wasm/go_js_wasm_exec"
SLOW_IN_PLAIN_GO := EveryTie|OneBinding|PCAStart|GoodMap|WholeGrid|LocalMinima|SigmaFollows|Silvermans|LeaveSigma
CHECKSUMS = -v -run EveryTarget ./nets/models | grep 'checksums of'
VULKAN_PACKAGES := libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
WINDOW_PACKAGES := gcc libc6-dev libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev libgl-dev
HEAVY_PACKAGES := $(VULKAN_PACKAGES) $(WINDOW_PACKAGES) libvulkan-dev glslc xvfb xauth x11-apps xdotool imagemagick gdal-bin openmpi-bin mpich
FUZZ_TIME ?= 30s
ROUNDS ?= 3
# Property tests draw the same cases every time, unless you set another seed.
export RAPID_SEED ?= 1
# Each target installs what its tests need, so a test that would skip for a missing program fails instead.
export VKANN_TEST_NO_SKIP := 1

.PHONY: build view demo dist wheel wheels test test-all test-heavy list-heavy test-cpu test-arm64 test-races test-python test-newer-vulkan test-swiftshader test-other-gdals test-targets lint tools shaders assembly shader-stats gpu-kit binding api bench bench-input bench-training fuzz clean

build:
	CGO_ENABLED=0 go build -o vkann ./cmd/vkann

view:
	@tools/install.sh $(WINDOW_PACKAGES)
	go build -tags glfw -o vkann ./cmd/vkann

dist:
	go run ./tools/dist

wheel:
	tools/wheel.sh $$(go env GOOS)-$$(go env GOARCH)

wheels:
	tools/wheel.sh linux-amd64 linux-arm64 windows-amd64

demo: build
	@mkdir -p build/demo
	./vkann devices
	./vkann train fuzzyart --vigilance 0.7 -o build/demo/coffee.bin docs/images/coffee.png
	./vkann classify --model build/demo/coffee.bin -o build/demo docs/images/coffee.png >build/demo/pixels.csv
	@echo "The class map is build/demo/coffee.classes.png, and its pixel counts are in build/demo/pixels.csv."

# What a contributor runs. With -tags vulkan, a test that takes a device runs on ref, on cpu and on lavapipe.
test:
	@tools/install.sh $(VULKAN_PACKAGES)
	CGO_ENABLED=0 $(VALIDATED) go test -tags vulkan -timeout 30m -skip '^($(HEAVY))$$' ./...
	@echo "Left to make test-all: lint, other targets, and $(words $(HEAVY_TESTS)) tests that are slow or need other programs (make list-heavy)."

# Much of each part keeps only one core busy, so two run at a time, and the longest starts first.
# Everything is installed beforehand, because two parts cannot use apt at once.
test-all: test tools lint
	$(MAKE) --no-print-directory -j 2 test-heavy test-swiftshader test-arm64 test-cpu test-python test-newer-vulkan test-other-gdals test-targets test-races

# Exactly the tests that make test leaves out.
test-heavy:
	@tools/install.sh $(HEAVY_PACKAGES)
	$(VALIDATED) xvfb-run -a -s '-screen 0 1280x800x24' go test -tags vulkan,glfw,mpi -timeout 30m -run '^($(HEAVY))$$' $(call packages_with,($(HEAVY))\b)

list-heavy:
	@printf '%s\n' $(HEAVY_TESTS)

# A machine without a Vulkan driver, a browser, the plain Go routines, and those in AVX2 where AVX-512 has taken their place.
test-cpu:
	@tools/install.sh gdal-bin chromium
	CGO_ENABLED=0 VK_DRIVER_FILES=none VK_ICD_FILENAMES=none go test -skip '^($(call any_of,$(SLOW_TESTS)))$$' ./...
	go test -tags browser -run Browser ./cmd/vkann
	go test -tags purego -run CPU ./internal/kernel/conformance
	if grep -qs avx512_vnni /proc/cpuinfo; then CGO_ENABLED=0 GODEBUG=cpu.avx512bw=off go test -count 1 ./internal/cpu ./internal/kernel/conformance; \
	else echo "This processor has no AVX-512 with VNNI, so those routines were not tested."; fi

# The oldest GDAL that we support, and the newest. That reports no failed write when it closes a file, and fails to load after lavapipe.
test-other-gdals:
	@tools/install.sh gdal-bin $(VULKAN_PACKAGES)
	set -e; for release in "gdal-3.2 libgdal=3.2" "gdal libgdal-core=3.13"; do \
		gdal=$$(tools/conda.sh $$release); export VKANN_GDAL=$$gdal/lib/libgdal.so CGO_ENABLED=0; \
		go test ./nets/geotiff; \
		go test -run '^($(call any_of,$(GDAL_TESTS)))$$' ./internal/gdal ./nets/dataset ./nets/classmap ./cmd/vkann; \
	done; \
	$(ON_LAVAPIPE) go test -tags vulkan -run GDALIsLoadedBeforeVulkan ./cmd/vkann

test-arm64:
	@tools/install.sh qemu-user
	$(ON_ARM64) ./internal/cpu/simd
	$(ON_ARM64) -run CPU -skip '$(SLOW_ON_ARM64)' ./internal/kernel/conformance

test-races:
	@tools/install.sh $(VULKAN_PACKAGES) gcc libc6-dev
	$(ON_LAVAPIPE) go test -tags vulkan -race -run 'Goroutines|Chunks' $(call packages_with,Test.*(Goroutines|Chunks),vk nets examples cmd/libvkann)

test-python: wheel
	@tools/install.sh $(VULKAN_PACKAGES)
	$(ON_LAVAPIPE) tools/test-python.sh

# Cooperative matrices need a newer header, driver and validation layer than Debian 12's.
test-newer-vulkan:
	@tools/install.sh libvulkan1 gcc libc6-dev
	set -ex; newer=$$(tools/newer-vulkan.sh); \
		export VK_DRIVER_FILES=$$newer/share/vulkan/icd.d/lvp_icd.$$(uname -m).json VK_LAYER_PATH=$$newer/share/vulkan/explicit_layer.d; \
		VK_ICD_FILENAMES=$$VK_DRIVER_FILES CPATH=$$newer/include VKANN_CACHE=off VKANN_VULKAN=validate VKANN_TEST_COOPERATIVE=1 \
			go test -count 1 -tags vulkan -exec "env LD_LIBRARY_PATH=$$newer/lib" -run 'Cooperative|CHeader' ./vk/... ./internal/vulkan ./internal/kernel/conformance

# A second driver, which shares no code with Mesa.
test-swiftshader:
	@tools/install.sh chromium $(VULKAN_PACKAGES)
	CGO_ENABLED=0 VK_DRIVER_FILES=$(SWIFTSHADER) VK_ICD_FILENAMES=$(SWIFTSHADER) \
		go test -count 1 -tags vulkan -timeout 20m -run '^TestVulkan(InAGPUsShape)?$$' ./internal/kernel/conformance

# The builds that load no libraries. Packages that import the readers of tables are slow to compile, and are only type-checked.
test-targets:
	@tools/install.sh nodejs
	CGO_ENABLED=0 go test -count 1 -tags nodl ./internal/dl
	go run ./tools/targets linux/arm freebsd/amd64 js/wasm wasip1/wasm
	$(ON_386) -skip '$(SLOW_IN_PLAIN_GO)' $(addprefix ./nets/,art som kmeans mlp parzen knn models gemm dataset/internal/array)
	$(ON_WASM) -skip '$(SLOW_IN_PLAIN_GO)' $(addprefix ./nets/,art som kmeans mlp parzen knn models)
	mkdir -p build && CGO_ENABLED=0 go test -vet=off -tags purego $(CHECKSUMS) >build/checksums.txt
	$(ON_386) $(CHECKSUMS) | diff build/checksums.txt -
	$(ON_WASM) $(CHECKSUMS) | diff build/checksums.txt -

lint: $(LINT)
	@tools/install.sh $(WINDOW_PACKAGES)
	tools/shaders.sh --check
	tools/assembly-check.sh
	tools/api.sh | diff api.txt - || { echo "api.txt is out of date: run make api"; exit 1; }
	go mod tidy -diff
	go vet -tags vulkan,glfw,browser,mpi ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	$(LINT) run
	$(LINT) run --build-tags glfw,browser,mpi ./cmd/... ./vk/...
	cd tools/genasm && go vet . && ../../$(LINT) run

tools:
	@tools/install.sh $(HEAVY_PACKAGES) chromium qemu-user nodejs

$(LINT):
	@echo "Installing golangci-lint $(LINT_VERSION) into build/tools."
	GOBIN=$(CURDIR)/build/tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv build/tools/golangci-lint $@

shaders:
	tools/shaders.sh

shader-stats:
	@tools/install.sh libvulkan1 mesa-vulkan-drivers gcc libc6-dev libdrm-dev
	set -e; for maker in amd intel; do \
		$(ON_LAVAPIPE) go run ./tools/shaderstats -for $$maker -manifests /usr/share/vulkan/icd.d/%s.$(shell uname -m).json -cases '$(CASES)'; \
	done

gpu-kit:
	tools/gpukit/build.sh

assembly:
	go generate ./internal/cpu/simd

api:
	mkdir -p build && tools/api.sh >build/api.txt && mv build/api.txt api.txt

binding:
	go run ./tools/genvk -registry $$(tools/newer-vulkan.sh)/share/vulkan/registry/vk.xml -o vk/internal/abi/abi_gen.go

bench: build
	@tools/install.sh libvulkan1 mesa-vulkan-drivers gcc libc6-dev libfann-dev r-cran-kohonen time gdal-bin dataset-fashion-mnist
	go run ./tools/peers -rounds $(ROUNDS) -workloads '$(WORKLOADS)' -peers '$(PEERS)' -devices '$(DEVICES)'

bench-input: build
	go run ./tools/streambench

bench-training: build
	@tools/install.sh openmpi-bin
	go run ./tools/streambench -training

fuzz:
	tools/fuzz.sh $(FUZZ_TIME)

clean:
	rm -rf build vkann
