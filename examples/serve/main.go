// Command serve is an example: an HTTP service that classifies rows with a model of any kind.
//
//	go run ./examples/serve -model iris.bin
//	curl -d '[[5.1, 3.5, 1.4, 0.2]]' localhost:8080/classify
//
// It takes up a new model when the file changes, so only those who may write that file can replace it. It has no
// authentication or TLS: put a proxy in front before it listens beyond loopback.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vkann/vkann/nets"
)

const maxBodyBytes, timeout = 1 << 20, 10 * time.Second

func main() {
	path := flag.String("model", "model.bin", "the model's `file`, which is read again when it changes")
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	device := flag.String("device", "cpu", "where to compute: cpu answers small requests soonest")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = serve(ctx, listener, *path, *device, time.Second, slog.Default())
		stop()
	}
	if err != nil {
		log.Fatal(err)
	}
}

type service struct {
	device *nets.Device
	model  atomic.Pointer[model] // a request keeps the one that it began with, so a new one needs no lock
	file   os.FileInfo           // as it was when last read
}

// serve runs until ctx ends, and then finishes the requests that have begun.
func serve(ctx context.Context, listener net.Listener, path, device string, pollEvery time.Duration, logger *slog.Logger) (err error) {
	var s service
	if _, err := s.reload(path); err != nil {
		return err
	}
	if s.device, err = nets.Open(device); err != nil {
		return err
	}
	defer s.device.Close()

	routes := http.NewServeMux()
	routes.HandleFunc("POST /classify", s.classify)
	server := &http.Server{
		Handler:     http.TimeoutHandler(http.MaxBytesHandler(routes, maxBodyBytes), timeout, "the request took too long\n"),
		ReadTimeout: timeout, WriteTimeout: 2 * timeout, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	logger.Info("listening", "address", listener.Addr())
	for poll := time.Tick(pollEvery); ; {
		select {
		case <-poll:
			if changed, err := s.reload(path); changed && err != nil {
				logger.Error("keeping the old model", "error", err)
			} else if changed {
				logger.Info("serving a new model", "kind", s.model.Load().Kind())
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			return server.Shutdown(context.Background()) // the timeouts bound this
		}
	}
}

// reload reads the file if it has changed. The checksum keeps out one that is damaged or half written.
func (s *service) reload(path string) (changed bool, _ error) {
	was := s.file
	now, err := os.Stat(path)
	if s.file = now; err != nil {
		return was != nil, err
	}
	if was != nil && os.SameFile(was, now) && was.ModTime().Equal(now.ModTime()) && was.Size() == now.Size() {
		return false, nil
	}
	m, err := load(path)
	if err == nil {
		s.model.Store(m)
	}
	return true, err
}

func (s *service) classify(w http.ResponseWriter, r *http.Request) {
	answers, err := s.answer(r)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		http.Error(w, fmt.Sprintf("the body passes the limit of %d bytes", maxBodyBytes), http.StatusRequestEntityTooLarge)
	case errors.Is(err, errRequest) || errors.Is(err, nets.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(answers, '\n')) // it fails only if the client has gone
	}
}

func (s *service) answer(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	answers, err := s.model.Load().classify(r.Context(), s.device, body)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answers)
}
