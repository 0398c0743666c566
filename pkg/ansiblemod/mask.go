package ansiblemod

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Masked stands in a result for a value that must not be shown.
const Masked = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// minConcealed is the length from which a text is unlikely to occur by chance.
const minConcealed = 8

// maxName is the length of the longest name or tag value, in characters.
const maxName = 256

// secrets is what a task must not show.
type secrets struct {
	// noLog is masked wherever it occurs. concealed is, unless that could alter a name.
	noLog, concealed []string
	// options are the names of the secret options. public are the values of the others.
	options, public []string
}

// masks say how to write one part of the output.
type masks struct {
	// usual is for most values. strict is for those under a key such as user_data, named like a secret option.
	usual, strict masker
	secretKeys    []string
}

// masks returns the masks for data, which later tasks use, and for prose, which people read.
//
// They differ for a concealed text that could be part of a name. With the user
// data "shop-live", data keeps any "shop-live-2". Prose keeps it only if
// the task itself gave that name, and so hides nothing by masking it.
func (s secrets) masks() (data, prose masks) {
	always := slices.Clone(s.noLog)
	var nameLike []string
	for _, secret := range slices.Concat(s.noLog, s.concealed) {
		trimmed := strings.TrimSpace(secret)
		if len(trimmed) < minConcealed {
			continue
		}
		always = append(always, base64.StdEncoding.EncodeToString([]byte(secret)))
		// A message may quote the secret, with Go's escapes or with Python's.
		forms := []string{secret, trimmed, unquote(strconv.Quote(trimmed)), unquote(pyval.Repr(trimmed))}
		inName := couldBeName(trimmed) || s.isInGivenName(trimmed)
		if inName && !looksRandom(trimmed) && !holdsPrivateKey(trimmed) && !slices.Contains(s.noLog, secret) {
			nameLike = append(nameLike, forms...)
		} else {
			always = append(always, forms...)
		}
	}
	inData := newMasker(always, nil)
	strict := newMasker(slices.Concat(always, nameLike), nil)

	var givenNames []string
	for _, text := range s.public {
		if couldBeName(text) && strict.holdsSecret(text) && !inData.holdsSecret(text) {
			givenNames = append(givenNames, text)
		}
	}
	inProse := newMasker(strict.secrets, givenNames)
	data = masks{usual: inData, strict: strict, secretKeys: s.options}
	prose = masks{usual: inProse, strict: strict, secretKeys: s.options}
	return data, prose
}

// isInGivenName reports whether text is part of a short, one-line option that is
// no secret. That covers names with unusual characters, such as "R&D #2".
func (s secrets) isInGivenName(text string) bool {
	return slices.ContainsFunc(s.public, func(option string) bool {
		isShortLine := utf8.RuneCountInString(option) <= maxName && !strings.Contains(option, "\n")
		return isShortLine && strings.Contains(option, text)
	})
}

func unquote(quoted string) string { return quoted[1 : len(quoted)-1] }

// couldBeName reports whether text has only what names, ids and tags are usually made of.
func couldBeName(text string) bool {
	isUnusual := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_.:/()+=,@", r)
	}
	return utf8.RuneCountInString(text) <= maxName && !strings.ContainsFunc(text, isUnusual)
}

// looksRandom reports whether text is like a generated key: 40 or more
// characters in both letter cases, with nothing to part them into words.
func looksRandom(text string) bool {
	hasBothCases := text != strings.ToLower(text) && text != strings.ToUpper(text)
	return len(text) >= 40 && hasBothCases && !strings.ContainsAny(text, " -_.:")
}

// text masks a value that stands under the key.
func (m *masks) text(key, value string) string {
	if !m.strict.holdsSecret(value) {
		return value
	}
	if slices.Contains(m.secretKeys, key) {
		return m.strict.text(value)
	}
	return m.usual.text(value)
}

// masker rewrites the texts that hold a secret. The zero value has none.
type masker struct {
	secrets []string
	// kept are texts that stay whole although they hold a secret.
	kept []string
}

func newMasker(secrets, kept []string) masker {
	secrets = slices.Compact(slices.Sorted(slices.Values(secrets)))
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
	return masker{secrets: secrets, kept: kept}
}

func (m masker) holdsSecret(s string) bool {
	return slices.ContainsFunc(m.secrets, func(secret string) bool { return strings.Contains(s, secret) })
}

func (m masker) text(s string) string {
	if !m.holdsSecret(s) || s == Masked || slices.Contains(m.kept, s) {
		return s
	}
	if slices.Contains(m.secrets, s) {
		return Masked
	}
	var found []string
	for _, text := range slices.Concat(m.secrets, m.kept) {
		if strings.Contains(s, text) {
			found = append(found, text)
		}
	}
	// Longest first, so that a secret inside another leaves no part of it.
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range found {
		if slices.Contains(m.kept, text) {
			pairs = append(pairs, text, text)
		} else {
			pairs = append(pairs, text, "********")
		}
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// secretOptions lists the names and aliases of the hidden and no_log options, at any depth.
func secretOptions(spec *argspec.Spec) (names []string) {
	for _, o := range spec.Options {
		if o.Sensitive() {
			names = append(names, o.Name)
			names = append(names, o.Aliases...)
		}
		if o.Sub != nil {
			names = append(names, secretOptions(o.Sub)...)
		}
	}
	return names
}

// withPrivateKeys returns the texts that hold a private key in PEM format.
// An option that is no secret may get one, since a certificate and its key often share a file.
func withPrivateKeys(texts []string) (found []string) {
	for _, text := range texts {
		if holdsPrivateKey(text) {
			found = append(found, text)
		}
	}
	return found
}

func holdsPrivateKey(text string) bool { return strings.Contains(text, "PRIVATE KEY-----") }

// appendTexts appends every string in value.
func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	case *pyval.Dict:
		for _, item := range value.All() {
			texts = appendTexts(texts, item)
		}
	}
	return texts
}

// hide returns params without the values of hidden options. Unknown options
// and unreadable nested ones go too: a mistyped name may hold a secret.
func hide(spec *argspec.Spec, params any) any {
	switch params := params.(type) {
	case nil, pyval.Unknown:
		return params
	case []any:
		shown := make([]any, len(params))
		for i, item := range params {
			shown[i] = hide(spec, item)
		}
		return shown
	case *pyval.Dict:
		shown := params.Clone()
		for name, value := range params.All() {
			if value == nil {
				continue
			}
			o := spec.Find(name)
			switch {
			case o == nil || o.Hidden:
				shown.Set(name, Masked)
			case o.Sub != nil:
				shown.Set(name, hide(o.Sub, value))
			}
		}
		return shown
	}
	return Masked
}
