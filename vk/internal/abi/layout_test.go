//go:build vulkan

package abi

import (
	"fmt"
	"go/types"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/vkann/vkann/internal/base/expect"
)

var cNamesBeginInCapitals = regexp.MustCompile(`^([MNK]Size|([ABC]|Result)Type)$`)

func compile(assertions string) ([]byte, error) {
	cc := exec.Command("cc", "-fsyntax-only", "-x", "c", "-")
	cc.Stdin = strings.NewReader("#include <stddef.h>\n#include <vulkan/vulkan_core.h>\n" + assertions)
	return cc.CombinedOutput()
}

func TestStructsMatchTheCHeader(t *testing.T) {
	expect.Needs(t, "cc")
	var c strings.Builder
	assert := func(expression string, want int64) {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, %q);\n", expression, want, expression)
	}
	binding := expect.Must(packages.Load(&packages.Config{Mode: packages.LoadTypes}, "."))[0]
	for _, goName := range binding.Types.Scope().Names() {
		goType, isStruct := binding.Types.Scope().Lookup(goName).Type().Underlying().(*types.Struct)
		if !isStruct || strings.HasSuffix(goName, "Funcs") {
			continue
		}
		name, fields := "Vk"+goName, slices.Collect(goType.Fields())
		guard := "1"
		if strings.Contains(name, "CooperativeMatrix") { // newer than Debian 12's header; make test-all also tries a newer one
			guard = "defined(VK_KHR_cooperative_matrix)"
		}
		fmt.Fprintln(&c, "#if", guard)
		assert("sizeof("+name+")", binding.TypesSizes.Sizeof(goType))
		for i, field := range fields {
			member := strings.ToLower(field.Name()[:1]) + field.Name()[1:]
			if cNamesBeginInCapitals.MatchString(field.Name()) && strings.HasPrefix(name, "VkCooperativeMatrix") {
				member = field.Name()
			}
			assert(fmt.Sprintf("offsetof(%s, %s)", name, member), binding.TypesSizes.Offsetsof(fields)[i])
			assert(fmt.Sprintf("sizeof(((%s*)0)->%s)", name, member), binding.TypesSizes.Sizeof(field.Type()))
		}
		fmt.Fprintln(&c, "#endif")
	}
	expect.Equal(t, strings.Contains(c.String(), "offsetof(VkBufferCopy, size) == 16"), true)
	if output, err := compile(c.String()); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if _, err := compile(`_Static_assert(sizeof(VkBufferCopy) == 1, "");`); err == nil {
		t.Fatal("the compiler accepted a false assertion")
	}
}
