package argspec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// unsupported reports the unknown options in Ansible's words, and suggests what was meant.
func (v *Validation) unsupported() string {
	paths := slices.Sorted(maps.Keys(v.unknown))
	text := fmt.Sprintf("Unsupported parameters for (%s) module: %s.", v.Module, strings.Join(paths, ", "))
	for _, path := range paths[:min(len(paths), maxProblems)] {
		typed := path[strings.LastIndex(path, ".")+1:] // a nested option's path is such as "volumes.size"
		text += v.unknown[path].hint(typed)
	}
	return text + " Supported parameters include: " + v.unknown[paths[0]].supported() + "."
}

// hint returns a space and a sentence that guesses what an unknown name was meant to be, or "".
func (s *Spec) hint(typed string) string {
	if name, _, joined := strings.Cut(typed, ":"); joined {
		return fmt.Sprintf(" Is a space missing after %s:?", name)
	}
	if meant := s.closest(typed); meant != "" {
		return fmt.Sprintf(" Did you mean %s instead of %s?", meant, typed)
	}
	return ""
}

// refuseUnknown notes a name that the module does not have. A run reports all of them in one message.
func (v *Validation) refuseUnknown(spec *Spec, name string, at place) {
	if !v.Static {
		v.unknown[strings.Join(at.namesWith(name), ".")] = spec
		return
	}
	fix := cmp.Or(spec.hint(name), " Remove it, or look it up in the module's documentation.")
	v.fail(at.prefix+name, fmt.Sprintf("%s has no option %s%s.%s", v.Module, at.prefix, name, fix))
}

// showUnknown returns an unknown name without any secret that YAML has made part of it. Within braces,
// {password:abc} is one name with no value, and in {password: abc,def} so is def.
// afterSecret says that the text before the name ends in a secret, and inSecret says so of the name.
func (s *Spec) showUnknown(name string, value any, afterSecret bool) (shown string, inSecret bool) {
	const masked = "********"
	separators := ":="
	if value == nil {
		if afterSecret {
			return masked, true
		}
		separators += " \t\n"
	}
	end := strings.IndexAny(name, separators)
	if end < 0 {
		return name, false
	}
	o := s.Find(name[:end])
	return name[:end+1] + masked, o == nil || o.Sensitive()
}

// closest returns the name or alias that typed is a typo of, or "".
func (s *Spec) closest(typed string) string {
	var names, namesAndAliases []string
	for _, o := range s.Options {
		names = append(names, o.Name)
		namesAndAliases = append(namesAndAliases, o.Names()...)
	}
	return cmp.Or(Nearest(typed, namesAndAliases), Completion(typed, names))
}

// Nearest returns the name that is fewest typos away from typed, or "" if all are too far.
func Nearest(typed string, names []string) string {
	typed = normalize(typed)
	// One typo is allowed in a short name, and two in a longer one.
	allowed := min(len(typed)/3, 2)
	var best string
	for _, name := range names {
		typos := editDistance(typed, normalize(name), allowed)
		if typos <= allowed {
			best = name
			allowed = typos - 1
		}
	}
	return best
}

// Completion returns the only name that starts with typed, or "": desired gives desired_capacity.
func Completion(typed string, names []string) string {
	typed = normalize(typed)
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(normalize(name), typed) {
			matches = append(matches, name)
		}
	}
	if len(typed) < 3 || len(matches) != 1 {
		return ""
	}
	return matches[0]
}

// normalize makes min_size, min-size and MinSize the same.
func normalize(name string) string {
	for _, separator := range []string{"_", "-", " "} {
		name = strings.ReplaceAll(name, separator, "")
	}
	return strings.ToLower(name)
}

// editDistance counts the letters to add, drop, change or swap to turn a into b.
// It stops counting once there are more than limit.
func editDistance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a) + len(b)
	}
	if limit <= 0 {
		return 1
	}
	afterAdding := editDistance(a, b[1:], limit-1)
	afterDropping := editDistance(a[1:], b, limit-1)
	afterChanging := editDistance(a[1:], b[1:], limit-1)
	rest := min(afterAdding, afterDropping, afterChanging)
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		afterSwapping := editDistance(a[2:], b[2:], limit-1)
		rest = min(rest, afterSwapping)
	}
	return 1 + rest
}
