// Package gemm multiplies float32 matrices on a device, one pair or a batch of them.
package gemm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Options adjust a product. The zero value gives plain A·B.
type Options struct {
	// Batch is the number of products, if there are several. Each operand, and the
	// result, then holds that many matrices of one shape, each below the one before.
	Batch int
	// TransposeA and TransposeB use the transpose of each matrix of that operand.
	TransposeA, TransposeB bool
	// Bias is added to every row. It has a value for each column, once or for each product.
	Bias []float32
	// Activation, if set, is applied last.
	Activation nets.Activation
	// Into, if set, takes the result, which then stays on the device. It must have the result's shape, and be neither operand.
	// Multiply returns its Matrix, and may do so before the device is done: whatever uses it next comes after.
	Into *nets.DeviceMatrix
}

// Multiply returns f(A·B + bias). The values must be finite. Sums are taken in float32,
// in an order that depends on the device. Either operand may be on the device already.
func Multiply(ctx context.Context, device *nets.Device, a, b nets.Matrix, options Options) (nets.Matrix, error) {
	backend, err := model.Backend(device)
	if err != nil {
		return nets.Matrix{}, err
	}
	a, b = a.Expanded(), b.Expanded()
	p, err := options.product(device, a, b)
	if err != nil {
		return nets.Matrix{}, err
	}
	bias := options.Bias
	switch len(bias) {
	case 0:
		bias = nil
	case p.N:
		bias = slices.Repeat(bias, p.Batch)
	case p.Batch * p.N:
	default:
		return nets.Matrix{}, invalid.Errorf("the bias has %d values, and the result has %d columns", len(bias), p.N)
	}
	if options.Into != nil || model.KernelMatrix(a) != nil || model.KernelMatrix(b) != nil {
		return multiplyOnDevice(ctx, device, p, a, b, bias, options.Into)
	}
	c := nets.Matrix{Rows: p.Batch * p.M, Cols: p.N, Values: make([]float32, p.Batch*p.M*p.N)}
	if err := backend.Multiply(ctx, p, a.Values, b.Values, bias, c.Values); err != nil {
		return nets.Matrix{}, err
	}
	return c, nil
}

func (o Options) product(device *nets.Device, a, b nets.Matrix) (p kernel.Product, err error) {
	p = kernel.Product{
		Batch: max(1, o.Batch), TransposeA: o.TransposeA, TransposeB: o.TransposeB,
		Activation: kernel.Activation(slices.Index(model.Activations, o.Activation)),
	}
	shape := func(name string, m nets.Matrix, transposed bool) (rows, cols int) {
		if malformed := model.CheckOn(device, m, 0); malformed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, malformed))
		} else if o.Batch < 0 || m.Rows == 0 || m.Rows%p.Batch != 0 {
			err = errors.Join(err, invalid.Errorf("%s: %d rows are not a batch of %d", name, m.Rows, o.Batch))
		}
		if transposed {
			return m.Cols, m.Rows / p.Batch
		}
		return m.Rows / p.Batch, m.Cols
	}
	var depth int
	p.M, p.K = shape("a", a, o.TransposeA)
	depth, p.N = shape("b", b, o.TransposeB)
	switch {
	case err != nil:
	case p.Activation < 0:
		err = model.OneOf("activation", o.Activation, model.Activations[1:]...)
	case depth != p.K:
		err = invalid.Errorf("cannot multiply %dx%d by %dx%d", p.M, p.K, depth, p.N)
	case p.Batch*p.M > limits.TrainingValues/p.N:
		err = invalid.Errorf("the result would pass the limit of %d values", limits.TrainingValues)
	}
	return p, err
}
