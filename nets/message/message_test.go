package message_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/message"
)

func asFlag(o message.Option) string { return "--" + o.Name + " " + o.Value }

func ExampleSpell() {
	err := fmt.Errorf("fold 2: %w", message.New("the net diverged; try %s", message.Set("rate", "0.01")))
	fmt.Println(err)
	fmt.Println(message.Spell(err, asFlag))
	// Output:
	// fold 2: the net diverged; try rate=0.01
	// fold 2: the net diverged; try --rate 0.01
}

func TestSpellingLeavesTheUsersTextAlone(t *testing.T) {
	inner := message.New("column %q: %w; give %s", "k=1", io.EOF, message.Set("k", "1"))
	err := errors.Join(io.ErrClosedPipe, message.New("%v, or %s", inner, message.Set("k", "2")))
	expect.Equal(t, message.Spell(err, asFlag), "io: read/write on closed pipe\ncolumn \"k=1\": EOF; give --k 1, or --k 2")
	expect.Equal(t, errors.Is(inner, io.EOF), true)

	var received message.Message
	expect.Must(0, received.GobDecode(expect.Must(message.New("5%%: %[2]s, or %[1]s", message.Name("k"), inner).GobEncode())))
	expect.Equal(t, message.Spell(&received, asFlag), "5%: column \"k=1\": EOF; give --k 1, or --k ")
}
