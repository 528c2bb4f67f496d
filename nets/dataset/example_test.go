package dataset_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/vkann/vkann/nets/dataset"
)

func ExampleLoad() {
	table := strings.NewReader("id;depth;flow;site\n1;0,5;20;dry\n2;8;50,25;wet\n")
	data, _, err := dataset.Load(context.Background(), []string{"-"}, dataset.Options{Stdin: table, Label: "site", Ignore: []string{"id"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(data.Schema.Columns, data.Values, data.Labels)
	// Output: [depth flow] [0.5 20 8 50.25] [dry wet]
}
