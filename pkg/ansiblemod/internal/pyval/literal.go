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
	if p.skipSpace(); err == nil && p.rest != "" {
		err = errors.New("unexpected text after the value")
	}
	if err != nil {
		return nil, fmt.Errorf("%w at character %d", err, len(text)-len(p.rest)+1)
	}
	return v, nil
}

type literal struct {
	rest   string
	values int
}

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

func (p *literal) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literal) value(depth int) (any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if p.values++; p.values > MaxValues {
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
			return list[0], err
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
		if comma = p.take(","); !comma {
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
	based := len(p.rest) > 1 && p.rest[0] == '0' && strings.Contains("xXoObB", p.rest[1:2])
	end := 0
	for ; end < len(p.rest); end++ {
		c := p.rest[end]
		exponentSign := !based && end > 0 && (c == '+' || c == '-') && p.rest[end-1]|0x20 == 'e'
		if !exponentSign && c != '.' && c != '_' && !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'z') {
			break
		}
	}
	token := p.rest[:end]
	if len(token) > MaxDigits {
		return nil, errTooLong
	}
	var v any
	if !based && strings.ContainsAny(token, ".eE") {
		if f, ok := ParseFloat(sign + token); ok {
			v = f
		}
	} else if oldOctal := !based && strings.HasPrefix(token, "0") && strings.Trim(token, "0_") != ""; !oldOctal {
		if n, ok := new(big.Int).SetString(sign+token, 0); ok {
			v = Int(n.String())
		}
	}
	if v == nil {
		return nil, errors.New("expected a quoted string, a number, True, False or None")
	}
	p.rest = p.rest[end:]
	return v, nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// ParseFloat reads a finite decimal number, with underscores only between digits.
func ParseFloat(s string) (float64, bool) {
	for i := range len(s) {
		if s[i] == '_' && (i == 0 || i == len(s)-1 || !isDigit(s[i-1]) || !isDigit(s[i+1])) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	return f, err == nil && strings.Trim(s, "0123456789_+-.eE") == ""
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
		raw := p.rest[0]|0x20 == 'r'
		p.rest = strings.TrimLeft(p.rest, "uUrR")
		quote := p.rest[:1]
		if triple := strings.Repeat(quote, 3); strings.HasPrefix(p.rest, triple) {
			quote = triple
		}
		for p.rest = p.rest[len(quote):]; !strings.HasPrefix(p.rest, quote); {
			if p.rest == "" || p.rest == `\` || len(quote) == 1 && p.rest[0] == '\n' {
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

func (p *literal) character(out *strings.Builder, raw bool) error {
	size := 2
	switch {
	case p.rest[0] != '\\':
		size = 1
		out.WriteByte(p.rest[0])
	case raw:
		out.WriteString(p.rest[:2])
	case p.rest[1] == '\n':
	case p.rest[1] == '\'' || p.rest[1] == '"':
		out.WriteByte(p.rest[1])
	case p.rest[1] >= '0' && p.rest[1] <= '7':
		var r rune
		for size = 1; size < min(4, len(p.rest)) && p.rest[size] >= '0' && p.rest[size] <= '7'; size++ {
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
