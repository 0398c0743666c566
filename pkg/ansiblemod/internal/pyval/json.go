package pyval

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Limits on one document, so that bad input cannot exhaust memory or stack.
const (
	MaxDepth  = 100
	MaxValues = 5_000_000
	// MaxDigits is also Python's limit on the length of an integer's text.
	MaxDigits = 4300
)

var (
	errTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)
	errTooMany = fmt.Errorf("more than %d values", MaxValues)
	errTooLong = fmt.Errorf("a number has more than %d digits", MaxDigits)
)

// ParseJSON reads JSON as Python writes it, with bare Infinity and NaN.
func ParseJSON(text string) (any, error) {
	strict, err := toStrictJSON(text)
	if err != nil {
		return nil, err
	}
	if !gjson.Valid(strict) {
		return nil, errors.New("not valid JSON")
	}
	return fromJSON(gjson.Parse(strict)), nil
}

// notANumber stands for NaN: it is valid JSON, but nobody's way to write zero.
const notANumber = "0e999999"

// pythonWords are what Python writes and JSON lacks, each with a number to stand for it.
var pythonWords = [...]struct{ word, number string }{
	{"Infinity", "1e999"},
	{"-Infinity", "-1e999"},
	{"NaN", notANumber},
}

// toStrictJSON enforces the limits, and returns text with numbers in place of Python's words.
func toStrictJSON(text string) (string, error) {
	var strict strings.Builder
	var depth, values int
	var digits int // in a row, up to here
	var copied int // how much of text is in strict
	for i := 0; i < len(text); i++ {
		if isDigit(text[i]) {
			digits++
		} else {
			digits = 0
		}
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '[', '{':
			depth++
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		case '-', 'I', 'N':
			for _, python := range pythonWords {
				if strings.HasPrefix(text[i:], python.word) {
					strict.WriteString(text[copied:i] + " " + python.number + " ")
					copied = i + len(python.word)
					i = copied - 1
					break
				}
			}
		}
		switch {
		case depth > MaxDepth:
			return "", errTooDeep
		case values > MaxValues:
			return "", errTooMany
		case digits > MaxDigits:
			return "", errTooLong
		}
	}
	return strict.String() + text[copied:], nil
}

// closingQuote returns the index at which the string that opens at start ends.
func closingQuote(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(text)
}

func fromJSON(r gjson.Result) any {
	switch {
	case r.IsArray():
		list := []any{}
		r.ForEach(func(_, item gjson.Result) bool {
			list = append(list, fromJSON(item))
			return true
		})
		return list
	case r.IsObject():
		dict := NewDict()
		r.ForEach(func(key, item gjson.Result) bool {
			dict.Set(key.Str, fromJSON(item))
			return true
		})
		return dict
	case r.Type != gjson.Number:
		return r.Value()
	case r.Raw == notANumber:
		return math.NaN()
	case r.Raw == "-0":
		return Int("0")
	case strings.ContainsAny(r.Raw, ".eEI"):
		f, _ := strconv.ParseFloat(r.Raw, 64) // out of range gives infinity, as in Python
		return f
	}
	return Int(r.Raw)
}
