package pyval

import (
	"errors"
	"strings"
)

// ParsePairs reads key=value pairs separated by spaces or commas. Quotes and
// backslashes protect a separator.
func ParsePairs(text string) (*Dict, error) {
	var (
		dict    = NewDict()
		field   strings.Builder
		quote   rune
		escaped bool
		valid   = true
	)
	flush := func() {
		if field.Len() > 0 {
			key, value, found := strings.Cut(field.String(), "=")
			valid = valid && found
			dict.Set(key, value)
			field.Reset()
		}
	}
	for _, r := range strings.TrimSpace(text) {
		switch {
		case escaped:
			field.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == ',' || r == ' '):
			flush()
		default:
			field.WriteRune(r)
		}
	}
	flush()
	if !valid {
		return nil, errors.New("each word must have the form key=value, with quotes around a value that has spaces")
	}
	return dict, nil
}
