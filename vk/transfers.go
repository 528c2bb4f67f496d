package vk

import (
	"fmt"
	"slices"
)

// Write records copying data to a range of its size. It saves the round trip that [Buffer.Write] may
// need. The data is read by [Commands.Run], and must not change before that.
func (c *Commands) Write(to Range, data []byte) { c.list = append(c.list, hostCopy{upload, to, data}) }

// Read records filling data from a range of its size, by the time that [Commands.Run] returns.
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

func (c hostCopy) accesses() []access { return []access{{c.deviceSide, c.dir == upload}} }

func (hostCopy) encode(*queue) error { return nil }

// direct reports whether command i can use the buffer's own memory, before all others or after them.
func (c hostCopy) direct(list []command, i int) bool {
	passed := list[:i]
	if c.dir == download {
		passed = list[i+1:]
	}
	return c.deviceSide.buffer.mapped != nil && !slices.ContainsFunc(passed, func(other command) bool {
		return slices.ContainsFunc(other.accesses(), c.accesses()[0].conflicts)
	})
}

// resolveTransfers does the host's part of the writes among valid commands. It returns what is left to submit, and what finishes the reads.
func (d *Device) resolveTransfers(list []command) (submitted []command, after func(), _ error) {
	var needed, used [2]int
	staged := make([]bool, len(list))
	for i, cmd := range list {
		if c, ok := cmd.(hostCopy); ok && len(c.data) > 0 && !c.direct(list, i) {
			staged[i], needed[c.dir] = true, needed[c.dir]+len(c.data)
		}
	}
	for dir, size := range needed {
		if size > 0 {
			if _, err := d.stagingBuffer(direction(dir), size); err != nil {
				return nil, nil, err
			}
		}
	}
	var reads []hostCopy
	for i, cmd := range list {
		c, ok := cmd.(hostCopy)
		if !ok {
			submitted = append(submitted, cmd)
			continue
		}
		if staged[i] {
			hostSide := d.staging[c.dir].Range(used[c.dir], len(c.data))
			submitted = append(submitted, [...]command{upload: copyCommand{c.deviceSide, hostSide}, download: copyCommand{hostSide, c.deviceSide}}[c.dir])
			c.deviceSide, used[c.dir] = hostSide, hostSide.end
		}
		if c.dir == download {
			reads = append(reads, c)
		} else if len(c.data) > 0 {
			copy(c.deviceSide.buffer.mapped[c.deviceSide.start:], c.data)
		}
	}
	return submitted, func() {
		for _, c := range reads {
			if len(c.data) > 0 {
				copy(c.data, c.deviceSide.buffer.mapped[c.deviceSide.start:])
			}
		}
	}, nil
}
