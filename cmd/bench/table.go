package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A series holds one figure from each run.
type series []float64

func (s *series) add(figure float64) { *s = append(*s, figure) }

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

func (s series) mean() (mean float64) {
	for _, figure := range s {
		mean += figure / float64(len(s))
	}
	return mean
}

// A target bounds the ratio of our figure to the other. The zero target is none.
type target struct {
	words string
	holds func(ratio float64) bool
}

func atMost(numerator, denominator float64) target {
	words := fmt.Sprint("at most ", numerator)
	if denominator != 1 {
		words += fmt.Sprint("/", denominator)
	}
	return target{words, func(ratio float64) bool { return ratio <= numerator/denominator }}
}

var (
	less   = target{"below 1", func(ratio float64) bool { return ratio < 1 }}
	noMore = atMost(1, 1)
)

// A row compares two medians.
type row struct {
	work, against string
	ours, theirs  float64
	unit          string
	target        target
}

func (r row) misses() bool { return r.target.holds != nil && !r.target.holds(r.ours/r.theirs) }

func (r row) cells() []string {
	ratio := r.ours / r.theirs
	shown := digits(ratio)
	if ratio > 0 && ratio < 0.2 {
		shown = "1/" + digits(1/ratio)
	}
	words, verdict := "none", ""
	if r.target.holds != nil {
		words, verdict = r.target.words, map[bool]string{false: "yes", true: "**no**"}[r.misses()]
	}
	return []string{r.work, digits(r.ours) + " " + r.unit, r.against, digits(r.theirs) + " " + r.unit, shown, words, verdict}
}

// digits rounds to three significant digits, but keeps every whole one.
func digits(x float64) string {
	if x <= 0 {
		return fmt.Sprint(x)
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

// report adds a row, and prints it at once since the table is minutes away.
func (b *bench) report(work, unit string, ours series, against string, theirs series, t target) {
	r := row{work, against, ours.median(), theirs.median(), unit, t}
	b.rows = append(b.rows, r)
	c := r.cells()
	fmt.Printf("%s: %s; %s: %s; ratio %s, target %s", c[0], c[1], c[2], c[3], c[4], c[5])
	fmt.Println(map[string]string{"yes": ": holds", "**no**": ": MISSED"}[c[6]])
}

func markdown(rows []row) string {
	table := "| Work | jatlas | Against | Its figure | Ratio | Target | Holds |\n|---|--:|---|--:|--:|---|---|\n"
	for _, r := range rows {
		table += "| " + strings.Join(r.cells(), " | ") + " |\n"
	}
	return table
}
