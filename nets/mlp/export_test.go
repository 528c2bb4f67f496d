package mlp

// CallTime lets tests take the clock out of the number of rounds in a call.
var CallTime = &callTime
