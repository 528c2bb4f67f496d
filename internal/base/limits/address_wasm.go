package limits

const addressBits = 32 // though an int has 64
