package ansiblemod

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const placeholderMark = "made-in-check-mode:"

// Placeholder returns what check mode gives for an id that a thing gets only once it is made:
// "made-in-check-mode:image/web" for the kind "image" and the name "web".
// Outside check mode, a task that has one anywhere in its options fails before the module runs.
func Placeholder(kind, name string) string { return placeholderMark + kind + "/" + name }

// HasPlaceholder reports whether text is a [Placeholder], or was built from one.
func HasPlaceholder(text string) bool { return strings.Contains(text, placeholderMark) }

// refusePlaceholders quotes no value, since the option may be a secret.
func refusePlaceholders(options map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if slices.ContainsFunc(appendTexts(nil, options[name]), hidesPlaceholder) {
			return fmt.Errorf("option '%s' holds a placeholder (%s...), which comes from check mode and names nothing that exists. "+
				"Run the task that returned it for real, or run this one in check mode too", name, placeholderMark)
		}
	}
	return nil
}

// hidesPlaceholder also looks into base64, in which playbooks pass scripts.
func hidesPlaceholder(text string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	return HasPlaceholder(text) || HasPlaceholder(string(decoded))
}
