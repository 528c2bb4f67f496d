package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

func released(name string) []byte { return expect.Must(os.ReadFile("../../testdata/models/" + name)) }

// running is a service on a free port of loopback.
type running struct {
	path, address string
	client        *http.Client
	logged        lines
	stop          func() error
}

type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func start(t *testing.T, name string) *running {
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	r := &running{path: filepath.Join(t.TempDir(), "m.bin"), address: listener.Addr().String(), logged: make(lines, 100)}
	r.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	r.replace(released(name))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		done <- serve(ctx, listener, r.path, "cpu", time.Millisecond, slog.New(slog.NewTextHandler(r.logged, nil)))
	}()
	r.stop = sync.OnceValue(func() error {
		r.client.CloseIdleConnections()
		cancel()
		return <-done
	})
	t.Cleanup(func() { expect.Equal(t, r.stop(), nil) })
	r.await(t, "listening")
	return r
}

// replace renames a file into place, as nets.SaveFile does.
func (r *running) replace(file []byte) {
	expect.Must(0, errors.Join(os.WriteFile(r.path+".new", file, 0o600), os.Rename(r.path+".new", r.path)))
}

func (r *running) await(t *testing.T, message string) {
	t.Helper()
	select {
	case line := <-r.logged:
		expect.Refused(t, errors.New(line), message)
	case <-time.After(time.Minute):
		t.Fatalf("%q was not logged", message)
	}
}

// post gives the status and the body, or what went wrong.
func (r *running) post(body string) string {
	return summary(r.client.Post("http://"+r.address+"/classify", "application/json", strings.NewReader(body)))
}

func summary(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	text, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err.Error()
	}
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(text)))
}

// The answers are those in the test of nets/models.
const (
	query     = `[[1, 15], {"flow": 31, "depth": 4, "note": "passed over"}]`
	artAnswer = `200 [{"label":"dry","winner":0,"score":0.75},{"winner":-1,"score":0}]`
	knnAnswer = `200 [{"label":"dry","winner":1,"score":0.6666667},{"label":"07","winner":0,"score":0.33333334}]`
)

func TestGoroutinesGetOneModelsAnswersWhileItIsReplaced(t *testing.T) {
	r := start(t, "fuzzyart-v1.bin")
	var clients sync.WaitGroup
	var fromART, fromKNN atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	defer clients.Wait()
	defer cancel()
	for range 8 {
		clients.Go(func() {
			for ctx.Err() == nil {
				switch got := r.post(query); got {
				case artAnswer:
					fromART.Add(1)
				case knnAnswer:
					fromKNN.Add(1)
				default:
					t.Errorf("got %s", got)
					cancel()
				}
			}
		})
	}
	for round := 0; ctx.Err() == nil && !t.Failed() && (round < 20 || min(fromART.Load(), fromKNN.Load()) < 500); round++ {
		file, want := released([]string{"knn-v1.bin", "fuzzyart-v1.bin"}[round%2]), []string{knnAnswer, artAnswer}[round%2]
		r.replace(file)
		r.await(t, "serving a new model")
		expect.Equal(t, r.post(query), want)

		file[len(file)/2] ^= 1
		r.replace(file)
		r.await(t, "its checksum does not match")
		expect.Equal(t, r.post(query), want)
	}
}

func TestTheOldModelOutlastsItsFile(t *testing.T) {
	r := start(t, "knn-v1.bin")
	expect.Must(0, os.Remove(r.path))
	r.await(t, "keeping the old model")
	expect.Equal(t, r.post(query), knnAnswer)
	r.replace(released("fuzzyart-v1.bin"))
	r.await(t, "serving a new model")
	expect.Equal(t, r.post(query), artAnswer)

	r.replace([]byte("depth,flow\n"))
	r.await(t, "keeping the old model")
	expect.Equal(t, errors.Is(serve(t.Context(), nil, r.path, "cpu", time.Second, slog.Default()), nets.ErrNotModel), true) // at the start there is none
}

func TestEachSortOfModel(t *testing.T) {
	for _, c := range []struct{ file, body, want string }{
		{"kmeans-v1.bin", `[[1, 15]]`, `200 [{"label":"dry","winner":0,"score":0}]`},
		{"som-v2-clusters.bin", `[[2, 20], [48, 50]]`, `200 [{"label":"dry","winner":1,"score":0,"cluster":0},{"label":"wet","winner":3,"score":5,"cluster":1}]`},
		{"knn-v2-targets.bin", `[[0, 0, 0]]`, `200 [{"values":{"target1":130.926,"target2":0.236`},
		{"knn-v2-categories.bin", `[{"soil": " Sand", "depth": 4, "wet": true}, ["sand", 4, "FALSE"], ["peat", 0, true]]`,
			`200 [{"label":"oat","winner":0,"score":1},{"label":"rye","winner":2,"score":1},{"label":"rice","winner":1,"score":1,"unseen":["soil=peat"]}]`},
		{"knn-v2.bin", `[[1700000002, 1.5], [1700000008, 1.5]]`, `200 [{"label":"dry","winner":0,"score":1},{"label":"wet","winner":1,"score":1}]`}, // one float32
		{"knn-v2.bin", `[[1700000002, -9999]]`, `400 bad request: row 1: column 2 "depth": -9999 is no value`},
		{"knn-v3.bin", `[[0.9, null, 2024], [0.1, "NA", 2024]]`, `200 [{"label":"wet","winner":1,"score":1},{"label":"dry","winner":0,"score":1}]`},
	} {
		if got := start(t, c.file).post(c.body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestAModelWithoutColumnNamesTakesArrays(t *testing.T) {
	device := expect.Must(nets.Open("cpu"))
	defer device.Close()
	data := nets.Data{Matrix: nets.Matrix{Rows: 2, Cols: 1, Values: []float32{0, 9}}, Labels: []string{"low", "high"}}
	m, _, err := knn.Train(t.Context(), device, data, knn.Config{K: 1})
	r := start(t, "knn-v1.bin")
	expect.Must(0, nets.SaveFile(r.path, expect.Must(m, err)))
	r.await(t, "serving a new model")
	expect.Equal(t, r.post(`[[8]]`), `200 [{"label":"high","winner":0,"score":1}]`)
	expect.Equal(t, r.post(`[{"": 8}]`), "400 bad request: row 1: it has no column \"feature 1\"")
}

func TestBadRequestsAreToldTheCause(t *testing.T) {
	r := start(t, "knn-v1.bin")
	for body, want := range map[string]string{
		`[[1, 15]] [`:          "400 bad request: want a JSON array of rows",
		`[]`:                   "400 bad request: 0 rows: want 1 to 10000",
		`[1, 15]`:              "400 bad request: row 1: want an array of 2 values",
		`[[1, 15], [1, 2, 3]]`: "400 bad request: row 2: want an array of 2 values",
		`[{"depth": 1}]`:       `400 bad request: row 1: it has no column "flow"`,
		`[[1, null]]`:          `400 bad request: row 1: column 2 "flow": null is no value`,
		`[[1, 1e999]]`:         `400 bad request: row 1: column 2 "flow": 1e999 is no value`,
		`[["1", 15]]`:          `400 bad request: row 1: column 1 "depth": "1" is not a number`,
		`[[1, 1e39]]`:          `400 bad request: row 1: column 2 "flow": 1e39 is no value`,

		"[" + strings.Repeat("[1,2],", maxRows) + "[1,2]]":     "400 bad request: 10001 rows",
		query + strings.Repeat(" ", maxBodyBytes-len(query)):   knnAnswer,
		query + strings.Repeat(" ", maxBodyBytes-len(query)+1): "413 the body passes the limit of 1048576 bytes",
	} {
		if got := r.post(body); !strings.HasPrefix(got, want) {
			t.Errorf("%.40s: got %s, want %s", body, got, want)
		}
	}
	expect.Equal(t, summary(r.client.Get("http://"+r.address+"/classify")), "405 Method Not Allowed")
}

func TestShutdownFinishesARequestThatHasBegun(t *testing.T) {
	r := start(t, "knn-v1.bin")
	connection := expect.Must(net.Dial("tcp", r.address))
	replies := bufio.NewReader(connection)
	fmt.Fprintf(connection, "POST /classify HTTP/1.1\r\nHost: %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", r.address, len(query))
	expect.Equal(t, summary(http.ReadResponse(replies, nil)), "100 ") // so the handler is reading

	stopped := make(chan error, 1)
	go func() { stopped <- r.stop() }()
	select {
	case err := <-stopped:
		t.Fatal("it stopped during a request:", err)
	case <-time.After(100 * time.Millisecond):
	}
	fmt.Fprint(connection, query)
	expect.Equal(t, summary(http.ReadResponse(replies, nil)), knnAnswer)
	expect.Equal(t, errors.Join(<-stopped, connection.Close()), nil)
}
