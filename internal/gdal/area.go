package gdal

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// PixelAreas gives the square metres that a pixel covers on the grid's own plane, and on the ellipsoid at each of some
// points, which are columns and rows. The first is NaN for a grid in degrees, and the others are for a point that is off the Earth
// or a system that is not tied to it. All are NaN without a reference system.
func (g Grid) PixelAreas(points [][2]float64) (onPlane float64, onGround []float64) {
	onPlane, onGround = math.NaN(), make([]float64, len(points))
	for i := range onGround {
		onGround[i] = math.NaN()
	}
	if !g.HasGrid() || g.System == "" || Load() != nil {
		return onPlane, onGround
	}
	_ = writing.do(func() error {
		system := newSystem(g.System)
		if system == 0 {
			return nil
		}
		defer c.OSRRelease(system)
		geographic := c.OSRIsGeographic(system) != 0
		if t, metres := g.Transform, c.OSRGetLinearUnits(system, 0); !geographic {
			onPlane = math.Abs(t[1]*t[5]-t[2]*t[4]) * metres * metres
		}
		if geographic || c.OSRIsProjected(system) != 0 {
			g.measureGround(system, points, onGround)
		}
		return nil
	})
	return onPlane, onGround
}

// measureGround takes a short step along the row and one down the column. The cross product of the two, in space, is the area that they span.
func (g Grid) measureGround(system handle, points [][2]float64, areas []float64) {
	const step = 1.0 / 16 // of a pixel
	var ends [][2]float64
	for _, p := range points {
		for _, move := range [][2]float64{{-step / 2, 0}, {step / 2, 0}, {0, -step / 2}, {0, step / 2}} {
			x, y := apply(g.Transform, p[0]+move[0], p[1]+move[1])
			ends = append(ends, [2]float64{x, y})
		}
	}
	angles := c.OSRCloneGeogCS(system)
	if angles == 0 {
		return
	}
	defer c.OSRRelease(angles)
	c.OSRSetAxisMappingStrategy(angles, traditionalOrder)
	if c.OSRIsGeographic(system) == 0 {
		ends = transformed(system, angles, ends)
	}
	radians, major, minor := c.OSRGetAngularUnits(angles, 0), c.OSRGetSemiMajor(angles, 0), c.OSRGetSemiMinor(angles, 0)
	inSpace := func(end int) r3.Vec {
		sinLongitude, cosLongitude := math.Sincos(radians * ends[end][0])
		sinLatitude, cosLatitude := math.Sincos(radians * ends[end][1])
		norm := math.Hypot(major*cosLatitude, minor*sinLatitude)
		fromAxis := major * major * cosLatitude / norm
		return r3.Vec{X: fromAxis * cosLongitude, Y: fromAxis * sinLongitude, Z: minor * minor * sinLatitude / norm}
	}
	for i := range areas {
		along, down := r3.Sub(inSpace(4*i+1), inSpace(4*i)), r3.Sub(inSpace(4*i+3), inSpace(4*i+2))
		areas[i] = r3.Norm(r3.Cross(along, down)) / (step * step)
	}
}
