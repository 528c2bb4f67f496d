// Each pixel's features. An invocation moves down one column and slides its window's sums, which are
// whole numbers and so exact. The including kernel declares WINDOWS, and defines writePixel().
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };

layout(push_constant) uniform Push {
    uint firstGroup;
    int width, height; // of what is on the device, which has the rows above and below wherever the picture has them
    int firstRow, endRow, rowsPerItem;
    uint nets, trackedClass;
};

void writePixel(uint pixel, float features[7]);

uvec3 bandsAt(int x, int y) {
    uint pixel = pixels[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
    return uvec3(pixel, pixel >> 8, pixel >> 16) & 255;
}

void slideWindow() {
    int x = int(ITEM) % width, top = firstRow + int(ITEM) / width * rowsPerItem, reach = WINDOWS ? 3 : 0;
    if (top >= endRow) return;
    uvec3 sums[7], squares[7], sum = uvec3(0), square = uvec3(0); // of the latest rows, and of all seven
    UNROLLED(i, 7) sums[i] = squares[i] = uvec3(0);
    for (int y = top - 2 * reach; y < min(endRow, top + rowsPerItem); y++) {
        if (WINDOWS) {
            sum -= sums[0], square -= squares[0];
            UNROLLED(i, 6) sums[i] = sums[i + 1], squares[i] = squares[i + 1];
            sums[6] = squares[6] = uvec3(0);
            UNROLLED(i, 7) {
                uvec3 v = bandsAt(x + int(i) - 3, y + 3);
                sums[6] += v, squares[6] += v * v;
            }
            sum += sums[6], square += squares[6];
        }
        if (y < top) continue;
        vec3 centre = vec3(bandsAt(x, y)), first = WINDOWS ? vec3(sum) / 49 : centre;
        vec3 deviation = sqrt(vec3(ivec3(49 * square - sum * sum)) / (49 * 48));
        writePixel((y - firstRow) * width + x, float[](first.r, first.g, first.b, deviation.r, deviation.g, deviation.b, centre.r + centre.g + centre.b));
    }
}
