package cli

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Whoever can tag an instance chooses text that ends up on an operator's terminal.

// controlsTerminal reports whether r could move the cursor, start an escape sequence or reorder a line.
func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func replaceControls(text string, escape func(rune) string) string {
	if !strings.ContainsFunc(text, controlsTerminal) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if controlsTerminal(r) {
			b.WriteString(escape(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Printable writes control characters as escapes, such as \n and \x1b.
func Printable(text string) string {
	return replaceControls(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// printableLines is Printable, but keeps line breaks.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// printableJSON escapes the control characters that JSON lets a string hold. The JSON must be on one line.
func printableJSON(text string) string {
	return replaceControls(text, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}
