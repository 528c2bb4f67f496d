package gemm

import (
	"context"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// multiplyOnDevice is for a product with a matrix on the device. Without one to go into, the result comes to the host.
func multiplyOnDevice(ctx context.Context, device *nets.Device, p kernel.Product, a, b nets.Matrix, bias []float32, into *nets.DeviceMatrix) (nets.Matrix, error) {
	if into == nil {
		result, err := device.NewMatrix(p.Batch*p.M, p.N)
		if err != nil {
			return nets.Matrix{}, err
		}
		defer result.Close()
		if _, err := multiplyOnDevice(ctx, device, p, a, b, bias, result); err != nil {
			return nets.Matrix{}, err
		}
		return result.Download()
	}
	c := into.Matrix()
	err := model.CheckOn(device, c, 0)
	switch {
	case err != nil:
	case c.Rows != p.Batch*p.M || c.Cols != p.N:
		err = invalid.Errorf("the result is %dx%d, and cannot go into a matrix of %dx%d", p.Batch*p.M, p.N, c.Rows, c.Cols)
	case into == a.Backing() || into == b.Backing():
		err = invalid.Errorf("the result cannot go into an operand")
	default:
		err = multiplyInto(ctx, device, p, [2]nets.Matrix{a, b}, bias, c)
	}
	if err != nil {
		return nets.Matrix{}, err
	}
	return c, nil
}

// multiplyInto uploads an operand that is on the host, for this product alone.
func multiplyInto(ctx context.Context, device *nets.Device, p kernel.Product, operands [2]nets.Matrix, bias []float32, c nets.Matrix) error {
	backend := (*kernel.Handle)(device).Inner()
	if model.KernelMatrix(c) == nil {
		return backend.Multiply(ctx, p, operands[0].Values, operands[1].Values, bias, c.Values)
	}
	var resident [2]kernel.Matrix
	for i, x := range operands {
		if x.Backing() == nil {
			uploaded, err := device.Upload(nets.Matrix{Rows: x.Rows, Cols: x.Cols, Values: x.Values})
			if err != nil {
				return err
			}
			defer uploaded.Close()
			x = uploaded.Matrix()
		}
		resident[i] = model.KernelMatrix(x)
	}
	return backend.(kernel.MatrixBackend).MultiplyInto(ctx, p, resident[0], resident[1], bias, model.KernelMatrix(c))
}
