package vk

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// Write records copying data to a range of its size. It saves the round trip that [Buffer.Write] may
// need. The data is read by each [Commands.Run] or [Commands.Submit], before it returns.
func (c *Commands) Write(to Range, data []byte) { c.list = append(c.list, hostCopy{upload, to, data}) }

// Read records filling data from a range of its size, by the time that [Commands.Run] or [Submission.Wait] returns.
func (c *Commands) Read(from Range, data []byte) {
	c.list = append(c.list, hostCopy{download, from, data})
}

// hostCopy is replaced before encoding: by a copy through staging, or by nothing.
type hostCopy struct {
	dir        direction
	deviceSide Range
	data       []byte
}

func (c hostCopy) validate(d *Device) error {
	if c.deviceSide.size() != len(c.data) {
		return fmt.Errorf("a transfer between %d bytes and a range of %d", len(c.data), c.deviceSide.size())
	}
	return c.deviceSide.validate(d)
}

func (c hostCopy) access() access { return access{c.deviceSide, c.dir == upload} }

func (c hostCopy) accesses() []access { return []access{c.access()} }

func (hostCopy) encode(*slot) error { return nil }

// route is the way that a transfer's data takes.
type route uint8

const (
	direct      route = iota // the host uses the buffer's own memory, before all the work or after it
	staged                   // a copy among the work goes through staging
	uploadQueue              // the same, but ahead of the work and beside earlier submissions
)

// minQueuedUpload is the size that repays a submission of its own.
const minQueuedUpload = 64 << 10

// routeTransfers gives a route for each transfer in the list, in order.
func (q *queue) routeTransfers(list []command, willWait bool) (routes []route) {
	for i, cmd := range list {
		c, ok := cmd.(hostCopy)
		if !ok {
			continue
		}
		meets := func(other command) bool { return slices.ContainsFunc(other.accesses(), c.access().conflicts) }
		var movable bool // to the start of the submission, or for a read to its end
		if c.dir == upload {
			movable = !slices.ContainsFunc(list[:i], meets) && !slices.ContainsFunc(q.running, func(s *Submission) bool { return s.conflicts(c.access()) })
		} else {
			movable = willWait && !slices.ContainsFunc(list[i+1:], meets)
		}
		switch {
		case movable && c.deviceSide.buffer.mapped != nil:
			routes = append(routes, direct)
		case movable && c.dir == upload && q.uploads != 0 && len(c.data) >= minQueuedUpload:
			routes = append(routes, uploadQueue)
		default:
			routes = append(routes, staged)
		}
	}
	return routes
}

// resolvedList is a list whose writes have left the caller's memory.
type resolvedList struct {
	uploads []copyCommand
	work    []command
	reads   []hostCopy // from mapped memory, after the work
}

// resolveTransfers does the host's part of the writes among valid commands.
func (s *slot) resolveTransfers(list []command, routes []route) (r resolvedList, _ error) {
	if err := s.reserveStaging(list, routes); err != nil {
		return r, err
	}
	var used [2]int
	for _, cmd := range list {
		c, ok := cmd.(hostCopy)
		if !ok {
			r.work = append(r.work, cmd)
			continue
		}
		route := routes[0]
		routes = routes[1:]
		if len(c.data) == 0 {
			continue
		}
		if route != direct {
			hostSide := s.staging[c.dir].Range(used[c.dir], len(c.data))
			move := [...]copyCommand{upload: {c.deviceSide, hostSide}, download: {hostSide, c.deviceSide}}[c.dir]
			if route == uploadQueue {
				r.uploads = append(r.uploads, move)
			} else {
				r.work = append(r.work, move)
			}
			c.deviceSide, used[c.dir] = hostSide, hostSide.end
		}
		if c.dir == download {
			r.reads = append(r.reads, c)
		} else {
			copyOnHost(c.deviceSide.mapped(), c.data)
		}
	}
	return r, nil
}

func (s *slot) reserveStaging(list []command, routes []route) error {
	var needed [2]int
	for _, cmd := range list {
		if c, ok := cmd.(hostCopy); ok {
			if routes[0] != direct {
				needed[c.dir] += len(c.data)
			}
			routes = routes[1:]
		}
	}
	for dir, size := range needed {
		if size > 0 {
			if _, err := s.stagingBuffer(direction(dir), size); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyOnHost shares a large copy between cores, since one core copies more slowly than a bus carries.
func copyOnHost(to, from []byte) {
	const minPart, maxParts = 1 << 20, 4
	parts := max(1, min(len(from)/minPart, maxParts, runtime.GOMAXPROCS(0)))
	var others sync.WaitGroup
	for i := 1; i < parts; i++ {
		start, end := i*len(from)/parts, (i+1)*len(from)/parts
		others.Go(func() { copy(to[start:end], from[start:end]) })
	}
	copy(to, from[:len(from)/parts])
	others.Wait()
}
