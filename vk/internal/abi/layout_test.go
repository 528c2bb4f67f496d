//go:build vulkan

package abi

import (
	"fmt"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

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
	assert := func(expression string, want uintptr) {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, %q);\n", expression, want, expression)
	}
	for _, value := range Structs() {
		goType := reflect.TypeOf(value)
		name := "Vk" + goType.Name()
		guard := "1"
		if strings.Contains(name, "CooperativeMatrix") { // newer than Debian 12's header; make test-all also tries a newer one
			guard = "defined(VK_KHR_cooperative_matrix)"
		}
		fmt.Fprintln(&c, "#if", guard)
		assert("sizeof("+name+")", goType.Size())
		for field := range goType.Fields() {
			member := strings.ToLower(field.Name[:1]) + field.Name[1:]
			if cNamesBeginInCapitals.MatchString(field.Name) && strings.HasPrefix(name, "VkCooperativeMatrix") {
				member = field.Name
			}
			assert(fmt.Sprintf("offsetof(%s, %s)", name, member), field.Offset)
			assert(fmt.Sprintf("sizeof(((%s*)0)->%s)", name, member), field.Type.Size())
		}
		fmt.Fprintln(&c, "#endif")
	}
	if output, err := compile(c.String()); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if _, err := compile(`_Static_assert(sizeof(VkBufferCopy) == 1, "");`); err == nil {
		t.Fatal("the compiler accepted a false assertion")
	}
}
