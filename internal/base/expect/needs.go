package expect

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Needs skips the test if a program is not installed. With $VKANN_TEST_NO_SKIP, which the Makefile sets, it fails the test instead.
//
// Call it in the test function itself, because the Makefile finds the tests of `make test-all` by that call.
func Needs(t *testing.T, program string) {
	t.Helper()
	_, err := exec.LookPath(program)
	if err == nil {
		return
	}
	if os.Getenv("VKANN_TEST_NO_SKIP") != "" {
		t.Fatalf("this test needs %s, which is not installed", program)
	}
	// Without -v, go test drops all that a passing package prints, so the terminal is told directly.
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		fmt.Fprintf(terminal, "skip\t%s needs %s\n", t.Name(), program)
	}
	t.Skipf("needs %s", program)
}
