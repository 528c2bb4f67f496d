package fcs_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/internal/fcs/fcstest"
)

func section(file string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
}

func open(file string) (*fcs.DataSet, error) { return fcs.Open(section(file), 1, nil) }

func refusal(file string) error {
	_, err := open(file)
	return err
}

// valuesOf lists them by channel.
func valuesOf(d *fcs.DataSet) (all []float64) {
	records := expect.Must(io.ReadAll(io.NewSectionReader(d.Data, 0, d.Data.Size())))
	for channel := range d.Channels {
		values := make([]float64, d.Events)
		d.Values(values, records, channel)
		all = append(all, values...)
	}
	return all
}

const placed = "$BEGINDATA|BEGIN___|$ENDDATA|END_____|"

// samples has one event of each way to store values, with what they stand for.
func samples() map[string][]float64 {
	all := map[string][]float64{}
	for name, order := range map[string]binary.ByteOrder{"1,2,3,4": binary.LittleEndian, "4,3,2,1": binary.BigEndian} {
		add := func(version, text string, stored []any, want ...float64) {
			all[fcstest.Build(version, "|$BYTEORD|"+name+"|"+text, fcstest.Bytes(order, stored...))] = want
		}
		add("3.0", placed+"$MODE|L|$DATATYPE|F|$PAR|2|$TOT|1|$P1N|A|$P1B|32|$P2N|B|$P2B|32|$P2G|4|", []any{float32(-1.5), float32(10)}, -1.5, 2.5)
		add("3.1", placed+"$DATATYPE|D|$PAR|1|$TOT|1|$P1N|A|$P1B|64|", []any{0.1}, 0.1)
		// The bits above 1,024 and above 1,000's power of 2 are flags.
		add("3.0", placed+"$DATATYPE|I|$PAR|4|$TOT|1|$P1N|A|$P1B|8|$P1R|256|$P2N|B|$P2B|16|$P2R|1024|$P3N|C|$P3B|32|$P3R|1000|$P4N|D|$P4B|64|$P4R|1e12|",
			[]any{uint8(200), uint16(0xfc00 + 1023), uint32(1<<20 + 999), uint64(1<<39 + 1)}, 200, 1023, 999, 1<<39+1)
		// FCS 2.0 has no offsets in its TEXT, and needs neither $TOT nor names.
		add("2.0", "$DATATYPE|I|$PAR|3|$P1B|16|$P1R|1024|$P1E|4,0|$P2B|16|$P2R|1024|$P2E|2,0.1|$P3B|16|$P3R|1024|$P3E|0,0|$P3G|8|",
			[]any{uint16(512), uint16(512), uint16(100)}, 100, 1, 12.5)
		add("3.2", placed+"$DATATYPE|F|$PAR|3|$TOT|1|$TIMESTEP|0.25|$P1N|Time|$P1B|32|$P1R|4294967296|$P1G|0.25|$P1DATATYPE|I|$P2N|B|$P2B|32|$P3N|C|$P3B|64|$P3DATATYPE|D|",
			[]any{uint32(1<<31 + 1), float32(7), 0.3}, (1<<31+1)/4.0, 7, 0.3)
	}
	three := placed + "$DATATYPE|I|$PAR|1|$TOT|1|$P1N|A|$P1B|24|$P1R|16777216|"
	all[fcstest.Build("3.1", "|$BYTEORD|1,2,3|"+three, "\x01\x02\x03")] = []float64{0x030201}
	all[fcstest.Build("3.1", "|$BYTEORD|3,2,1|"+three, "\x01\x02\x03")] = []float64{0x010203}
	return all
}

func TestEveryWayToStoreAValue(t *testing.T) {
	for file, want := range samples() {
		expect.Within(t, 1e-12, valuesOf(expect.Must(open(file))), want...)
	}
}

func TestKeywords(t *testing.T) {
	const start = "/$BYTEORD/1,2,3,4/$datatype/F/$Par/ 1 /$TOT/1/$P1B/32/"
	for text, want := range map[string][]fcs.Keyword{
		"$P1S/NK1//1/END/a///":         {{"$P1S", "NK1/1"}, {"END", "a/"}},
		"A//B/x/$P1S///y/":             {{"A/B", "x"}, {"$P1S", "/y"}},
		"$P1S//$P1N/A/NOTE//$OP/me/":   {{"$P1S", ""}, {"$P1N", "A"}, {"NOTE", ""}, {"$OP", "me"}},
		"$VOL/1/$vol/2/LAST/unended":   {{"$VOL", "1"}, {"LAST", "unended"}},
		"$OP/me/     \x00\x00":         {{"$OP", "me"}},
		"$P1S/Alexa Fluor™ 405/NONE//": {{"$P1S", "Alexa Fluor™ 405"}, {"NONE", ""}},
	} {
		expect.Equal(t, expect.Must(open(fcstest.Build("3.1", start+text, "abcd"))).Keywords.List[5:], want)
	}
	old := expect.Must(open(fcstest.Build("2.0", start+"A//B/x/", "abcd")))
	expect.Equal(t, old.Keywords.List[5:], []fcs.Keyword{{"A", ""}, {"B", "x"}})
}

func TestSupplementalTextAddsKeywords(t *testing.T) {
	for supplement, want := range map[string]string{"|$P1S|CD||4|": "CD|4", "$P1S|CD8|": "CD8", "PK\x03\x04\x00|$P1S|zip|": ""} {
		with := func(first int) string {
			return fcstest.Floats("A", fmt.Sprintf("$BEGINSTEXT|%04d|$ENDSTEXT|%04d|", first, first+len(supplement)-1), 1)
		}
		file := with(len(with(0))) + supplement
		expect.Equal(t, expect.Must(open(file)).Channels[0].Marker, want)
		expect.Refused(t, refusal(file[:len(file)-1]), "cut short: its supplemental TEXT")
	}
}

// moved has two floats, with the offsets of its HEADER and its TEXT moved by some bytes.
func moved(headerFirst, headerLast, textFirst, textLast int, after string) string {
	file := fcstest.Floats("A", "", 1, 2)
	first, last := len(file)-8, len(file)-1
	text := strings.NewReplacer(fmt.Sprintf("%08d", first), fmt.Sprintf("%08d", first+textFirst), fmt.Sprintf("%08d", last), fmt.Sprintf("%08d", last+textLast)).Replace(file[42:])
	return fmt.Sprintf("%s%8d%8d%s%s", file[:26], first+headerFirst, last+headerLast, text, after)
}

func TestOffsetsThatDisagreeAreReadOnlyIfCertain(t *testing.T) {
	for file, note := range map[string]string{
		moved(0, 1, 0, 1, ""): "", moved(0, 0, 0, 1, ""): "", moved(0, 4, 0, 4, "\x00\x00\x00\x00"): "",
		moved(-20, 0, 0, 0, ""): "only the TEXT's place", moved(0, 0, 0, 100, ""): "only the HEADER's place",
	} {
		d := expect.Must(open(file))
		expect.Equal(t, []any{valuesOf(d), strings.Contains(d.OffsetNote, note), d.OffsetNote == ""}, []any{[]float64{1, 2}, true, note == ""})
	}
	expect.Refused(t, refusal(moved(0, 0, 4, 4, "more")), "does not say which is right")
	expect.Refused(t, refusal(moved(0, -4, 0, 4, "more")), "does not say which is right")
	expect.Refused(t, refusal(moved(0, 4, 0, 4, "more")), "its DATA has 12 bytes, and the 2 events of its $TOT need 8")
	expect.Refused(t, refusal(moved(-12, -12, -12, -12, "")), "overlaps")
}

// sparse is a file of zeros between its start and its end.
type sparse struct {
	start, end string
	size       int64
}

func (s sparse) ReadAt(p []byte, at int64) (int, error) {
	for i := range p {
		switch place, fromEnd := at+int64(i), at+int64(i)-s.size+int64(len(s.end)); {
		case place < int64(len(s.start)):
			p[i] = s.start[place]
		case fromEnd >= 0:
			p[i] = s.end[fromEnd]
		default:
			p[i] = 0
		}
	}
	return len(p), nil
}

func TestDataPastWhatAHeaderCanSay(t *testing.T) {
	const events = 1_200_000_000
	keywords := expect.Must(open(fcstest.Floats("A", "", 1))).Keywords
	keywords.Set("$TOT", fmt.Sprint(events))
	head := string(expect.Must(fcs.Head(keywords, 4*events)))
	expect.Equal(t, head[26:42], "       0       0")
	file := sparse{head, fcstest.Bytes(binary.LittleEndian, float32(7)), int64(len(head)) + 4*events}
	d, record, last := expect.Must(fcs.Open(io.NewSectionReader(file, 0, file.size), 1, nil)), make([]byte, 4), []float64{0}
	expect.Must(d.Data.ReadAt(record, 4*(events-1)))
	d.Values(last, record, 0)
	expect.Equal(t, []any{d.Events, last[0]}, []any{events, 7.0})
}

func TestSeveralDataSets(t *testing.T) {
	first := func(next int) string { return fcstest.Floats("A", fmt.Sprintf("$NEXTDATA|%04d|", next), 1) }
	alone := first(len(first(0)))
	file := section(alone + fcstest.Floats("B", "", 2, 3))
	second := expect.Must(fcs.Open(file, 2, nil))
	expect.Equal(t, []any{second.Number, second.Of, valuesOf(second)}, []any{2, 2, []float64{2, 3}})
	_, err := fcs.Open(file, 3, nil)
	expect.Refused(t, err, "no data set 3, but only 2")
	expect.Equal(t, []int{fcs.CountDataSets(section(alone)), fcs.CountDataSets(section(alone + "00000000")), fcs.CountDataSets(section(first(1)))}, []int{1, 1, 1})
}

func TestEveryCutIsRefused(t *testing.T) {
	file := fcstest.Floats("A,B", "", 1, 2, 3, 4)
	for length := len("FCS3.1  "); length < len(file); length++ {
		expect.Refused(t, refusal(file[:length]), "the FCS file is cut short")
	}
}

func TestDamageIsNamedBeforeMemoryIsTaken(t *testing.T) {
	const text = "|" + placed + "$MODE|L|$DATATYPE|I|$BYTEORD|1,2|$PAR|1|$TOT|2|$P1N|A|$P1B|16|$P1R|1024|$P1E|0,0|"
	with := func(old, replacement string) string {
		return fcstest.Build("3.0", strings.Replace(text, old, replacement, 1), "abcd")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for file, want := range map[string]string{
		with("$TOT|2", "$TOT|900000000"):                   "its DATA has 4 bytes, and the 900000000 events",
		with("$TOT|2", "$TOT|4000000000000000000"):         "it claims",
		with("$TOT|2", "$TOT|0"):                           "its $TOT is 0, and its DATA has 4 bytes",
		with("$TOT|2", "$TOT|-2"):                          `its $TOT is "-2"`,
		with("$TOT|2", "$TOT|2|$TOT|1"):                    "it has $TOT twice",
		with("$PAR|1", "$PAR|2000000000"):                  "2000000000 channels, and the limit is 4096",
		with("$PAR|1", "$PAR|2"):                           "no $P2B",
		with("$PAR|1|", ""):                                "no $PAR",
		with("$MODE|L", "$MODE|U"):                         "histograms",
		with("$DATATYPE|I", "$DATATYPE|A"):                 `its $DATATYPE is "A"`,
		with("$DATATYPE|I", "$DATATYPE|F"):                 "not the size of $DATATYPE F",
		with("$P1B|16", "$P1B|10"):                         "only in whole bytes",
		with("$P1R|1024|", ""):                             "no $P1R",
		with("$P1E|0,0", "$P1E|x,0"):                       `its $P1E is "x,0"`,
		with("1,2", "3,4,1,2"):                             `its $BYTEORD is "3,4,1,2"`,
		"FCS1.0" + with("", "")[6:]:                        "it is FCS 1.0",
		with("", "")[:18] + "99999999" + with("", "")[26:]: "its TEXT needs 100000000 bytes",
		with("", "")[:18] + "    12x4" + with("", "")[26:]: `its HEADER has "12x4"`,
	} {
		expect.Refused(t, refusal(file), want)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 4<<20 {
		t.Errorf("the refusals took %d bytes", taken)
	}
}

func TestStainsAreTheChannelsWithAMarker(t *testing.T) {
	const never = "Time=Time,FSC-A=size,SSC-B-H,FS Lin,VSSC-A,405nm 405SSC LogH,Event_length=length,Width=Width,FL1-W=CD3,Center,Residual,Event #,tSNE1=x,cluster=c,"
	for channels, want := range map[string]string{
		never + "FITC-A=CD3,PE-A= ,APC-A=APC-A,BV421-A=Timer,BV510-A=SSEA-1": "FITC-A BV421-A BV510-A",
		never + "FITC-A,PE-A=PE-A": "FITC-A PE-A",
		"Nd142Di=142Nd_CD19,Nd143Di=143Nd,Nd144Di=Nd144,Er167Di=Ki67,BCKG190Di=190BCKG": "Nd142Di Er167Di",
		"FITC-A=CD3,Comp-FITC-A=CD3,PE-A=CD4":                                           "Comp-FITC-A PE-A",
	} {
		d := expect.Must(open(fcstest.Floats(channels, "")))
		var got []string
		for _, channel := range d.Stains() {
			got = append(got, d.Channels[channel].Name)
		}
		expect.Equal(t, []any{strings.Join(got, " "), d.IsMass()}, []any{want, strings.Contains(want, "Di")})
	}
	declared := expect.Must(open(fcstest.Floats("A,B", "$P1TYPE|Forward Scatter|$P2ANALYTE|CD4|")))
	expect.Equal(t, []any{declared.Stains(), declared.Channels[1].Marker}, []any{[]int{1}, "CD4"})
}

// compensated gives the true values of a data set's one event.
func compensated(d *fcs.DataSet) ([]float64, error) {
	values := valuesOf(d)
	matrix, err := d.Spillover()
	if matrix == nil {
		return values, err
	}
	c, err := d.Compensation(*matrix)
	if c == nil {
		return values, err
	}
	var measured [][]float64
	for _, channel := range c.Channels {
		measured = append(measured, []float64{values[channel]})
	}
	for k, channel := range c.Channels {
		c.Apply(values[channel:][:1], measured, k)
	}
	return values, nil
}

// A has 100 and spills a fifth into B, which has 50 and spills a tenth into A. So they are measured as 105 and 70.
func TestCompensation(t *testing.T) {
	of := func(keyword string) ([]float64, error) {
		return compensated(expect.Must(open(fcstest.Floats("FSC,B-A=CD8,A-A=CD4", keyword, 9, 70, 105))))
	}
	for _, keyword := range []string{
		"$SPILLOVER|2,A-A,B-A,1,0.2,0.1,1|", "SPILL|2, B-A, A-A, 1, 0.1, 0.2, 1,|", "$SPILLOVER|2,3,2,100,20,10,100|", "spill|2,a.a,CD8,1,0.2,0.1,1|",
		"$SPILLOVER|3,A-A,Gone,B-A,1,0,0.2,0,1,0,0.1,0,1|",
	} {
		expect.Within(t, 1e-12, expect.Must(of(keyword)), 9, 50, 100)
	}
	for _, keyword := range []string{"", "$SPILLOVER|0|", "$SPILLOVER| |", "$COMP|2,1,0.2,0.1,1|"} {
		expect.Equal(t, expect.Must(of(keyword)), []float64{9, 70, 105})
	}
	for keyword, want := range map[string]string{
		"2,A-A,B-A,1,0.2,0.1": "want a number n", "2000000000,A": "want a number n", "2,A-A,B-A,1,x,0,1": `has "x" for a number`, "2,A-A,B-A,1,NaN,0,1": "not finite",
		"2,A-A,B-A,1,1,1,1": "no inverse", "2,A-A,Gone,1,0,0.1,1": `lacks the channel "Gone"`, "2,A-A,CD4,1,0.2,0,1": `"A-A" twice`,
	} {
		_, err := of("$SPILLOVER|" + keyword + "|")
		expect.Refused(t, err, want)
	}
	_, err := compensated(expect.Must(open(fcstest.Floats("Comp-A,Comp-B", "SPILL|2,A,B,1,0.2,0.1,1|", 100, 50))))
	expect.Is(t, err, fcs.ErrCompensated)
}

// rewritten adds a channel that has one value in every event.
func rewritten(d *fcs.DataSet, added fcs.Added, value float64) (*fcs.DataSet, string) {
	var file strings.Builder
	w := expect.Must(fcs.NewWriter(&file, d, []fcs.Added{added}))
	values := make([]float64, d.Events)
	for i := range values {
		values[i] = value
	}
	expect.Must(0, w.Write(expect.Must(io.ReadAll(io.NewSectionReader(d.Data, 0, d.Data.Size()))), [][]float64{values}))
	expect.Must(0, w.Close())
	return expect.Must(open(file.String())), file.String()
}

func TestAWrittenFileHasTheSameValuesAndMore(t *testing.T) {
	for file := range samples() {
		d := expect.Must(open(file))
		for value, added := range map[float64]fcs.Added{899: {Name: "unit", Range: 901, Whole: true}, -0.5: {Name: "dose", Range: 10}} {
			got, text := rewritten(d, added, value)
			expect.Equal(t, valuesOf(got), append(valuesOf(d), value))
			last := got.Channels[len(d.Channels)]
			expect.Equal(t, []any{text[:6], last.Name, last.Kind, got.HasAdded(), d.HasAdded()}, []any{"FCS3.1", added.Name, fcs.Derived, true, false})
			for i := range got.Channels { // which FCS 3.1 does not allow
				if own := got.Keywords.Get(fmt.Sprintf("$P%dDATATYPE", i+1)); own != "" && own != got.Keywords.Get("$DATATYPE") {
					t.Errorf("channel %d is of type %s", i+1, own)
				}
			}
		}
	}
}

func TestAWrittenFileKeepsItsKeywords(t *testing.T) {
	every := "a||b/c\\d\fe!f~g\x1eh\x1fi"
	d := expect.Must(open(fcstest.Floats("A=CD4,cluster", "$OP||$SRC|"+every+"|SPILL|1,A,1|", 1, 2)))
	got, _ := rewritten(d, fcs.Added{Name: "cluster", Range: 5, Whole: true}, 3)
	var values []string
	for _, name := range strings.Fields("$OP $SRC SPILL $P1S $P2N $P3N $P3R $PAR $ORIGINALITY") {
		values = append(values, got.Keywords.Get(name))
	}
	expect.Equal(t, values, []string{"", strings.Replace(every, "||", "|", 1), "1,A,1", "CD4", "input_cluster", "cluster", "5", "3", "Appended"})
	expect.Equal(t, d.Keywords.Get("$PAR"), "2")
	expect.Refused(t, expect.Must(fcs.NewWriter(io.Discard, d, nil)).Close(), "0 events were written of the file's 1")
}

// FuzzOpen holds that a file is refused or can be read whole, and then written again with the same values.
func FuzzOpen(f *testing.F) {
	for file := range samples() {
		f.Add(file)
	}
	f.Add(fcstest.Floats("A=CD4,B", "$SPILLOVER|2,A,B,1,0.2,0.1,1|$NEXTDATA|0|$BEGINSTEXT|0|$ENDSTEXT|0|", 1, 2))
	f.Fuzz(func(t *testing.T, file string) {
		d, err := open(file)
		if err != nil || len(d.Channels) == fcs.MostChannels {
			return
		}
		d.Stains()
		if d.Events == 1 {
			_, _ = compensated(d)
		}
		again, _ := rewritten(d, fcs.Added{Name: "unit", Range: 5, Whole: true}, 3)
		got := valuesOf(again)
		for i, want := range valuesOf(d) {
			if got[i] != want && !math.IsNaN(want) {
				t.Fatalf("value %d was %v, and is written as %v", i, want, got[i])
			}
		}
	})
}
