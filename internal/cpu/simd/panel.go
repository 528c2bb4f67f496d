package simd

// PanelWidth is the number of columns that Panel computes.
const PanelWidth = 16

// panel sets c = start + a·b, where a is rows × depth and the others have PanelWidth columns.
// Each matrix comes with the distance between its rows, and a with that between its columns too.
// start may be c, and with a distance of 0 it is a bias.
func panel(c []float32, cRow int, start []float32, startRow int, a []float32, aRow, aCol int, b []float32, bRow, rows, depth int) {
	for i := range rows {
		for j := 0; j < PanelWidth; j += 8 {
			from := (*[8]float32)(start[i*startRow+j:])
			s0, s1, s2, s3, s4, s5, s6, s7 := from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]
			for k := range depth {
				v, w := a[i*aRow+k*aCol], (*[8]float32)(b[k*bRow+j:])
				s0, s1, s2, s3 = s0+v*w[0], s1+v*w[1], s2+v*w[2], s3+v*w[3]
				s4, s5, s6, s7 = s4+v*w[4], s5+v*w[5], s6+v*w[6], s7+v*w[7]
			}
			*(*[8]float32)(c[i*cRow+j:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// fourPanels is Panel for four panels of c, start and b, each of which comes with the distance between them. Only AVX-512 has the
// registers to gain from that.
func fourPanels(c []float32, cRow, cPanel int, start []float32, startRow, startPanel int, a []float32, aRow, aCol int, b []float32, bRow, bPanel, rows, depth int) {
	for i := range 4 {
		Panel(c[i*cPanel:], cRow, start[i*startPanel:], startRow, a, aRow, aCol, b[i*bPanel:], bRow, rows, depth)
	}
}
