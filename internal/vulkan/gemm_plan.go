package vulkan

const (
	// maxDepth bounds one split of k, which keeps loops short.
	maxDepth = 1 << 14
	// tileOverhead is the steps of k that a workgroup's start and end are worth.
	tileOverhead = 16
)

// gemmPlan is a tile, and k cut into splits that each have depth steps but the last.
// It depends on the sizes and the device alone, and so does the order of every sum.
type gemmPlan struct {
	tile          gemmTile
	splits, depth int
}

// plan has the lowest estimated cost, of those that make enough workgroups to fill the device wherever k allows.
func (g gemmShape) plan(p product, fullGroups int) gemmPlan {
	var plans []gemmPlan
	for _, tile := range g.tiles {
		tiles := tile.count(p)
		// Cutting does not repay a small product.
		small := p.batch*p.m*p.n*p.k < fullGroups*g.sumLatency/16
		if small || tiles >= fullGroups {
			plans = append(plans, g.cut(tile, p.k, 1))
		}
		if tiles < fullGroups { // the second and third may end on a whole wave
			for _, splits := range []int{ceilDiv(fullGroups, tiles), 3 * fullGroups / 2 / tiles, 2 * fullGroups / tiles} {
				plans = append(plans, g.cut(tile, p.k, max(2, splits)))
			}
		}
	}
	return g.cheapest(p, fullGroups, plans)
}

// planSplits picks a tile for exactly this number of splits, of which the last may be empty.
func (g gemmShape) planSplits(p product, fullGroups, splits int) gemmPlan {
	var plans []gemmPlan
	for _, tile := range g.tiles {
		plans = append(plans, gemmPlan{tile, splits, 4 * ceilDiv(p.k, 4*splits)})
	}
	return g.cheapest(p, fullGroups, plans)
}

// cut divides k into at least the given number of splits, unless they would be shallower than minDepth. Each starts on a quad.
func (g gemmShape) cut(tile gemmTile, k, splits int) gemmPlan {
	splits = max(min(splits, k/g.minDepth), ceilDiv(k, maxDepth))
	depth := 4 * ceilDiv(k, 4*splits)
	if ceilDiv(k, depth) < splits {
		depth -= 4
	}
	return gemmPlan{tile, ceilDiv(k, depth), depth}
}

func (g gemmShape) cheapest(p product, fullGroups int, plans []gemmPlan) (best gemmPlan) {
	multiprocessors, least := fullGroups/2, 0
	for i, plan := range plans {
		t := plan.tile
		groupsEach := max(2, ceilDiv(plan.splits*t.count(p), multiprocessors))
		slab := max(g.slabLatency, groupsEach*t.steps*(t.rows*t.cols+g.loadCost*(t.rows+t.cols)))
		cost := slab * ceilDiv(plan.depth+tileOverhead, t.steps)
		if plan.splits > 1 {
			cost += g.sumLatency + g.partialCost*plan.splits*p.batch*p.m*p.n/multiprocessors
		}
		if i == 0 || cost < least {
			best, least = plan, cost
		}
	}
	return best
}
