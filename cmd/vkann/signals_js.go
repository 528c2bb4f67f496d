package main

import "os"

func interrupts() []os.Signal { return []os.Signal{os.Interrupt} }
