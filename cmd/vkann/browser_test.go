//go:build browser

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

// browser is a headless Chromium, driven through the DevTools protocol on a pair of pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int
	// requests lists all that its pages asked for but their own data, and complaints their errors and dialogs.
	requests, complaints []string
	loaded               bool
}

func startBrowser(t *testing.T) *browser {
	commandsIn, commands, err := os.Pipe()
	expect.Must(0, err)
	replies, repliesOut, err := os.Pipe()
	expect.Must(0, err)
	profile := expect.Must(os.MkdirTemp("", "chromium"))
	// It has no sandbox when run by root. It resolves no names, so that its own services stay off the network.
	cmd := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "about:blank")
	cmd.ExtraFiles = []*os.File{commandsIn, repliesOut}
	expect.Must(0, cmd.Start())
	commandsIn.Close()
	repliesOut.Close()
	t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		_ = os.RemoveAll(profile) // where its last processes may still be writing
	})
	expect.Must(0, replies.SetReadDeadline(time.Now().Add(3*time.Minute)))

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", `{"url":"about:blank"}`)["targetId"]
	b.session = b.call("Target.attachToTarget", `{"targetId":%q,"flatten":true}`, target)["sessionId"].(string)
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

type browserMessage struct {
	ID     int
	Method string
	Params struct{ Request struct{ URL string } }
	Result map[string]any
	Error  any
}

func (b *browser) next() (m browserMessage) {
	text := expect.Must(b.replies.ReadBytes(0))
	expect.Must(0, json.Unmarshal(text[:len(text)-1], &m))
	switch url := m.Params.Request.URL; m.Method {
	case "Network.requestWillBeSent":
		if !strings.HasPrefix(url, "data:") {
			b.requests = append(b.requests, filepath.Base(url))
		}
	case "Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening":
		b.complaints = append(b.complaints, string(text))
	case "Page.loadEventFired":
		b.loaded = true
	}
	return m
}

func (b *browser) call(method, params string, args ...any) map[string]any {
	b.t.Helper()
	b.sent++
	fmt.Fprintf(b.commands, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.sent, b.session, method, fmt.Sprintf(params, args...))
	for {
		if m := b.next(); m.ID == b.sent {
			if m.Error != nil || m.Result["exceptionDetails"] != nil {
				b.t.Fatalf("%s: %v %v", method, m.Error, m.Result)
			}
			return m.Result
		}
	}
}

func (b *browser) open(path string, width int) {
	b.call("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":800,"deviceScaleFactor":1,"mobile":false}`, width)
	b.loaded, b.requests, b.complaints = false, nil, nil
	b.call("Page.navigate", `{"url":%q}`, "file://"+expect.Must(filepath.Abs(path)))
	for !b.loaded {
		b.next()
	}
}

// text evaluates an expression in the page.
func (b *browser) text(expression string) string {
	b.t.Helper()
	result := b.call("Runtime.evaluate", `{"expression":%s,"awaitPromise":true}`, expect.Must(json.Marshal("Promise.resolve("+expression+").then(String)")))
	return result["result"].(map[string]any)["value"].(string)
}

func (b *browser) point(x, y float64) {
	b.call("Input.dispatchMouseEvent", `{"type":"mouseMoved","x":%g,"y":%g}`, x, y)
}

func (b *browser) tap(x, y float64) {
	b.call("Input.dispatchTouchEvent", `{"type":"touchStart","touchPoints":[{"x":%g,"y":%g}]}`, x, y)
	b.call("Input.dispatchTouchEvent", `{"type":"touchEnd","touchPoints":[]}`)
}
