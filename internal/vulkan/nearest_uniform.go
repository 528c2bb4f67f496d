package vulkan

// uniformRows is the number of rows that fit a uniform buffer.
func (e *searcher) uniformRows() int { return uniformBytes / (16 * e.quads) }

// suitsUniforms reports whether to read the rows from uniform buffers. That takes a copy of the rows and a dispatch for each block, so
// there must be many queries and not too many rows.
func (e *searcher) suitsUniforms(queries, k int) bool {
	return e.shape.uniformQueries > 0 && queries >= e.shape.uniformQueries && k <= maxPicked &&
		e.quads <= maxRegisterQuads && len(e.rows.buffers) == 1 && e.chunkRows() <= chunkBytes/(16*e.quads)
}

// listInUniforms is the first pass by glsl/nearest_uniform.comp.
func (e *searcher) listInUniforms(s *stream, queries scratch, p firstPass, layout listLayout) {
	rows := e.chunkRows()
	s.reserve(&e.uniforms, p.blocks*uniformBytes/4)
	nearestDeal.on(s, none{}).items(rows*e.quads, 4, dealPush{rowCount: rows, quads: e.quads, blocks: p.blocks, uniformQuads: uniformBytes / 16},
		e.rows.buffers[0], e.uniforms)
	list := nearestUniform.on(s, nearestRegistersConstants{p.scan, p.depth})
	for block := 0; block < p.blocks && s.err == nil; block++ {
		list.groupsOver(ceilDiv(layout.queryCount, p.groupQueries), p.groupQueries*ceilDiv(rows, p.blocks)*(e.quads+2),
			nearestUniformPush{blockScanPush{layout, rows}, block}, queries.All(), e.uniforms.Range(block*uniformBytes, uniformBytes), e.lists.All())
	}
}
