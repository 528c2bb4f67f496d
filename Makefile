LINT_VERSION := v2.15.0
LINT := build/tools/golangci-lint-$(LINT_VERSION)
# Tests use the software driver, so that they mean the same on every machine.
LAVAPIPE = $(firstword $(wildcard /usr/share/vulkan/icd.d/lvp_icd.$(shell uname -m).json /usr/share/vulkan/icd.d/lvp_icd.json))
FUZZ_TIME ?= 30s
ROUNDS ?= 3
# Property tests draw the same cases every time, unless you set another seed.
export RAPID_SEED ?= 1

.PHONY: build demo test lint tools shaders binding bench bench-input fuzz clean

build:
	CGO_ENABLED=0 go build -o vkann ./cmd/vkann

demo: build
	@mkdir -p build/demo
	./vkann devices
	./vkann train fuzzyart --vigilance 0.7 -o build/demo/coffee.bin docs/images/coffee.png
	./vkann classify --model build/demo/coffee.bin -o build/demo docs/images/coffee.png >build/demo/pixels.csv
	@echo "The class map is build/demo/coffee.classes.png, and its pixel counts are in build/demo/pixels.csv."

test: lint
	CGO_ENABLED=0 VK_DRIVER_FILES=none VK_ICD_FILENAMES=none go test ./...
	VK_DRIVER_FILES=$(LAVAPIPE) VK_ICD_FILENAMES=$(LAVAPIPE) VKANN_VULKAN=validate go test -tags vulkan -timeout 30m ./...
	VK_DRIVER_FILES=$(LAVAPIPE) VK_ICD_FILENAMES=$(LAVAPIPE) go test -tags vulkan -race -run 'Goroutines|Chunks' ./vk ./nets/... ./internal/input/table

lint: tools $(LINT)
	tools/shaders.sh --check
	go mod tidy -diff
	go vet -tags vulkan ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	$(LINT) run

tools:
	@tools/install.sh libvulkan1 libvulkan-dev mesa-vulkan-drivers vulkan-validationlayers glslc spirv-tools gcc libc6-dev

$(LINT):
	@echo "Installing golangci-lint $(LINT_VERSION) into build/tools."
	GOBIN=$(CURDIR)/build/tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv build/tools/golangci-lint $@

shaders:
	@tools/install.sh glslc spirv-tools
	tools/shaders.sh

binding:
	@tools/install.sh libvulkan-dev
	go generate ./vk/internal/abi

bench: build
	@tools/install.sh libvulkan1 mesa-vulkan-drivers gcc libc6-dev libfann-dev r-cran-kohonen dataset-fashion-mnist
	go run ./tools/peers -rounds $(ROUNDS)

bench-input: build
	go run ./tools/streambench

fuzz:
	tools/fuzz.sh $(FUZZ_TIME)

clean:
	rm -rf build vkann
