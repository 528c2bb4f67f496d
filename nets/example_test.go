package nets_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/nets"
)

func ExampleFromGonum() {
	x := nets.FromGonum(mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}).T())
	fmt.Println(x.Row(2), mat.Sum(x))
	// Output: [3 6] 21
}
