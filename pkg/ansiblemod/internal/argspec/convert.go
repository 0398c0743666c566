package argspec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

var (
	trueWords  = []string{"yes", "true", "on", "y", "t", "1"}
	falseWords = []string{"no", "false", "off", "n", "f", "0"}

	decimalPattern  = lazyRegexp(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?$`)
	sizePattern     = lazyRegexp(`^(\d*\.?\d+)(?:\s*([A-Za-z]+))?\s*$`)
	variablePattern = lazyRegexp(`\$(\w+|\{[^}]*\})`)
)

// lazyRegexp keeps compilation out of the start-up of modules that never need it.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Convert turns v into the named Ansible type. An error completes the
// sentence "the option must be ...", and never quotes the value.
func Convert(kind string, v any, env func(string) (string, bool)) (any, error) {
	switch kind {
	case "", "str":
		return Text(v), nil
	case "path":
		return expandPath(Text(v), env), nil
	case "int":
		return toInt(v)
	case "float":
		return toFloat(v)
	case "bool":
		return ToBool(v)
	case "list":
		return toList(v)
	case "dict":
		return toDict(v)
	case "json", "jsonarg":
		return toJSON(v)
	case "bytes":
		return toSize(v, "byte", "B")
	case "bits":
		return toSize(v, "bit", "b")
	}
	return v, nil
}

// Text converts to Ansible's str type, for which null is empty.
func Text(v any) string {
	if v == nil {
		return ""
	}
	return pyval.Str(v)
}

// ToBool converts to Ansible's bool type.
func ToBool(v any) (bool, error) {
	if s, ok := v.(string); ok {
		v = strings.ToLower(strings.TrimSpace(s))
	}
	switch {
	case means(v, true):
		return true, nil
	case means(v, false):
		return false, nil
	}
	return false, errors.New("a boolean (true/false, yes/no, on/off or 1/0)")
}

// means reports whether v is a way to write the given truth value, as "yes" and 1 are for true.
func means(v any, truth bool) bool {
	s, ok := v.(string)
	switch {
	case !ok:
		return pyval.Equal(v, truth)
	case truth:
		return slices.Contains(trueWords, s)
	}
	return slices.Contains(falseWords, s)
}

// toInt accepts any number without a fraction, such as 3, 3.0, "1_000" and "1e3".
func toInt(v any) (any, error) {
	var exact *big.Rat
	switch v := v.(type) {
	case pyval.Int, bool:
		return v, nil
	case float64:
		exact = new(big.Rat).SetFloat64(v)
	case string:
		exact = parseDecimal(v)
	}
	if exact == nil || !exact.IsInt() {
		return nil, errors.New("a whole number")
	}
	return pyval.Int(exact.Num().String()), nil
}

// parseDecimal returns nil for text that is no number, or one too large to work out.
func parseDecimal(text string) *big.Rat {
	text = strings.ReplaceAll(asciiDigits(text), "_", "")
	match := decimalPattern().FindStringSubmatch(text)
	if match == nil || len(text) > pyval.MaxDigits {
		return nil
	}
	exponent, _ := strconv.ParseFloat(match[1], 64) // 0 if there is none
	if math.Abs(exponent) > pyval.MaxDigits {
		return nil
	}
	exact, _ := new(big.Rat).SetString(text)
	return exact
}

func toFloat(v any) (any, error) {
	switch v := v.(type) {
	case float64:
		return v, nil
	case bool:
		if v {
			return 1.0, nil
		}
		return 0.0, nil
	case string, pyval.Int:
		if f, ok := pyval.ParseFloat(asciiDigits(pyval.Str(v))); ok {
			return f, nil
		}
	}
	return nil, errors.New("a number")
}

// asciiDigits trims s and rewrites the digits of other scripts, which Python accepts.
func asciiDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 || !unicode.IsDigit(r) {
			return r
		}
		zero := r // Unicode lays out each script's digits in order, in runs of ten
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, strings.TrimSpace(s))
}

func toList(v any) (any, error) {
	switch v := v.(type) {
	case []any:
		return v, nil
	case nil, *pyval.Dict:
		return nil, errors.New("a list")
	}
	text := pyval.Str(v)
	if strings.Count(text, ",") > pyval.MaxValues {
		return nil, fmt.Errorf("a list of at most %d items", pyval.MaxValues)
	}
	var list []any
	for item := range strings.SplitSeq(text, ",") {
		list = append(list, item)
	}
	return list, nil
}

// lenientList reads a list as its author meant it, where Ansible's rule would yield fragments.
func lenientList(v any) any {
	if text, ok := v.(string); ok {
		v = parseListText(strings.TrimSpace(text))
	}
	list, ok := v.([]any)
	if !ok {
		return v
	}
	return slices.DeleteFunc(slices.Clone(list), isOmit)
}

// parseListText reads "['a', 'b']" or "a, b". It returns the text itself if that has too many items.
func parseListText(text string) any {
	if strings.HasPrefix(text, "[") {
		if parsed, err := parseStructure(text); err == nil {
			return parsed
		}
	}
	split, err := toList(text)
	if err != nil {
		return text
	}
	list := split.([]any)
	for i, item := range list {
		list[i] = strings.TrimSpace(pyval.Str(item))
	}
	return list
}

// isOmit recognises what {{ omit }} leaves in a list before ansible-core 2.19.
func isOmit(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "__omit_place_holder__")
}

// parseStructure reads JSON, or else a Python literal.
func parseStructure(text string) (any, error) {
	if v, err := pyval.ParseJSON(text); err == nil {
		return v, nil
	}
	return pyval.ParseLiteral(text)
}

// Structure returns the list or the dictionary that a text stands for, if the option takes one. Any other value stays as it is.
func (o *Option) Structure(v any) any {
	text, _ := v.(string)
	switch {
	case o.Type == "list" && strings.HasPrefix(strings.TrimSpace(text), "["):
		return lenientList(text)
	case o.Type == "dict", o.Type == "list" && o.Sub != nil:
		if dict, err := toDict(v); err == nil {
			return dict
		}
	}
	return v
}

func toDict(v any) (any, error) {
	var err error
	text, _ := v.(string)
	switch {
	case strings.HasPrefix(text, "{"):
		if v, err = parseStructure(text); err != nil {
			return nil, fmt.Errorf("a dictionary (this text is neither JSON nor a Python literal: %w)", err)
		}
	case strings.Contains(text, "="):
		if v, err = pyval.ParsePairs(text); err != nil {
			return nil, fmt.Errorf("a dictionary (%w)", err)
		}
	}
	if _, ok := v.(*pyval.Dict); !ok {
		return nil, errors.New("a dictionary (as YAML, JSON or key=value pairs)")
	}
	return v, nil
}

func toJSON(v any) (any, error) {
	switch v := v.(type) {
	case string:
		return strings.TrimSpace(v), nil
	case []any, *pyval.Dict:
		return pyval.Dumps(v), nil
	}
	return nil, errors.New("JSON text, a dictionary or a list")
}

// toSize reads a size such as 10K, 10KB or 10 kilobyte. word and letter name the unit: "byte" and "B".
func toSize(v any, word, letter string) (any, error) {
	wrong := fmt.Errorf("a number of %ss, such as 512, 10K or 1.5M%s", word, letter)
	m := sizePattern().FindStringSubmatch(pyval.Str(v))
	if m == nil {
		return nil, wrong
	}
	size, _ := strconv.ParseFloat(m[1], 64)
	if unit := m[2]; unit != "" {
		initial := strings.ToUpper(unit[:1])
		power := strings.Index("BKMGTPEZY", initial)
		if power < 0 {
			return nil, wrong
		}
		prefix := [...]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"}[power]
		isSpeltOut := strings.ToLower(unit) == prefix+word
		isAbbreviated := power > 0 && unit == initial+letter
		if len(unit) > 1 && !isSpeltOut && !isAbbreviated {
			return nil, wrong
		}
		size = math.Ldexp(size, 10*power)
	}
	return toInt(math.RoundToEven(size))
}

// expandPath expands the variables that are set, and then a leading tilde.
func expandPath(path string, env func(string) (string, bool)) string {
	if strings.Contains(path, "$") {
		path = variablePattern().ReplaceAllStringFunc(path, func(ref string) string {
			if value, ok := env(strings.Trim(ref[1:], "{}")); ok {
				return value
			}
			return ref
		})
	}
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home, ok := homeDir(name, env)
	if !ok {
		return path
	}
	rest := strings.TrimPrefix(path, "~"+name)
	return cmp.Or(strings.TrimRight(home, "/")+rest, "/")
}

// homeDir returns the named user's home, or for "" the caller's.
func homeDir(name string, env func(string) (string, bool)) (string, bool) {
	var account *user.User
	var err error
	if name != "" {
		account, err = user.Lookup(name)
	} else {
		if home, set := env("HOME"); set {
			return home, true
		}
		account, err = user.Current()
	}
	if err != nil {
		return "", false
	}
	return account.HomeDir, true
}
