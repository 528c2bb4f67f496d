package outputs

import (
	"io"

	"github.com/parquet-go/parquet-go"
)

// ParquetCreator is the writer's name in a file of results. Another program that saves the file puts its own there.
const ParquetCreator = "vkann classify"

// Parquet is a table of results.
var Parquet = Format{what: "Parquet", extension: ".parquet", recognize: func(old *io.SectionReader) origin {
	defer func() { _ = recover() }() // the library may panic on a damaged file, which is then foreign
	file, err := parquet.OpenFile(old, old.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return earlierIf(err == nil && file.Metadata().CreatedBy == ParquetCreator)
}}
