package query

import (
	"fmt"
	"regexp/syntax"
)

// CheckPattern refuses an option that is no regular expression. Call it before adding
// an anchor: behind one, a shell-style *web would be valid, and match anywhere.
func CheckPattern(option, pattern string) error {
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return fmt.Errorf("%s must be a regular expression, with no look-around or back-reference: %w", option, err)
	}
	return nil
}
