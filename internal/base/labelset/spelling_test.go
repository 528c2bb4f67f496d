package labelset

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestRespell(t *testing.T) {
	for _, c := range []struct{ classes, labels, want string }{
		{"", "0.0 0 0e0 +0 -0 0. 1.000000000000000000e+00 1.0", "0 0 0 0 0 0 1.0 1.0"},
		{"", "007 7 7.0 07.0 0x7 7_0 70", "007 7 7 07.0 0x7 7_0 70"},
		{"0.0 1.0", "0 1 +1 2", "0.0 1.0 1.0 2"},
		{"0 0.0", "0.0 0 0.00", "0.0 0 0"},
		{"", "9007199254740993 9007199254740992 9007199254740993.0", "9007199254740993 9007199254740992 9007199254740993"},
		{"", "1.1 1.10 1.100000000000000089e+00", "1.1 1.10 1.1"},
		{"0.5", "0.50", "0.5"},
		{"", "0E1 0E2 0F1 1 1.0", "0E1 0E2 0F1 1 1"},
	} {
		expect.Equal(t, strings.Join(Respell(strings.Fields(c.classes), strings.Fields(c.labels)), " "), c.want)
	}
	expect.Equal(t, Indices([]string{"0.0", "007", "1"}, []string{"1.0", "", "7", "0", "007"}), []int32{2, -1, -1, 0, 1})
}
