package ansiblemod

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Masked stands in a result for a value that must not be shown.
const Masked = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// minConcealed is the length from which a text is unlikely to occur by chance.
const minConcealed = 8

// masker rewrites the texts that hold a secret. The zero value has none.
type masker struct {
	secrets map[string]bool
	ordered []string // longest first, so that a secret inside another leaves no part of it
}

func newMasker(noLog, concealed []string) masker {
	secrets := map[string]bool{}
	for _, secret := range noLog {
		secrets[secret] = true
	}
	for _, secret := range slices.Concat(noLog, concealed) {
		if trimmed := strings.TrimSpace(secret); len(trimmed) >= minConcealed {
			inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
			for _, form := range []string{
				secret, trimmed, inside(strconv.Quote(trimmed)), inside(pyval.Repr(trimmed)), base64.StdEncoding.EncodeToString([]byte(secret)),
			} {
				secrets[form] = true
			}
		}
	}
	delete(secrets, "")
	return masker{secrets, slices.SortedFunc(maps.Keys(secrets), func(a, b string) int {
		return cmp.Or(len(b)-len(a), strings.Compare(a, b))
	})}
}

func (m masker) holdsSecret(s string) bool {
	return slices.ContainsFunc(m.ordered, func(secret string) bool { return strings.Contains(s, secret) })
}

func (m masker) text(s string) string {
	if !m.holdsSecret(s) || s == Masked {
		return s
	}
	if m.secrets[s] {
		return Masked
	}
	var pairs []string
	for _, secret := range m.ordered {
		if strings.Contains(s, secret) {
			pairs = append(pairs, secret, "********")
		}
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// hide returns params without the values of hidden options. Unknown options
// and unreadable nested ones go too: a mistyped name may hold a secret.
func hide(spec *argspec.Spec, params any) any {
	switch params := params.(type) {
	case nil:
		return nil
	case []any:
		shown := make([]any, len(params))
		for i, item := range params {
			shown[i] = hide(spec, item)
		}
		return shown
	case *pyval.Dict:
		shown := params.Clone()
		for name, value := range params.All() {
			switch o := spec.Find(name); {
			case value == nil:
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
