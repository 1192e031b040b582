package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v4"

	"talkerd/array"
)

var (
	decimalPattern      = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$`)
	decimalCommaPattern = regexp.MustCompile(`^[-+]?[0-9]+,[0-9]`)
)

// number reads a decimal number from least to most, quoted or not.
func (v value) number(least, most float64, unit string) float64 {
	if !v.given() {
		return 0
	}
	text := v.text()
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case decimalCommaPattern.MatchString(text):
		v.refuseDecimalComma()
	case err != nil || !decimalPattern.MatchString(text):
		v.refuse(fmt.Sprintf("%.40q is not a number", text), "write digits alone, "+unit)
	case number < least || number > most:
		v.refuse(fmt.Sprintf("%.40s is not between %g and %g", text, least, most), "give it "+unit)
	default:
		return number
	}
	return 0
}

// numbers reads a list of exactly count numbers. It returns that many, come what may.
func (v value) numbers(count int, least, most float64, unit, example string) []float64 {
	numbers := make([]float64, count)
	if v.given() && hasDecimalComma(v.node, count) {
		v.refuseDecimalComma()
		return numbers
	}
	for i, item := range v.list(count, count, example) {
		item.key = v.key // one problem a point is enough
		numbers[i] = item.number(least, most, unit)
	}
	return numbers
}

// hasDecimalComma reports whether a flow list looks like [3,05, 1,7], which YAML
// reads as four numbers. A comma between two runs of digits is taken for a decimal
// one if the count is wrong, or if other commas in the list have a space after them.
func hasDecimalComma(list *yaml.Node, count int) bool {
	var between, spaced bool
	for i := 1; i < len(list.Content); i++ {
		left, right := list.Content[i-1], list.Content[i]
		if left.Line != right.Line || left.Column+len(left.Value)+1 != right.Column {
			spaced = true
		} else if decimalCommaPattern.MatchString(left.Value + "," + right.Value) {
			between = true
		}
	}
	return between && (spaced || len(list.Content) > count)
}

func (v value) refuseDecimalComma() {
	v.refuse("seems to have a decimal comma", "write 1.5 for 1,5, and put a space after each comma that separates values")
}

// channel reads the number of an audio channel.
func (v value) channel() int {
	number := v.number(1, array.MaxChannel, "as a channel number, counting from 1")
	if number != math.Trunc(number) {
		v.refuse(fmt.Sprintf("%g is not a whole number", number), "give a channel number, counting from 1")
	}
	return int(number)
}
