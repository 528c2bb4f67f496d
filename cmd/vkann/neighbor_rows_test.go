package main

import "testing"

func TestANeighbourKeepsItsPlaceAndItsName(t *testing.T) {
	enter(t, "cpu")
	write("a.csv", "name,x,kind\nA,0,p\nB,,p\n=1+1,5,q\n")
	write("b.csv", "name,x,kind\nD,7,\n\"E, jr\",9,q\n")
	write("q.csv", "name,x\nq,5\nr,9\n")
	const flags = " --missing skip "
	const train, search = "train knn --k 1 --label kind --id name -o m.bin" + flags, "neighbors --model m.bin q.csv"
	const want = "name,query,rank,row,distance,neighbor_name\nq,0,0,2,0,'=1+1\nr,1,0,4,0,\"E, jr\"\n"
	for _, lines := range [][]string{
		{train + "a.csv b.csv"},
		{train + "--sample 5 a.csv b.csv"},
		{train + "a.csv", "train knn --resume m.bin -o m.bin" + flags + "b.csv"},
		{train + "a.csv", "classify --learn --model m.bin" + flags + "b.csv"},
		{"tune knn --try k=1 --folds 2 --label kind --id name -o m.bin" + flags + "a.csv b.csv"},
	} {
		for _, line := range lines {
			vkann(t, 0, line)
		}
		prints(t, search, want)
	}
	for range 2 { // an earlier result is replaced
		vkann(t, 0, search+" -o out.csv")
	}
}
