package table

import (
	"strings"
)

// Summary is what a cell such as "Grand Total" says that its row is.
type Summary byte

// The kinds.
const (
	NoSummary Summary = iota
	// Statistic is a median, an extreme or the like.
	Statistic
	Average
	Total
)

// summaryWords are those that spreadsheets write, in their commoner languages. Starts has a hash of the first bytes of each.
var summaryWords, summaryStarts = func() (map[string]Summary, *[1 << 12]bool) {
	words, starts := map[string]Summary{}, new([1 << 12]bool)
	for kind, list := range map[Summary]string{
		Total: `total totals subtotal subtotals sub-total sum sums overall all summe gesamt gesamtsumme gesamtergebnis zwischensumme ergebnis insgesamt
			totaux sous-total somme totale subtotale suma soma totaal subtotaal summa totalt razem celkem toplam итого итог всего 合计 总计 小计 合計 総計 小計 합계 소계`,
		Average:   `average averages avg mean means mittelwert durchschnitt moyenne promedio media média gemiddelde среднее 平均 平均值 평균`,
		Statistic: `median min minimum max maximum std stdev stddev sd count variance 25% 50% 75%`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = kind
			letters := []rune(word)
			for _, spelling := range []string{word, strings.ToUpper(word), strings.ToUpper(string(letters[:1])) + string(letters[1:])} {
				starts[startOf(spelling)] = true
			}
		}
	}
	return words, starts
}()

// startOf hashes a word's first three bytes, whatever their case in ASCII.
func startOf[T string | []byte](word T) (hash int) {
	for i := range min(3, len(word)) {
		hash = hash*37 + int(word[i]|0x20)
	}
	return hash & (1<<12 - 1)
}

// SummaryOf looks at a cell's first and last word, as in "Total 2024" and "North Total". It is quick for any other cell.
func SummaryOf[T string | []byte](cell T) Summary {
	const longest = 64
	if len(cell) < 2 || len(cell) > longest {
		return NoSummary
	}
	last := len(cell) - 1
	for last > 0 && cell[last-1] != ' ' {
		last--
	}
	if !summaryStarts[startOf(cell)] && !summaryStarts[startOf(cell[last:])] && cell[0] != ' ' && cell[0] != '*' && cell[0] != '(' {
		return NoSummary
	}
	words := strings.FieldsFunc(strings.ToLower(string(cell)), func(r rune) bool { return strings.ContainsRune(" :.()*_", r) })
	if len(words) == 0 {
		return NoSummary
	}
	return max(summaryWords[words[0]], summaryWords[words[len(words)-1]])
}
