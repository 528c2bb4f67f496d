// The lattice geometry of internal/kernel/lattice.
layout(constant_id = 1) const bool HEXAGONAL = false;
layout(constant_id = 2) const bool TOROIDAL = false;

int halfSteps(int x, int y, int height) { return 2 * x + (HEXAGONAL ? (height - 1 - y) & 1 : 0); }

int axisDistance(int a, int b, int period) { return TOROIDAL ? min(abs(a - b), period - abs(a - b)) : abs(a - b); }

int countAround(int reach, int size) { return min(2 * reach + 1, size); }

// Place i of the run that covers those within reach of centre.
int placeAround(int i, int centre, int reach, int size) {
    int count = countAround(reach, size);
    if (!TOROIDAL) return clamp(centre - reach, 0, size - count) + i;
    int place = centre - count / 2 + i;
    return place < 0 ? place + size : place >= size ? place - size : place;
}
