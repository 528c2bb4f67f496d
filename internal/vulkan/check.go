package vulkan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/vk"
)

// variant is a kernel in the form that a job is about to use. Before its first use on a device and driver, it must agree with the
// reference on a small case. The case keeps what specialises the job's shaders, so that it builds few others.
type variant struct {
	// kernel names its family. The check of one does not check others of its family that it runs into.
	kernel string
	small  conformance.Case
	// steer, if set, has a copy of the back end choose for the small case what it chose for the job. choice says what that is.
	steer  func(*backend)
	choice string
	// fastPath, if set, names what is turned off on a failure. Without one, the whole device is distrusted.
	fastPath string
}

// errNoProgress ends a loop that waits for shaders to finish a job, if they do nothing.
var errNoProgress = errors.New("the device's shaders made no progress")

// check makes the failure of a plain variant the stream's error.
func (s *stream) check(v variant) { s.passes(v) }

// passes reports whether the variant may be used. It is true after an error, so that the caller looks for no other.
func (s *stream) passes(v variant) bool {
	if s.err != nil || s.verdicts == nil || s.checking == v.kernel {
		return true
	}
	if v.fastPath != "" && s.verdicts.has(fastPathOff+v.fastPath) {
		return false
	}
	name := strings.TrimSpace(v.small.Name + " " + v.choice)
	s.err = s.verdicts.distrust()
	if s.err != nil || s.verdicts.has(variantPassed+name) {
		return true
	}
	fault := s.findFault(v)
	switch {
	case fault == nil:
		s.verdicts.add(variantPassed + name)
	case s.ctx.Err() != nil || saysNothingOfTheKernel(fault):
		s.err = fault
	case v.fastPath == "":
		s.verdicts.add(deviceWrong + name + ": " + firstLine(fault))
		s.err = s.verdicts.distrust()
	default:
		s.verdicts.add(fastPathOff + v.fastPath)
		if s.warn != nil {
			s.warn(fmt.Errorf("%s failed a check on %s, and will not be used there (%s: %s)", v.fastPath, s.device.Info().Name, name, firstLine(fault)))
		}
		return false
	}
	return true
}

// findFault gives a case that fails two more tries, with other values. Rounding can rightly change a winner or a sign in a rare
// case, and that must not condemn a device.
func (s *stream) findFault(v variant) error {
	steered := *s.backend
	steered.checking = v.kernel
	if v.steer != nil {
		v.steer(&steered)
	}
	fault := runGuarded(s.ctx, v.small, &steered)
	if fault == nil || saysNothingOfTheKernel(fault) {
		return fault
	}
	second := v.small.WithOtherValues()
	return errors.Join(runGuarded(s.ctx, second, &steered), runGuarded(s.ctx, second.WithOtherValues(), &steered))
}

// runGuarded survives results that are so wrong that the host cannot use them as indices.
func runGuarded(ctx context.Context, c conformance.Case, b *backend) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return c.Run(ctx, b)
}

// saysNothingOfTheKernel includes the failure of another kernel's check, which this one ran into.
func saysNothingOfTheKernel(err error) bool {
	return slices.ContainsFunc([]error{vk.ErrOutOfMemory, vk.ErrDeviceLost, vk.ErrClosed, kernel.ErrWrongResults}, func(cause error) bool { return errors.Is(err, cause) })
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// checkNow is for a kernel that has no stream yet.
func (b *backend) checkNow(v variant) error {
	s := b.newStream(context.Background(), new(pacer))
	s.check(v)
	return s.err
}

// checkAtOpening finds a driver that fails at everything before a job has begun, and remembers one that has failed before.
func (b *backend) checkAtOpening() error { return b.checkNow(sumVariant) }
