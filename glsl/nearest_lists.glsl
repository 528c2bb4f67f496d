// What a search keeps about each query, in planes of queryCount words.
//
// A chunk's rows are dealt into `blocks` blocks: row = block + blocks·index, so that rows which are stored together, and
// are often alike, fall in different blocks. The first pass lists each block's few lowest scores. An entry is a score's
// bits, with the row's index in the lowest of them, so integer order is the scores' order. Negative scores count as 0.
const uint DEFERRED_PLANE = 0; // the queries that are left to nearest_rank
const uint LIMIT_PLANE = 1;     // an upper bound on the sum of the k-th nearest row
const uint NORM_PLANE = 2;      // |x|² about the centre, after a product
const uint ENTRY_PLANES = 3;
const int NO_ENTRY = 0x7fffffff;

#define LISTED(plane, query) lists[listStart + (plane) * queryCount + (query)]

// The push constants that say where those are.
#define LIST_LAYOUT uint queryCount, listStart, blocks, indexMask, chunk
