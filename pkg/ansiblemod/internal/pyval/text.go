package pyval

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Str renders v as Python's str does.
func Str(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return Repr(v)
}

// Repr renders v as Python's repr does.
func Repr(v any) string { return render(v, reprScalar) }

// Dumps renders v as Python's json.dumps does.
func Dumps(v any) string { return render(v, dumpScalar) }

// render writes lists and dictionaries, which repr and JSON lay out alike.
func render(v any, scalar func(any) string) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, render(item, scalar))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *Dict:
		for key, item := range v.All() {
			parts = append(parts, scalar(key)+": "+render(item, scalar))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return scalar(v)
}

func reprScalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case float64:
		return reprFloat(v)
	case string:
		quote := '\''
		if strings.ContainsRune(v, '\'') && !strings.ContainsRune(v, '"') {
			quote = '"'
		}
		return quoted(v, quote, reprRune)
	}
	return fmt.Sprint(v)
}

func dumpScalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case float64:
		return strings.NewReplacer("inf", "Infinity", "nan", "NaN").Replace(reprFloat(v))
	case string:
		return quoted(v, '"', dumpRune)
	}
	return fmt.Sprint(v)
}

func reprFloat(f float64) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// quoted writes s between quotes, with the escapes that repr and JSON share. other writes all other characters.
func quoted(s string, quote rune, other func(rune) string) string {
	var b strings.Builder
	b.WriteRune(quote)
	for _, r := range s {
		switch r {
		case quote, '\\':
			b.WriteString(`\` + string(r))
		case '\n':
			b.WriteString(`\n`)
		case '\r':
			b.WriteString(`\r`)
		case '\t':
			b.WriteString(`\t`)
		default:
			b.WriteString(other(r))
		}
	}
	b.WriteRune(quote)
	return b.String()
}

func reprRune(r rune) string {
	switch {
	case unicode.IsPrint(r):
		return string(r)
	case r < 0x100:
		return fmt.Sprintf(`\x%02x`, r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

func dumpRune(r rune) string {
	switch {
	case r == '\b':
		return `\b`
	case r == '\f':
		return `\f`
	case r >= ' ' && r <= '~':
		return string(r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	}
	high, low := utf16.EncodeRune(r)
	return fmt.Sprintf(`\u%04x\u%04x`, high, low)
}
