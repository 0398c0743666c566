package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrUsage marks a wrong command line. Nothing has run.
var ErrUsage = errors.New("usage")

// ErrShown marks a failure whose message is in the output already.
var ErrShown = errors.New("see the result")

type usageError string

func (e usageError) Error() string { return string(e) }

func (usageError) Unwrap() error { return ErrUsage }

// misuse makes an [ErrUsage]. Its message must quote no value, since any may be a secret.
func misuse(format string, args ...any) error {
	return usageError(fmt.Sprintf(format, args...))
}

// looksLikeName reports whether an unknown word is safe to repeat in a message.
// A key or token that was pasted in the wrong place is longer, or has capitals.
func looksLikeName(word string) bool {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_-."
	hasWords := strings.Contains(word, "_")
	isShort := len(word) <= 16 || hasWords && len(word) <= 64
	return word != "" && isShort && strings.Trim(word, nameCharacters) == ""
}

// Report prints the outcome of [App.Run] if need be, and returns the exit
// status: 0 for success, 1 for failure and 2 for a wrong command line.
func Report(stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, ErrShown) {
		fmt.Fprintf(stderr, "%s: %s\n", programName, printableLines(err.Error()))
	}
	if errors.Is(err, ErrUsage) {
		return 2
	}
	return 1
}
