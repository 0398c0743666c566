package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// Terminal colours.
const (
	plain   = ""
	red     = "\x1b[31m"
	green   = "\x1b[32m"
	yellow  = "\x1b[33m"
	magenta = "\x1b[35m"
	cyan    = "\x1b[36m"
	reset   = "\x1b[0m"
)

// envelopeKeys are not data: they have a place of their own, or only repeat the arguments.
var envelopeKeys = []string{"changed", "failed", "steps", "diff", "warnings", "deprecations", "invocation"}

// page collects the lines of a result.
type page struct {
	text  strings.Builder
	color bool
}

// line adds one line. All text passes through here, so none can control the terminal.
func (p *page) line(color, text string) {
	text = Printable(text)
	if p.color && color != plain {
		text = color + text + reset
	}
	p.text.WriteString(text + "\n")
}

// renderResult writes a result for people: status, steps, diff, warnings, then the data.
func renderResult(module string, result gjson.Result, check, color bool) string {
	p := page{color: color}
	failed := result.Get("failed").Bool()
	changed := result.Get("changed").Bool()
	if check {
		module += " (check mode)"
	}
	switch {
	case failed:
		p.line(red, "failed: "+module+": "+result.Get("msg").String())
	case changed && check:
		p.line(yellow, "would change: "+module)
	case changed:
		p.line(yellow, "changed: "+module)
	default:
		p.line(green, "ok: "+module)
	}
	for _, step := range result.Get("steps").Array() {
		p.line(plain, "  - "+step.String())
	}
	p.diff(result.Get("diff"))
	for _, warning := range result.Get("warnings").Array() {
		p.line(magenta, "warning: "+warning.String())
	}
	for _, notice := range result.Get("deprecations").Array() {
		p.line(magenta, "deprecated: "+notice.Get("msg").String())
	}

	var data []string
	for _, m := range members(result) {
		inStatus := failed && m.key == "msg"
		if !inStatus && !slices.Contains(envelopeKeys, m.key) {
			data = append(data, memberLines(m)...)
		}
	}
	if len(data) > 0 {
		p.line(plain, "")
	}
	for _, text := range data {
		p.line(plain, text)
	}
	return p.text.String()
}

func (p *page) diff(diff gjson.Result) {
	unified := udiff.Unified("before", "after", diffSide(diff.Get("before")), diffSide(diff.Get("after")))
	if unified != "" {
		p.line(plain, "")
	}
	for text := range strings.Lines(unified) {
		color := plain
		switch text[0] {
		case '-':
			color = red
		case '+':
			color = green
		case '@':
			color = cyan
		}
		p.line(color, strings.TrimSuffix(text, "\n"))
	}
}

// diffSide is empty for {}, which stands for "does not exist".
func diffSide(side gjson.Result) string {
	if !side.Exists() || side.Raw == "{}" {
		return ""
	}
	return strings.Join(valueLines(side), "\n") + "\n"
}

type member struct {
	key   string
	value gjson.Result
}

// members returns an object's members sorted by key, so that the two sides of a diff line up.
func members(object gjson.Result) (all []member) {
	object.ForEach(func(key, value gjson.Result) bool {
		all = append(all, member{key.Str, value})
		return true
	})
	sorting.SortFunc(all, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return all
}

// valueLines lays out a value much as YAML would.
func valueLines(value gjson.Result) (lines []string) {
	switch {
	case !isNested(value):
		return scalarLines(value)
	case value.IsObject():
		for _, m := range members(value) {
			lines = append(lines, memberLines(m)...)
		}
	default:
		for _, item := range value.Array() {
			lines = append(lines, hang("- ", valueLines(item))...)
		}
	}
	return lines
}

func memberLines(m member) []string {
	key := Printable(m.key)
	lines := valueLines(m.value)
	if isNested(m.value) {
		return hang("", append([]string{key + ":"}, lines...))
	}
	return hang(key+": ", lines)
}

// hang puts start before the first line, and indents the others.
func hang(start string, lines []string) []string {
	lines[0] = start + lines[0]
	for i := 1; i < len(lines); i++ {
		lines[i] = "  " + lines[i]
	}
	return lines
}

func isNested(value gjson.Result) bool {
	return value.Type == gjson.JSON && value.Raw != "{}" && value.Raw != "[]"
}

func scalarLines(value gjson.Result) []string {
	text := value.Str
	switch {
	case value.Type != gjson.String:
		return []string{value.Raw}
	case strings.Contains(text, "\n"):
		return append([]string{"|"}, strings.Split(text, "\n")...)
	case text == "" || text != strings.TrimSpace(text) || gjson.Valid(text):
		// Quotes show spaces at the ends, and tell the text "1" from the number.
		return []string{fmt.Sprintf("%q", text)}
	}
	return []string{text}
}
