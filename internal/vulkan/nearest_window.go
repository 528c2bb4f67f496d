package vulkan

// windowRows is the rows that fit a uniform buffer.
func (e *searcher) windowRows() int { return windowBytes / (16 * e.quads) }

// suitsWindows reports whether the queries repay a copy of the rows and a dispatch for each block, and those stay modest.
func (e *searcher) suitsWindows(queries, k int) bool {
	return e.shape.windowQueries > 0 && queries >= e.shape.windowQueries && k <= maxPicked &&
		e.quads <= maxRegisterQuads && len(e.rows.buffers) == 1 && e.chunkRows() <= chunkBytes/(16*e.quads)
}

// listInWindows is the first pass by glsl/nearest_window.comp.
func (e *searcher) listInWindows(s *stream, queries scratch, p firstPass, layout listLayout) {
	rows := e.chunkRows()
	s.reserve(&e.windows, p.blocks*windowBytes/4)
	nearestDeal.on(s, none{}).items(rows*e.quads, 4, dealPush{rowCount: rows, quads: e.quads, blocks: p.blocks, windowQuads: windowBytes / 16},
		e.rows.buffers[0], e.windows)
	list := nearestWindow.on(s, nearestRegistersConstants{p.scan, p.depth})
	for block := 0; block < p.blocks && s.err == nil; block++ {
		list.groupsOver(ceilDiv(layout.queryCount, p.groupQueries), p.groupQueries*ceilDiv(rows, p.blocks)*(e.quads+2),
			nearestWindowPush{blockScanPush{layout, rows}, block}, queries.All(), e.windows.Range(block*windowBytes, windowBytes), e.lists.All())
	}
}
