package kernel

// SortedByGroup takes each row's group, from 0 to count − 1, and lists the rows by a counting sort. A group's rows keep their order.
func SortedByGroup(groups []int32, count int) []int32 {
	next, list := make([]int32, count+1), make([]int32, len(groups))
	for _, group := range groups {
		next[group+1]++
	}
	for group := range count {
		next[group+1] += next[group]
	}
	for row, group := range groups {
		list[next[group]] = int32(row)
		next[group]++
	}
	return list
}
