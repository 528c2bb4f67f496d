// Package som implements Kohonen's self-organizing map.
//
// A row's winner is the nearest unit, and the lowest on a tie. With h the neighbourhood
// of the winner on the grid, online training moves every unit by w += rate·h·(x − w) for
// each row. Batch training sets w = Σhx/Σh once an epoch, and a unit with Σh = 0 keeps its
// weights. Unit y·Width + x is at column x of row y.
//
// One seed on one device gives the same model, bit for bit.
package som
