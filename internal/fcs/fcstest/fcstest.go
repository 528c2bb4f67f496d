// Package fcstest makes FCS files for tests. It shares no code with package fcs.
package fcstest

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// Build lays out a data set. Text starts with its delimiter, and has BEGIN___ and END_____ for the offsets of the data.
func Build(version, text, data string) string {
	const headerBytes = 58
	first, last := headerBytes+len(text), headerBytes+len(text)+len(data)-1
	text = strings.NewReplacer("BEGIN___", fmt.Sprintf("%08d", first), "END_____", fmt.Sprintf("%08d", last)).Replace(text)
	return fmt.Sprintf("FCS%s    %8d%8d%8d%8d%8d%8d%s%s", version, headerBytes, first-1, first, last, 0, 0, text, data)
}

// Floats makes an FCS 3.1 file. Its channels have commas between them, and each is NAME or NAME=MARKER. More has further keywords, each
// followed by its value, with | after both.
func Floats(channels, more string, values ...float32) string {
	all := strings.Split(channels, ",")
	text := fmt.Sprintf("|$BEGINDATA|BEGIN___|$ENDDATA|END_____|$MODE|L|$DATATYPE|F|$BYTEORD|1,2,3,4|$PAR|%d|$TOT|%d|", len(all), len(values)/len(all))
	for i, channel := range all {
		name, marker, marked := strings.Cut(channel, "=")
		text += fmt.Sprintf("$P%[1]dN|%[2]s|$P%[1]dB|32|$P%[1]dE|0,0|$P%[1]dR|262144|", i+1, name)
		if marked {
			text += fmt.Sprintf("$P%dS|%s|", i+1, marker)
		}
	}
	return Build("3.1", text+more, Bytes(binary.LittleEndian, values))
}

// Bytes encodes numbers, or lists of them, one after another.
func Bytes(order binary.ByteOrder, values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, order, value) // numbers always encode
	}
	return string(data)
}
