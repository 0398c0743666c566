package pyval

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// ParseLiteral reads a Python literal made of dicts, lists, tuples, strings,
// numbers, True, False and None. Tuples become lists, and keys become the
// strings that JSON would make of them. Errors never quote the text.
func ParseLiteral(text string) (any, error) {
	p := &literal{rest: text}
	v, err := p.value(0)
	p.skipSpace()
	if err == nil && p.rest != "" {
		err = errors.New("unexpected text after the value")
	}
	if err != nil {
		return nil, fmt.Errorf("%w at character %d", err, len(text)-len(p.rest)+1)
	}
	return v, nil
}

// literal is a parser. rest is the text that it has yet to read.
type literal struct {
	rest   string
	values int
}

// skipSpace also skips comments and continued lines.
func (p *literal) skipSpace() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n\f")
		if strings.HasPrefix(p.rest, "#") || strings.HasPrefix(p.rest, "\\\n") {
			_, p.rest, _ = strings.Cut(p.rest, "\n")
			continue
		}
		return
	}
}

// take reads past token, if that comes next.
func (p *literal) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literal) value(depth int) (any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	p.values++
	if p.values > MaxValues {
		return nil, errTooMany
	}
	list := []any{}
	item := func() error {
		v, err := p.value(depth + 1)
		list = append(list, v)
		return err
	}
	switch {
	case p.take("{"):
		return p.dict(depth)
	case p.take("["):
		_, err := p.sequence("]", item)
		return list, err
	case p.take("("):
		comma, err := p.sequence(")", item)
		if len(list) == 1 && !comma {
			return list[0], err // (1) is 1, and (1,) a tuple
		}
		return list, err
	case p.take("True"):
		return true, nil
	case p.take("False"):
		return false, nil
	case p.take("None"):
		return nil, nil
	case p.atString():
		return p.strings()
	}
	return p.number()
}

// sequence calls item for each element up to end, and reports whether it saw a comma.
func (p *literal) sequence(end string, item func() error) (comma bool, err error) {
	for !p.take(end) {
		if err := item(); err != nil {
			return false, err
		}
		if p.take(end) {
			break
		}
		comma = p.take(",")
		if !comma {
			return false, fmt.Errorf("expected ',' or '%s'", end)
		}
	}
	return comma, nil
}

func (p *literal) dict(depth int) (any, error) {
	dict := NewDict()
	_, err := p.sequence("}", func() error {
		key, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		switch key.(type) {
		case []any, *Dict:
			return errors.New("a key must be a string or a number")
		case string:
		default:
			key = Dumps(key)
		}
		if !p.take(":") {
			return errors.New("expected ':'")
		}
		v, err := p.value(depth + 1)
		dict.Set(Str(key), v)
		return err
	})
	return dict, err
}

func (p *literal) number() (any, error) {
	sign := ""
	if p.take("-") {
		sign = "-"
	} else {
		p.take("+")
	}
	p.skipSpace()
	token := numberToken(p.rest)
	if len(token) > MaxDigits {
		return nil, errTooLong
	}
	v, ok := parseNumber(sign, token)
	if !ok {
		return nil, errors.New("expected a quoted string, a number, True, False or None")
	}
	p.rest = p.rest[len(token):]
	return v, nil
}

// numberToken returns the start of text that could belong to a number, such as 1_000, 0xff or 1.5e-3.
func numberToken(text string) string {
	for i := range len(text) {
		c := text[i]
		followsExponent := i > 0 && (text[i-1] == 'e' || text[i-1] == 'E') && !hasBasePrefix(text)
		isExponentSign := followsExponent && (c == '+' || c == '-')
		if !isDigit(c) && !isLetter(c) && c != '.' && c != '_' && !isExponentSign {
			return text[:i]
		}
	}
	return text
}

func parseNumber(sign, token string) (any, bool) {
	if !hasBasePrefix(token) {
		if strings.ContainsAny(token, ".eE") {
			return ParseFloat(sign + token)
		}
		if strings.HasPrefix(token, "0") && strings.Trim(token, "0_") != "" {
			return nil, false // Python 3 refuses 017, which Go would read as octal
		}
	}
	n, ok := new(big.Int).SetString(sign+token, 0)
	if !ok {
		return nil, false
	}
	return Int(n.String()), true
}

// hasBasePrefix reports whether text starts with 0x, 0o or 0b.
func hasBasePrefix(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.Contains("xXoObB", text[1:2])
}

func isLetter(c byte) bool { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') }

func isOctalDigit(c byte) bool { return c >= '0' && c <= '7' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// ParseFloat reads a finite decimal number, with underscores only between digits.
func ParseFloat(s string) (float64, bool) {
	for i := range len(s) {
		betweenDigits := i > 0 && i < len(s)-1 && isDigit(s[i-1]) && isDigit(s[i+1])
		if s[i] == '_' && !betweenDigits {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	isDecimal := strings.Trim(s, "0123456789_+-.eE") == "" // Go also reads "inf" and hexadecimal
	return f, err == nil && isDecimal
}

func (p *literal) atString() bool {
	p.skipSpace()
	s := p.rest
	if s != "" && strings.Contains("uUrR", s[:1]) {
		s = s[1:]
	}
	return strings.HasPrefix(s, "'") || strings.HasPrefix(s, `"`)
}

// strings reads adjacent string literals, which Python joins.
func (p *literal) strings() (any, error) {
	var out strings.Builder
	for p.atString() {
		raw := p.rest[0] == 'r' || p.rest[0] == 'R'
		p.rest = strings.TrimLeft(p.rest, "uUrR")
		quote := p.rest[:1]
		if triple := strings.Repeat(quote, 3); strings.HasPrefix(p.rest, triple) {
			quote = triple
		}
		p.rest = p.rest[len(quote):]
		for !strings.HasPrefix(p.rest, quote) {
			textEnds := p.rest == "" || p.rest == `\`
			lineEnds := len(quote) == 1 && strings.HasPrefix(p.rest, "\n")
			if textEnds || lineEnds {
				return nil, errors.New("a string is not closed")
			}
			if err := p.character(&out, raw); err != nil {
				return nil, err
			}
		}
		p.rest = p.rest[len(quote):]
	}
	return out.String(), nil
}

// character reads one byte or one backslash escape of a string.
func (p *literal) character(out *strings.Builder, raw bool) error {
	size := 2
	switch {
	case p.rest[0] != '\\':
		size = 1
		out.WriteByte(p.rest[0])
	case raw:
		out.WriteString(p.rest[:2])
	case p.rest[1] == '\n': // a continued line adds nothing
	case p.rest[1] == '\'' || p.rest[1] == '"':
		out.WriteByte(p.rest[1])
	case isOctalDigit(p.rest[1]):
		var r rune
		for size = 1; size < min(4, len(p.rest)) && isOctalDigit(p.rest[size]); size++ {
			r = r*8 + rune(p.rest[size]-'0')
		}
		out.WriteRune(r)
	case strings.Contains(`abfnrtv\xuUN`, p.rest[1:2]):
		r, _, tail, err := strconv.UnquoteChar(p.rest, 0)
		if err != nil {
			return errors.New("a backslash escape is malformed or not supported")
		}
		out.WriteRune(r)
		size = len(p.rest) - len(tail)
	default:
		out.WriteString(p.rest[:2])
	}
	p.rest = p.rest[size:]
	return nil
}
