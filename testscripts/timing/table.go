package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A table has a row for each feature and a column for each folder.
type table struct {
	wanted        *regexp.Regexp // rows
	rows, columns []string
	cells         map[cell][]float64
}

type cell struct{ row, column string }

// add puts one more figure in a row of the last column.
func (t *table) add(row string, figure float64) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	at := cell{row, t.columns[len(t.columns)-1]}
	t.cells[at] = append(t.cells[at], figure)
}

func (t *table) String() string {
	var b strings.Builder
	b.WriteString("Median milliseconds. Three figures are Go API / stdio / HTTP; two are stdio / HTTP.\n\n")
	fmt.Fprintf(&b, "| Feature | %s |\n| --- |%s\n", strings.Join(t.columns, " | "), strings.Repeat(" ---: |", len(t.columns)))
	for _, row := range t.rows {
		b.WriteString("| " + row)
		for _, column := range t.columns {
			var figures []string
			for _, figure := range t.cells[cell{row, column}] {
				figures = append(figures, twoDigits(figure))
			}
			b.WriteString(" | " + strings.Join(figures, " / "))
		}
		b.WriteString(" |\n")
	}
	var ratios []string
	for _, row := range []string{indexTime, indexCPU, indexMemory} {
		if small, large := t.cells[cell{row, tenth}], t.cells[cell{row, largest}]; small != nil && large != nil {
			ratios = append(ratios, fmt.Sprintf("- %s: %.1f times\n", row, large[0]/small[0]))
		}
	}
	if ratios != nil {
		fmt.Fprintf(&b, "\nFrom %s to %s:\n\n%s", tenth, largest, strings.Join(ratios, ""))
	}
	return b.String()
}

// twoDigits rounds away the decimals past two significant digits.
func twoDigits(figure float64) string {
	return strconv.FormatFloat(figure, 'f', max(0, 1-int(math.Floor(math.Log10(max(figure, 0.01))))), 64)
}
