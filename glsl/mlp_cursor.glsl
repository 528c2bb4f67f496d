// Where training stands. It is kept on the device, so that the same commands serve every step.
struct Cursor {
    uint row;   // the next place in the order
    uint step;  // the next of the optimizer
    uint round; // whose losses are being summed
    // 1 − βᵗ for Adam's two averages, at the first step of the rows that are being presented
    float firstCorrection, secondCorrection;
};
