package ansiblemod

import (
	"context"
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
			return placeholderError("option '" + name + "'")
		}
	}
	return nil
}

// RefusePlaceholderInFile does for the content of a file that a module reads what the library does for its options.
func RefusePlaceholderInFile(ctx context.Context, path Path, content []byte) error {
	if CheckMode(ctx) || !hidesPlaceholder(string(content)) {
		return nil
	}
	return placeholderError("the file " + string(path))
}

func placeholderError(holder string) error {
	return fmt.Errorf("%s holds a placeholder (%s...), which comes from check mode and names nothing that exists. "+
		"Run the task that returned it for real, or run this one in check mode too", holder, placeholderMark)
}

// hidesPlaceholder also looks into base64, in which playbooks pass scripts.
func hidesPlaceholder(text string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	return HasPlaceholder(text) || HasPlaceholder(string(decoded))
}
